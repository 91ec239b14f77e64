// The yardstick: plain loops in one thread.
#include "npubench.h"

__global__ void softmax(const float* x, float* y, int rows, int columns) {
  for (int row = 0; row < rows; ++row, x += columns, y += columns) {
    float most = -INFINITY, sum = 0;
    for (int i = 0; i < columns; ++i) most = x[i] > most ? x[i] : most;
    for (int i = 0; i < columns; ++i) sum += y[i] = expf(x[i] - most);
    for (int i = 0; i < columns; ++i) y[i] /= sum;
  }
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  softmax<<<1, 1, 0, stream>>>(call["x"].data<float>(), call["out"].data<float>(), call["x"].shape(0), call["x"].shape(1));
}
