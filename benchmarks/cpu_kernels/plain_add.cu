#include "npubench.h"

__global__ void add(const float* x, const float* y, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[i] + y[i];
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const int count = call["x"].size();
  add<<<(count + 255) / 256, 256, 0, stream>>>(call["x"].data<float>(), call["y"].data<float>(),
                                               call["out"].data<float>(), count);
}
