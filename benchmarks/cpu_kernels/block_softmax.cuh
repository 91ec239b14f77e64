// One block of 256 threads a row. The file that includes this one defines over_block.
__global__ void softmax(const float* x, float* y, int columns) {
  x += blockIdx.x * columns, y += blockIdx.x * columns;
  float most = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < columns; i += 256) most = fmaxf(most, x[i]);
  most = over_block(most, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < columns; i += 256) sum += y[i] = expf(x[i] - most);
  sum = over_block(sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < columns; i += 256) y[i] /= sum;
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  softmax<<<call["x"].shape(0), 256, 0, stream>>>(call["x"].data<float>(), call["out"].data<float>(),
                                                  call["x"].shape(1));
}
