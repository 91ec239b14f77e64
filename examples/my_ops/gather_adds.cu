#include "npubench.h"

__global__ void gather_adds(const float* x, const int* index, float* out, int64_t count, float addend) {
  const int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[index[i]] + addend;
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const int64_t count = call["out"].size();
  gather_adds<<<(count + 255) / 256, 256, 0, stream>>>(call["x"].data<float>(), call["index"].data<int>(),
      call["out"].data<float>(), count, call.attribute<float>("addend"));
}
