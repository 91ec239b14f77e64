// Errors and the device's properties.
#include "engine.h"

namespace npubench_cpu {

cudaError_t last_error;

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
    case cudaDevAttrMaxBlocksPerMultiprocessor: *value = device.maxBlocksPerMultiProcessor; break;
    case cudaDevAttrMaxRegistersPerBlock: *value = device.regsPerBlock; break;
    case cudaDevAttrMaxRegistersPerMultiprocessor: *value = device.regsPerMultiprocessor; break;
    case cudaDevAttrMaxBlockDimX: *value = device.maxThreadsDim[0]; break;
    case cudaDevAttrMaxBlockDimY: *value = device.maxThreadsDim[1]; break;
    case cudaDevAttrMaxBlockDimZ: *value = device.maxThreadsDim[2]; break;
    case cudaDevAttrIntegrated: *value = device.integrated; break;
  }
  return cudaSuccess;
}
