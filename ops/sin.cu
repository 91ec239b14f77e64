#include "harness.cuh"

UNARY(sin, sinf(x))
