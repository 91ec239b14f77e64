// One block takes a row. Its threads' sums are added in pairs, as a tree.
#include "npubench.h"

constexpr int kThreads = 128;

__global__ void row_sum(const float* x, float* out, int64_t columns) {
  __shared__ float sums[kThreads];
  const float* row = x + blockIdx.x * columns;
  float sum = 0;
  for (int64_t column = threadIdx.x; column < columns; column += kThreads) sum += row[column];
  sums[threadIdx.x] = sum;
  for (unsigned distance = kThreads / 2; distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance) sums[threadIdx.x] += sums[threadIdx.x + distance];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const npubench::Tensor& x = call["x"];
  row_sum<<<x.shape(0), kThreads, 0, stream>>>(x.data<float>(), call["out"].data<float>(), x.shape(1));
}
