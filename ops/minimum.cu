#include "harness.cuh"

BINARY(minimum, min_or_nan(x, y))
