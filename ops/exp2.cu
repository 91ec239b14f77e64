#include "harness.cuh"

UNARY(exp2, exp2f(x))
