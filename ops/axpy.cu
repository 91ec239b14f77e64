#include "harness.cuh"

BINARY(axpy, fmaf(2.0f, x, y))
