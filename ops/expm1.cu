#include "harness.cuh"

UNARY(expm1, expm1f(x))
