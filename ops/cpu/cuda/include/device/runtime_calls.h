// The runtime calls that a launcher makes. All work is done when a call returns, and streams only record what a GPU
// would order. A call that a GPU would refuse stops the program with the cause.
#pragma once

#include "launch.h"

enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInsufficientDriver = 35,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNotReady = 600,
  cudaErrorLaunchOutOfResources = 701,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorUnknown = 999
};
typedef cudaError cudaError_t;
typedef struct CUevent_st* cudaEvent_t;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum { cudaComputeModeDefault = 0, cudaComputeModeProhibited = 2 };
enum { cudaStreamDefault = 0, cudaStreamNonBlocking = 1 };
enum { cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2 };
enum { cudaHostAllocDefault = 0, cudaMemAttachGlobal = 1 };
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

// An H100's limits, so that a launcher chooses the grid that it would choose there.
struct cudaDeviceProp {
  char name[256] = "CPU";
  int major = 9, minor = 0, warpSize = 32, multiProcessorCount = 132;
  int maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 2048, maxBlocksPerMultiProcessor = 32;
  int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {2147483647, 65535, 65535};
  int regsPerBlock = 65536, regsPerMultiprocessor = 65536, l2CacheSize = 50 << 20;
  int computeMode = cudaComputeModeDefault, clockRate = 1980000, integrated = 0;
  size_t sharedMemPerBlock = 48 << 10, sharedMemPerBlockOptin = 227 << 10, sharedMemPerMultiprocessor = 228 << 10;
  size_t totalGlobalMem = size_t(80) << 30, totalConstMem = 64 << 10;
};

enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock,
  cudaDevAttrMaxGridDimX,
  cudaDevAttrMaxGridDimY,
  cudaDevAttrMaxGridDimZ,
  cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrWarpSize,
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrL2CacheSize,
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrComputeMode,
  cudaDevAttrClockRate,
  cudaDevAttrIntegrated,
  cudaDevAttrMaxBlocksPerMultiprocessor,
  cudaDevAttrMaxRegistersPerBlock,
  cudaDevAttrMaxRegistersPerMultiprocessor,
  cudaDevAttrMaxBlockDimX,
  cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ
};

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
inline cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }
inline cudaError_t cudaDeviceReset() { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);

cudaError_t cudaMalloc(void** memory, size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream);
inline cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

namespace npubench_cpu {
cudaError_t allocate_for_host_too(void** memory, size_t bytes);
// The rewriter puts these in place of malloc and free in device code.
void* device_malloc(size_t bytes);
void device_free(void* memory);
}  // namespace npubench_cpu

#define NPUBENCH_ALLOCATE(name, allocate, ...)                \
  template <class T>                                          \
  cudaError_t name(T** memory, size_t bytes, ##__VA_ARGS__) { \
    return allocate((void**)memory, bytes);                   \
  }
NPUBENCH_ALLOCATE(cudaMalloc, cudaMalloc)
NPUBENCH_ALLOCATE(cudaMallocAsync, cudaMalloc, cudaStream_t)
NPUBENCH_ALLOCATE(cudaMallocManaged, npubench_cpu::allocate_for_host_too, unsigned = 0)
NPUBENCH_ALLOCATE(cudaMallocHost, npubench_cpu::allocate_for_host_too, unsigned = 0)
NPUBENCH_ALLOCATE(cudaHostAlloc, npubench_cpu::allocate_for_host_too, unsigned)
#undef NPUBENCH_ALLOCATE

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream = nullptr);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream = nullptr);
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream = nullptr);
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind);
inline cudaError_t cudaMemset(void* to, int byte, size_t bytes) { return cudaMemsetAsync(to, byte, bytes); }

namespace npubench_cpu {

cudaError_t copy_to_symbol(const void* symbol, size_t offset, const void* from, size_t bytes, cudaStream_t stream);
cudaError_t copy_from_symbol(void* to, const void* symbol, size_t offset, size_t bytes, cudaStream_t stream);
void* device_address_of(const void* symbol);

// As in CUDA, a const void* points at the symbol, and anything else is the symbol.
template <class T>
const void* symbol_at(const T& symbol) {
  return (const void*)__builtin_addressof(symbol);
}
inline const void* symbol_at(const void* pointer) { return pointer; }

}  // namespace npubench_cpu

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
inline cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags = 0);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* elapsed_ms, cudaEvent_t start, cudaEvent_t end);
inline cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreate(event, flags);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind = cudaMemcpyDefault, cudaStream_t stream = nullptr) {
  return npubench_cpu::copy_to_symbol(npubench_cpu::symbol_at(symbol), offset, from, bytes, stream);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind = cudaMemcpyDefault, cudaStream_t stream = nullptr) {
  return npubench_cpu::copy_from_symbol(to, npubench_cpu::symbol_at(symbol), offset, bytes, stream);
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind = cudaMemcpyDefault) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset), cudaStreamSynchronize(nullptr);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind = cudaMemcpyDefault) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset), cudaStreamSynchronize(nullptr);
}

template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  return *address = npubench_cpu::device_address_of(npubench_cpu::symbol_at(symbol)), cudaSuccess;
}
