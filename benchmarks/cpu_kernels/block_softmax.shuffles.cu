#include "npubench.h"

template <class Combine>
__device__ float over_block(float value, Combine combine) {
  __shared__ float values[8];
  for (int step = 16; step; step /= 2) value = combine(value, __shfl_down_sync(~0u, value, step));
  if (threadIdx.x % 32 == 0) values[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x < 8) {
    value = values[threadIdx.x];
    for (int step = 4; step; step /= 2) value = combine(value, __shfl_xor_sync(0xff, value, step));
    if (threadIdx.x == 0) values[0] = value;
  }
  __syncthreads();
  return values[0];
}

#include "block_softmax.cuh"
