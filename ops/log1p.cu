#include "harness.cuh"

UNARY(log1p, log1pf(x))
