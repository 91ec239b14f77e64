#include "npubench.h"

template <class Combine>
__device__ float over_block(float value, Combine combine) {
  __shared__ float values[256];
  values[threadIdx.x] = value;
  __syncthreads();
  for (int step = 128; step; step /= 2) {
    if (threadIdx.x < step) values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + step]);
    __syncthreads();
  }
  return values[0];
}

#include "block_softmax.cuh"
