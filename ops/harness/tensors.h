// What a launch works on. Every pointer is on the device and aligned to 16 bytes.
#pragma once

#include "platform.h"

namespace harness {

struct Tensors {
  static constexpr int kMostPasses = 16;

  size_t rows, columns;
  void* inputs[2];
  void* output;
  float* partials[kMostPasses];

  // A reduction's scratch. The first launch allocates it, so no timed launch does.
  float* partials_of_pass(int pass, size_t count) {
    if (!partials[pass]) partials[pass] = (float*)allocate(count * sizeof(float));
    return partials[pass];
  }

  void release_all() {
    release(inputs[0]);
    release(inputs[1]);
    release(output);
    for (float* scratch : partials) release(scratch);
  }
};

}  // namespace harness
