// cudaMalloc and the copies.
#include "engine.h"

namespace npubench_cpu {

extern cudaError_t last_error;

namespace {

// Guards are part of an allocation: their owner fills them, and reads them back.
void refuse_overrun(const char* verb, const void* memory, size_t bytes, bool must_be_on_device) {
  const uintptr_t address = uintptr_t(memory);
  const Allocation* near = allocation_near(address);
  if (near && bytes && (address < near->start || address > near->end || bytes > near->end - address))
    fault_outside(verb, address, bytes, nullptr);
  if (!near && bytes && must_be_on_device && !is_in_program(address))
    fault("%s host memory where it needs device memory: check the order of its arguments and its direction", verb);
}

}  // namespace

void* part_of_symbol(const void* symbol, size_t symbol_bytes, size_t offset, size_t bytes) {
  if (offset + bytes > symbol_bytes)
    fault("a copy goes %zu bytes past the end of a __constant__ or __device__ variable", offset + bytes - symbol_bytes);
  return (char*)symbol + offset;
}

}  // namespace npubench_cpu

using namespace npubench_cpu;

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  name_crashes();
  if (bytes > cudaDeviceProp().totalGlobalMem || !allocate_guarded(bytes)) return last_error = cudaErrorMemoryAllocation;
  *memory = (void*)allocations->start;
  snprintf(allocations->name, sizeof allocations->name, "a cudaMalloc of %zu bytes", bytes);
  return cudaSuccess;
}

cudaError_t npubench_cpu::allocate_for_host_too(void** memory, size_t bytes) {
  const cudaError_t error = cudaMalloc(memory, bytes);
  if (!error) allocations->is_for_host_too = true;
  return error;
}

cudaError_t cudaFree(void* memory) {
  if (!memory) return cudaSuccess;
  Allocation* allocation = allocation_near(uintptr_t(memory));
  if (!allocation || allocation->start != uintptr_t(memory))
    fault("cudaFree got a pointer that cudaMalloc did not return, or that was already freed");
  if (observer) observer->freed(*allocation);
  release_guarded(allocation);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  refuse_overrun("cudaMemset wrote", to, bytes, true);
  memset(to, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  refuse_overrun("cudaMemcpy read", from, bytes, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  refuse_overrun("cudaMemcpy wrote", to, bytes, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  memmove(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  for (size_t row = 0; row < height; ++row)
    cudaMemcpy((char*)to + row * to_pitch, (const char*)from + row * from_pitch, width, kind);
  return cudaSuccess;
}
