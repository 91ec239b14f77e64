// cudaMalloc and the copies.
#include "engine.h"

namespace npubench_cpu {

namespace {

// Guards are part of an allocation: their owner fills them, and reads them back.
void refuse_overrun(const char* verb, const void* memory, size_t bytes, bool must_be_on_device) {
  const uintptr_t address = uintptr_t(memory);
  if (!bytes) return;
  if (const Allocation* near = allocation_near(address)) {
    if (address < near->start || address > near->end || bytes > near->end - address)
      fault_outside(verb, address, bytes, nullptr);
  } else if (const Variable* variable = variable_at(address)) {
    if (!variable->is_exported)
      fault(
          "%s %s %s by the host's address of it: use cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress",
          verb, name_of(variable->space), variable->name);
    if (address + bytes > variable->start + variable->bytes) fault_outside(verb, address, bytes, nullptr);
  } else if (must_be_on_device) {
    fault("%s host memory where it needs device memory: check the order of its arguments and its direction", verb);
  }
}

bool is_pageable(const void* memory) { return !allocation_near(uintptr_t(memory)) && !variable_at(uintptr_t(memory)); }

void announce(const char* call, const void* to, const void* from, size_t bytes, cudaStream_t stream) {
  const Work work = start_work(stream);
  if (Variable* variable = variable_at(uintptr_t(to))) variable->has_changed = true;
  if (observer) observer->copying(work, call, to, from, bytes);
}

Allocation* allocation_to_free(void* memory) {
  Allocation* allocation = allocation_near(uintptr_t(memory));
  if (!allocation || allocation->start != uintptr_t(memory))
    fault("cudaFree got a pointer that cudaMalloc did not return, or that was already freed");
  return allocation;
}

}  // namespace

void copy_in_stream(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  announce("cudaMemcpy", to, from, bytes, stream);
  memmove(to, from, bytes);
  if (is_pageable(to)) cudaStreamSynchronize(stream);  // a GPU waits for such a copy too
}

}  // namespace npubench_cpu

using namespace npubench_cpu;

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  name_crashes();
  if (bytes > cudaDeviceProp().totalGlobalMem || !allocate_guarded(bytes))
    return last_error = cudaErrorMemoryAllocation;
  *memory = (void*)allocations->start;
  snprintf(allocations->name, sizeof allocations->name, "a cudaMalloc of %zu bytes", bytes);
  return cudaSuccess;
}

cudaError_t npubench_cpu::allocate_for_host_too(void** memory, size_t bytes) {
  const cudaError_t error = cudaMalloc(memory, bytes);
  if (!error) allocations->is_for_host_too = true;
  return error;
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t) {
  if (!memory) return cudaSuccess;
  Allocation* allocation = allocation_to_free(memory);
  if (observer) observer->freed(*allocation);
  release_guarded(allocation);
  return cudaSuccess;
}

void* npubench_cpu::device_malloc(size_t bytes) {
  if (!running.launch) return malloc(bytes);
  void* memory = nullptr;
  if (cudaMalloc(&memory, bytes) == cudaSuccess)
    snprintf(allocations->name, sizeof allocations->name, "a malloc of %zu bytes", bytes);
  return memory;
}

void npubench_cpu::device_free(void* memory) {
  if (!running.launch) return free(memory);
  if (observer) observer->thread_paused();  // it may still have to look at the last store
  cudaFreeAsync(memory, nullptr);
}

cudaError_t cudaFree(void* memory) { return cudaDeviceSynchronize(), cudaFreeAsync(memory, nullptr); }

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  refuse_overrun("cudaMemset wrote", to, bytes, true);
  announce("cudaMemset", to, nullptr, bytes, stream);
  memset(to, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  refuse_overrun("cudaMemcpy read", from, bytes, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  refuse_overrun("cudaMemcpy wrote", to, bytes, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  copy_in_stream(to, from, bytes, stream);
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  for (size_t row = 0; row < height; ++row)
    cudaMemcpyAsync((char*)to + row * to_pitch, (const char*)from + row * from_pitch, width, kind, stream);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind), cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind), cudaStreamSynchronize(nullptr);
}
