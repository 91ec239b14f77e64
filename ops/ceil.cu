#include "harness.cuh"

UNARY(ceil, ceilf(x))
