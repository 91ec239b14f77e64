#include "harness.cuh"

UNARY(exp, expf(x))
