// What kernel<<<...>>>(...) becomes, and the variables that tell a thread who it is.
#pragma once

#include "engine_calls.h"
#include "traits.h"

// They are static, and the engine never sees them, so the compiler can keep them in registers.
[[maybe_unused]] static uint3 threadIdx, blockIdx;
[[maybe_unused]] static dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace npubench_cpu {

static bool has_waited;

// The rewriter starts each kernel with `static Kernel kernel = ...; if (only_asked(kernel)) return;`.
// So a call tells which kernel it reached, whatever the templates and overloads.
static Kernel** answer;

static inline bool only_asked(Kernel& kernel) {
  if (__builtin_expect(!answer, 1)) return false;
  *answer = &kernel;
  return true;
}

template <class Call>
static Kernel& kernel_reached_by(Call call) {
  Kernel* kernel = nullptr;
  answer = &kernel;
  call();
  answer = nullptr;
  if (!kernel) refuse("a launch or a query names a function that is not __global__");
  return *kernel;
}

constexpr unsigned launch_bound(unsigned threads = 0, unsigned = 0, unsigned = 0) { return threads; }

// With the kernel inlined, one that never waits is a plain loop.
template <class Call>
__attribute__((flatten, noinline)) static void run_threads(const void* erased, const ThreadRange& range) {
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

template <class T>
inline void hand_over(const T& argument) {
  if constexpr (kIsPointer<T> || __is_class(T) || __is_union(T))
    hand_to_device((const void*)__builtin_addressof(argument), sizeof argument);
}

template <class Function>
struct Configured {
  Function function;
  Configuration configuration;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    const auto call = [function = function, arguments...] { function(arguments...); };
    const auto run = run_threads<decltype(call)>;
    Kernel& kernel = kernel_reached_by([&] { run(&call, {{}, {}, {}, {}, {1, 1, 1}}); });
    (hand_over(arguments), ...);
    run_grid({configuration, &kernel, run, &call, sizeof call});
  }
};

template <class Function>
Configured<Function> configure(const char* name, Function function, dim3 grid, dim3 block, size_t shared_bytes = 0,
                               cudaStream_t stream = nullptr) {
  return {function, {name, grid, block, shared_bytes, stream}};
}

// A kernel's reference parameter gets the caller's own object, as on a GPU.
template <class T>
auto* address_of(T&& object) {
  return __builtin_addressof(object);
}

// The rewriter calls this after a local variable that has no first value. A GPU's register would hold anything.
template <class T>
constexpr void leave_unset([[maybe_unused]] T& variable) {
  if constexpr (__is_trivially_constructible(T) && __is_trivially_copyable(T) && !__is_empty(T))
    __builtin_memset((void*)__builtin_addressof(variable), fresh_byte, sizeof variable);
}

}  // namespace npubench_cpu

[[noreturn]] inline void __trap() { npubench_cpu::trap(); }

// The launch before has always ended.
inline void cudaGridDependencySynchronize() {}
inline void cudaTriggerProgrammaticLaunchCompletion() {}
