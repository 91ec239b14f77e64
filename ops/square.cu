#include "harness.cuh"

UNARY(square, x * x)
