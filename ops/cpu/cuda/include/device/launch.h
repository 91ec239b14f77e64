// What kernel<<<...>>>(...) becomes, and the variables that tell a thread who it is.
#pragma once

#include "engine_calls.h"

// They are static, and the engine never sees them, so the compiler can keep them in registers.
static uint3 threadIdx, blockIdx;
static dim3 blockDim, gridDim;
constexpr int warpSize = 32;

typedef struct CUstream_st* cudaStream_t;

namespace npubench_cpu {

static bool has_waited;

// With the kernel inlined, one that never waits is a plain loop.
template <class Call>
__attribute__((flatten)) static void run_threads(const void* erased, const ThreadRange& range) {
  const Call call = *static_cast<const Call*>(erased);
  const uint3 first = range.first, end = range.end;
  gridDim = range.grid;
  blockDim = range.block;
  blockIdx = range.block_index;
  for (unsigned z = first.z; z < end.z; ++z)
    for (unsigned y = first.y; y < end.y; ++y)
      for (unsigned x = first.x; x < end.x; ++x) {
        threadIdx = {x, y, z};
        has_waited = false;
        call();
        if (has_waited) return;
      }
}

template <class Kernel>
struct Configured {
  const char* name;
  Kernel kernel;
  dim3 grid, block;
  size_t shared_bytes;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    const auto call = [kernel = kernel, arguments...] { kernel(arguments...); };
    run_grid({name, grid, block, shared_bytes, run_threads<decltype(call)>, &call, sizeof call});
  }
};

template <class Kernel>
Configured<Kernel> configure(const char* name, Kernel kernel, dim3 grid, dim3 block, size_t shared_bytes = 0,
                             cudaStream_t = nullptr) {
  return {name, kernel, grid, block, shared_bytes};
}

}  // namespace npubench_cpu

[[noreturn]] inline void __trap() { npubench_cpu::trap(); }
