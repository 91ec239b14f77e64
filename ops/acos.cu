#include "harness.cuh"

UNARY(acos, acosf(x))
