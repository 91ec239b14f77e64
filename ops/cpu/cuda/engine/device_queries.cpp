// Errors, events and the device's properties.
#include "engine.h"

namespace npubench_cpu {

cudaError_t last_error;

int blocks_per_multiprocessor(int threads, size_t shared_bytes) {
  const cudaDeviceProp device;
  const int by_threads = min(device.maxBlocksPerMultiProcessor, device.maxThreadsPerMultiProcessor / max(threads, 1));
  return shared_bytes ? min(by_threads, int(device.sharedMemPerMultiprocessor / shared_bytes)) : by_threads;
}

}  // namespace npubench_cpu

cudaError_t cudaPeekAtLastError() { return npubench_cpu::last_error; }

cudaError_t cudaGetLastError() {
  const cudaError_t error = npubench_cpu::last_error;
  npubench_cpu::last_error = cudaSuccess;
  return error;
}

// Every other failure stops the program.
const char* cudaGetErrorName(cudaError_t error) { return error ? "cudaErrorMemoryAllocation" : "cudaSuccess"; }
const char* cudaGetErrorString(cudaError_t error) { return error ? "out of memory" : "no error"; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  const cudaDeviceProp device;
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: *value = device.maxThreadsPerBlock; break;
    case cudaDevAttrMaxGridDimX: *value = device.maxGridSize[0]; break;
    case cudaDevAttrMaxGridDimY: *value = device.maxGridSize[1]; break;
    case cudaDevAttrMaxGridDimZ: *value = device.maxGridSize[2]; break;
    case cudaDevAttrMaxSharedMemoryPerBlock: *value = device.sharedMemPerBlock; break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = device.sharedMemPerBlockOptin; break;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: *value = device.sharedMemPerMultiprocessor; break;
    case cudaDevAttrWarpSize: *value = device.warpSize; break;
    case cudaDevAttrMultiProcessorCount: *value = device.multiProcessorCount; break;
    case cudaDevAttrMaxThreadsPerMultiProcessor: *value = device.maxThreadsPerMultiProcessor; break;
    case cudaDevAttrL2CacheSize: *value = device.l2CacheSize; break;
    case cudaDevAttrComputeCapabilityMajor: *value = device.major; break;
    case cudaDevAttrComputeCapabilityMinor: *value = device.minor; break;
    case cudaDevAttrComputeMode: *value = device.computeMode; break;
    case cudaDevAttrClockRate: *value = device.clockRate; break;
    case cudaDevAttrIntegrated: *value = device.integrated; break;
  }
  return cudaSuccess;
}

struct CUevent_st {
  timespec recorded;
};

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned) {
  *event = new CUevent_st{};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  clock_gettime(CLOCK_MONOTONIC, &event->recorded);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* elapsed_ms, cudaEvent_t start, cudaEvent_t end) {
  const timespec from = start->recorded, to = end->recorded;
  *elapsed_ms = (to.tv_sec - from.tv_sec) * 1e3 + (to.tv_nsec - from.tv_nsec) / 1e6;
  return cudaSuccess;
}
