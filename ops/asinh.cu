#include "harness.cuh"

UNARY(asinh, asinhf(x))
