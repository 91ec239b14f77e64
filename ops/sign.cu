#include "harness.cuh"

// sign(NaN) is 0, as on Ascend and in PyTorch.
UNARY(sign, x > 0.0f ? 1.0f : x < 0.0f ? -1.0f : 0.0f)
