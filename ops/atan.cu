#include "harness.cuh"

UNARY(atan, atanf(x))
