#include "harness.cuh"

UNARY(atanh, atanhf(x))
