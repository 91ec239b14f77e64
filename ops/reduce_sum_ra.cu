#include "harness.cuh"

REDUCE_COLUMNS(reduce_sum_ra, 0.0f, x + y)
