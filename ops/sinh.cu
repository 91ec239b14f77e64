#include "harness.cuh"

UNARY(sinh, sinhf(x))
