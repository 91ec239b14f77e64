#include "harness.cuh"

UNARY(asin, asinf(x))
