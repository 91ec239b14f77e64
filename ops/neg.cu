#include "harness.cuh"

UNARY(neg, -x)
