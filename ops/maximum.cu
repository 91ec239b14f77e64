#include "harness.cuh"

BINARY(maximum, max_or_nan(x, y))
