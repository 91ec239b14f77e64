#include "harness.cuh"

// Ties go to even, as on Ascend and in NumPy; roundf would send them away from zero.
UNARY(round, rintf(x))
