#include "harness.cuh"

BINARY(mul, x * y)
