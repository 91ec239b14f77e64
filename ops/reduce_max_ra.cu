#include "harness.cuh"

REDUCE_COLUMNS(reduce_max_ra, -INFINITY, max_or_nan(x, y))
