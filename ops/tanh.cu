#include "harness.cuh"

UNARY(tanh, tanhf(x))
