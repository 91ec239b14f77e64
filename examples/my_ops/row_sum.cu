// The plain way: one thread adds up a whole row.
#include "npubench.h"

__global__ void row_sum(const float* x, float* out, int64_t rows, int64_t columns) {
  const int64_t row = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int64_t column = 0; column < columns; ++column) sum += x[row * columns + column];
  out[row] = sum;
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const npubench::Tensor& x = call["x"];
  row_sum<<<(x.shape(0) + 127) / 128, 128, 0, stream>>>(x.data<float>(), call["out"].data<float>(), x.shape(0), x.shape(1));
}
