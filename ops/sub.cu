#include "harness.cuh"

BINARY(sub, x - y)
