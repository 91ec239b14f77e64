// Times a launch on the CPU. These times say nothing about a GPU.
#pragma once

#include <time.h>

#include "cuda_device.h"
#include "../harness/sampling.h"

namespace harness {

inline double now_us() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

template <class Work>
Sample time_loop(Work work, int launches) {
  const double start_us = now_us();
  for (int i = 0; i < launches; ++i) work();
  const double elapsed_us = now_us() - start_us;
  return {elapsed_us, launches, elapsed_us};
}

class Timer {
 public:
  static constexpr bool kRepeatsExactly = true;

  explicit Timer(Stream) { puts("CUDA_BACKEND=cpu"); }

  template <class Work>
  void run_first(Work work) {
    first_us_ = time_loop(work, 1).elapsed_us;
  }

  // A large tensor would take minutes for 110 launches, so the loop is cut to about 20 ms,
  // and a first launch past that is its own only sample.
  template <class Work>
  void time_kernel(Work work) {
    const double loop_us = 20000;
    if (first_us_ > loop_us) return print_latency("CUDA", first_us_, 1);
    const int launches = launches_to_fill(loop_us, first_us_, kTimedLaunches);
    time_loop(work, launches * kWarmUps / kTimedLaunches);
    const double latency_us = time_loop(work, launches).elapsed_us / launches;
    wait_for_kernels();
    print_latency("CUDA", latency_us, launches);
    const int batch = launches_to_fill(100, latency_us, kTimedLaunches);
    print_kernel_timing(sample_until_stable(10000, [&] { return time_loop(work, batch); }));
  }

  // The copy and the empty kernel are yardsticks for a GPU only.
  void time_yardsticks(size_t) {}

 private:
  double first_us_ = 0;
};

}  // namespace harness
