#include "harness.cuh"

UNARY(acosh, acoshf(x))
