#include "harness.cuh"

REDUCE_ROWS(reduce_max_ar, -INFINITY, max_or_nan(x, y))
