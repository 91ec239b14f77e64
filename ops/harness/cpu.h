// The CPU back end: walks a kernel's grid on one core. Its times say nothing about a GPU.
#pragma once

#include <time.h>

#include "sampling.h"

#define __host__
#define __device__
#define __forceinline__ inline
#define UNROLL
#define rsqrtf(x) ((float)(1.0 / sqrt((double)(x))))

namespace harness {

inline void open_device() { puts("CUDA_BACKEND=cpu"); }

inline void* allocate(size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 16, bytes)) fail("out of memory for %zu MB: pass a smaller --size", bytes / 1000000);
  return memory;
}

inline void release(void* memory) { free(memory); }
inline void upload(void* device, const void* host, size_t bytes) { memcpy(device, host, bytes); }
inline void download(void* host, const void* device, size_t bytes) { memcpy(host, device, bytes); }

template <class Kernel>
void launch(const Kernel& kernel, size_t blocks) {
  float shared[Kernel::shared_floats];
  for (unsigned block = 0; block < blocks; ++block)
    for (int phase = 0; phase < Kernel::phases; ++phase)
      for (int thread = 0; thread < kThreads; ++thread) kernel.step(phase, shared, block, thread);
}

inline double now_us() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

template <class Work>
Sample time_loop(Work work, int launches) {
  double start_us = now_us();
  for (int i = 0; i < launches; ++i) work();
  double elapsed_us = now_us() - start_us;
  return {elapsed_us, launches, elapsed_us};
}

// A large tensor would take minutes for 110 launches, so the loop is cut to about 20 ms,
// and a launch past that, whose output is being checked anyway, is its own only sample.
template <class Work, class Finish>
void run_and_time(Work work, Finish finish, bool timed) {
  const double loop_us = 20000;
  double first_us = time_loop(work, 1).elapsed_us;
  finish();
  if (!timed) return;
  if (first_us > loop_us) {
    printf("CUDA_TIME_US=%.3f\nCUDA_LAUNCHES=1\n", first_us);
    return;
  }
  int launches = launches_to_fill(loop_us, first_us, kTimedLaunches);
  time_loop(work, launches * kWarmUps / kTimedLaunches);
  double latency_us = time_loop(work, launches).elapsed_us / launches;
  printf("CUDA_TIME_US=%.3f\nCUDA_LAUNCHES=%d\n", latency_us, launches);
  int batch = launches_to_fill(100, latency_us, kTimedLaunches);
  print_kernel_timing(sample_until_stable(10000, [&] { return time_loop(work, batch); }));
}

// The copy and the empty kernel are yardsticks for a GPU only.
inline void time_yardsticks(size_t) {}

}  // namespace harness
