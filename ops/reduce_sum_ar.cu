#include "harness.cuh"

REDUCE_ROWS(reduce_sum_ar, 0.0f, x + y)
