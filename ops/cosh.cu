#include "harness.cuh"

UNARY(cosh, coshf(x))
