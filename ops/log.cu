#include "harness.cuh"

UNARY(log, logf(x))
