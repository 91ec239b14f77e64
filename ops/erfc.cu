#include "harness.cuh"

UNARY(erfc, erfcf(x))
