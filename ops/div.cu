#include "harness.cuh"

BINARY(div, x / y)
