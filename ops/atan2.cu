#include "harness.cuh"

BINARY(atan2, atan2f(x, y))
