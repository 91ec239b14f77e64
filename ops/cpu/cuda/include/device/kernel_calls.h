// The runtime calls that name a kernel: the other ways to launch one, its attributes and its occupancy.
#pragma once

#include "arithmetic.h"
#include "runtime_calls.h"

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};
enum { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1 = 0, cudaSharedmemCarveoutMaxShared = 100 };

// Only nvcc knows a kernel's registers and its static memory. These are the figures of a small kernel.
struct cudaFuncAttributes {
  size_t sharedSizeBytes = 0, constSizeBytes = 0, localSizeBytes = 0;
  int maxThreadsPerBlock = 1024, numRegs = 32, ptxVersion = 90, binaryVersion = 90, cacheModeCA = 0;
  int maxDynamicSharedSizeBytes = 48 << 10, preferredShmemCarveout = -1;
};

enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore = 0,
  cudaLaunchAttributeCooperative = 2,
  cudaLaunchAttributeClusterDimension = 4,
  cudaLaunchAttributeProgrammaticStreamSerialization = 6,
  cudaLaunchAttributePriority = 8
};

union cudaLaunchAttributeValue {
  int cooperative, programmaticStreamSerializationAllowed, priority;
  uint3 clusterDim;
};

struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  cudaLaunchAttributeValue val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

namespace npubench_cpu {

void allow_dynamic_shared(Kernel& kernel, int bytes);
cudaFuncAttributes attributes_of(const Kernel& kernel);
int blocks_per_multiprocessor(const Kernel& kernel, int threads, size_t shared_bytes);
void call_with_zeros(const void* function);
Configuration configuration_of(const cudaLaunchConfig_t& config, const Kernel& kernel);

static inline Kernel& kernel_at(const void* function) {
  return kernel_reached_by([=] { call_with_zeros(function); });
}

template <class T>
const T& argument_at(Same<T>*, void* pointer) {
  return *static_cast<const T*>(pointer);
}

template <class T>
T& argument_at(Same<T&>*, void* pointer) {
  return **static_cast<T**>(pointer);
}

// Launches a kernel whose type the caller has cast away.
template <class Signature>
struct FromPointers;

template <class... Parameters>
struct FromPointers<void(Parameters...)> {
  using Function = void (*)(Parameters...);

  // Braces make the arguments be taken from left to right.
  struct InOrder {
    InOrder(const Configured<Function>& configured, Parameters... arguments) { configured(arguments...); }
  };

  static void launch(const void* function, const Configuration& configuration, [[maybe_unused]] void** pointers) {
    InOrder{{(Function)function, configuration}, argument_at(static_cast<Same<Parameters>*>(nullptr), *pointers++)...};
  }
};

static inline cudaError_t launch_from_pointers(const void* function, const cudaLaunchConfig_t& config,
                                               void** pointers) {
  const Kernel& kernel = kernel_at(function);
  kernel.launch_from_pointers(function, configuration_of(config, kernel), pointers);
  return cudaSuccess;
}

}  // namespace npubench_cpu

template <class Function>
cudaError_t cudaLaunchKernel(Function* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr) {
  return npubench_cpu::launch_from_pointers((const void*)function, {grid, block, shared_bytes, stream, nullptr, 0},
                                            arguments);
}

static inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                              void** arguments) {
  return npubench_cpu::launch_from_pointers(function, *config, arguments);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*function)(Parameters...),
                               Arguments&&... arguments) {
  using namespace npubench_cpu;
  const Configured<decltype(function)> configured = {function,
                                                     configuration_of(*config, kernel_at((const void*)function))};
  [&](Parameters... converted) { configured(converted...); }(static_cast<Arguments&&>(arguments)...);
  return cudaSuccess;
}

template <class Function>
cudaError_t cudaFuncSetAttribute(Function* function, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
    npubench_cpu::allow_dynamic_shared(npubench_cpu::kernel_at((const void*)function), value);
  return cudaSuccess;
}

template <class Function>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Function* function) {
  return *attributes = npubench_cpu::attributes_of(npubench_cpu::kernel_at((const void*)function)), cudaSuccess;
}

template <class Function>
cudaError_t cudaFuncSetCacheConfig(Function*, cudaFuncCache) {
  return cudaSuccess;
}

template <class Function>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function function, int threads,
                                                          size_t shared_bytes) {
  *blocks =
      npubench_cpu::blocks_per_multiprocessor(npubench_cpu::kernel_at((const void*)function), threads, shared_bytes);
  return cudaSuccess;
}

template <class Function>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Function function, size_t shared_bytes = 0,
                                               int most = 0) {
  const npubench_cpu::Kernel& kernel = npubench_cpu::kernel_at((const void*)function);
  *threads = min(most ? most : 1024, npubench_cpu::attributes_of(kernel).maxThreadsPerBlock);
  *blocks =
      cudaDeviceProp().multiProcessorCount * npubench_cpu::blocks_per_multiprocessor(kernel, *threads, shared_bytes);
  return cudaSuccess;
}
