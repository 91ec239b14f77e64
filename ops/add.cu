#include "harness.cuh"

BINARY(add, x + y)
