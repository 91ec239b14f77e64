// What kernel<<<...>>>(...) becomes, and what the host's calls ask of the engine.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "cores.h"

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

namespace npubench_cpu::ascend {

struct Launch {
  const char* kernel;
  dim3 blocks, threads;  // only pure SIMT has threads, or blocks in more than one dimension
  bool is_pure_simt;
  uint64_t dynamic_ub_bytes;
  void (*run)(const void* call);
  const void* call;  // the kernel with its arguments
  size_t call_bytes;
};

void run_launch(const Launch& launch);
// Runs the threads of one block of a pure SIMT launch, on the present core.
void run_simt_block(const Launch& launch);

// Every kernel starts with this. A launch first calls the kernel only to learn which cores it needs.
bool describe_kernel(unsigned cubes, unsigned vectors);

template <class Kernel>
struct Configured {
  Launch launch;
  Kernel kernel;

  template <class... Arguments>
  void operator()(Arguments... arguments) {
    const auto call = [kernel = kernel, arguments...] { kernel(arguments...); };
    launch.run = [](const void* erased) { (*static_cast<decltype(&call)>(erased))(); };
    launch.call = &call;
    launch.call_bytes = sizeof call;
    run_launch(launch);
  }
};

// Older kernels pass nullptr in place of the size of dynamic UB.
struct DynamicBytes {
  uint64_t bytes;

  template <class T>
  DynamicBytes(T value) : bytes(uint64_t(value)) {}
};

template <class Kernel>
Configured<Kernel> configure(const char* name, Kernel kernel, dim3 blocks, DynamicBytes ub = 0, void* = nullptr) {
  return {{name, blocks, {}, false, ub.bytes, nullptr, nullptr, 0}, kernel};
}

template <class Kernel>
Configured<Kernel> configure(const char* name, Kernel kernel, dim3 blocks, dim3 threads, DynamicBytes ub, void*) {
  return {{name, blocks, threads, true, ub.bytes, nullptr, nullptr, 0}, kernel};
}

// Global memory. Each function ends the program with an ERROR for a range that leaves its allocation.
void* allocate_global(size_t bytes);  // null if there is no room
void free_global(void* memory);
void host_writes(const char* call, void* device, size_t bytes);
// Before the host sees results. This is where undefined values that reached them become a fault.
void host_reads(const char* call, const void* device, size_t bytes);

enum class Role : uint8_t { input, output, in_place, workspace };
// The harness says which bytes of an allocation are a tensor. An output and a workspace start undefined.
void declare_tensor(const void* data, size_t bytes, const char* name, Role role);
// The checker and the model see only the first call of `launch`.
void stop_observing();

}  // namespace npubench_cpu::ascend
