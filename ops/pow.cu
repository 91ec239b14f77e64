#include "harness.cuh"

BINARY(pow, powf(x, y))
