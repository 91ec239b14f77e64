#include "harness.cuh"

UNARY(sqrt, sqrtf(x))
