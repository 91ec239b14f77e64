#include "harness.cuh"

UNARY(cos, cosf(x))
