#include "harness.cuh"

UNARY(trunc, truncf(x))
