#include "harness.cuh"

UNARY(abs, fabsf(x))
