#include "harness.cuh"

UNARY(rsqrt, rsqrtf(x))
