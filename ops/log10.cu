#include "harness.cuh"

UNARY(log10, log10f(x))
