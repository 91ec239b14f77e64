#include "harness.cuh"

UNARY(erf, erff(x))
