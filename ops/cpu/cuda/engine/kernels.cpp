// What the runtime knows of a kernel: its attributes, its occupancy, and the attributes of one launch.
#include "engine.h"

namespace npubench_cpu {

cudaFuncAttributes attributes_of(const Kernel& kernel) {
  cudaFuncAttributes attributes;
  if (kernel.most_threads) attributes.maxThreadsPerBlock = kernel.most_threads;
  if (kernel.allowed_dynamic_bytes >= 0) attributes.maxDynamicSharedSizeBytes = kernel.allowed_dynamic_bytes;
  return attributes;
}

int blocks_per_multiprocessor(const Kernel& kernel, int threads, size_t shared_bytes) {
  constexpr size_t kReservedBytes = 1024;  // of shared memory, for each block
  const cudaDeviceProp device;
  const cudaFuncAttributes attributes = attributes_of(kernel);
  if (threads > attributes.maxThreadsPerBlock || shared_bytes > size_t(attributes.maxDynamicSharedSizeBytes)) return 0;
  const int by_threads = min(device.maxBlocksPerMultiProcessor, device.maxThreadsPerMultiProcessor / max(threads, 1));
  return min(by_threads, int(device.sharedMemPerMultiprocessor / (shared_bytes + kReservedBytes)));
}

// The kernel returns at once, but it may first copy its parameters: from registers, the stack, or through a pointer.
void call_with_zeros(const void* function) {
  constexpr size_t kMostBytes = 32 << 10;  // of a kernel's parameters
  struct OnStack {
    long long words[kMostBytes / 8];
  };
  char room[kMostBytes] = {};
  using Function = void (*)(char*, char*, char*, char*, char*, char*, char*, char*, OnStack);
  ((Function)function)(room, room, room, room, room, room, room, room, {});
}

Configuration configuration_of(const cudaLaunchConfig_t& config, const Kernel& kernel) {
  for (unsigned i = 0; i < config.numAttrs; ++i) {
    const uint3 cluster = config.attrs[i].val.clusterDim;
    if (config.attrs[i].id == cudaLaunchAttributeClusterDimension && cluster.x * cluster.y * cluster.z > 1)
      unsupported("a cluster of blocks");
  }
  return {kernel.name, config.gridDim, config.blockDim, config.dynamicSmemBytes, config.stream};
}

}  // namespace npubench_cpu
