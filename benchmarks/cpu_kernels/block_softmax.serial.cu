// The yardstick: plain loops on the host, which can reach the tensors only on the CPU back end.
#include "npubench.h"

void launch(const npubench::Call& call, npubench::Stream) {
  const int rows = call["x"].shape(0), columns = call["x"].shape(1);
  const float* x = call["x"].data<float>();
  float* y = call["out"].data<float>();
  for (int row = 0; row < rows; ++row, x += columns, y += columns) {
    float most = -INFINITY, sum = 0;
    for (int i = 0; i < columns; ++i) most = x[i] > most ? x[i] : most;
    for (int i = 0; i < columns; ++i) sum += y[i] = expf(x[i] - most);
    for (int i = 0; i < columns; ++i) y[i] /= sum;
  }
}
