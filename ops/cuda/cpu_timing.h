// The host's time for the first launch on the CPU. It says nothing about a GPU, so nothing is launched to refine it.
#pragma once

#include <time.h>

#include "cuda_device.h"
#include "../harness/sampling.h"

namespace harness {

class Timer {
 public:
  static constexpr bool kRepeatsExactly = true;

  explicit Timer(Stream) { puts("CUDA_BACKEND=cpu"); }

  template <class Work>
  void run_first(Work work) {
    const double start_us = now_us();
    work();
    first_us_ = now_us() - start_us;
  }

  template <class Work>
  void time_kernel(Work) {
    print_latency("CUDA", first_us_, 1);
  }

  // The copy and the empty kernel are yardsticks for a GPU only.
  void time_yardsticks(size_t) {}

 private:
  static double now_us() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
  }

  double first_us_ = 0;
};

}  // namespace harness
