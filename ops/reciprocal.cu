#include "harness.cuh"

UNARY(reciprocal, 1.0f / x)
