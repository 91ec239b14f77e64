#include "harness.cuh"

UNARY(sigmoid, 1.0f / (1.0f + expf(-x)))
