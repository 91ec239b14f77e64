#include "harness.cuh"

UNARY(tan, tanf(x))
