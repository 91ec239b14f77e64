#include "harness.cuh"

UNARY(log2, log2f(x))
