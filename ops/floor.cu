#include "harness.cuh"

UNARY(floor, floorf(x))
