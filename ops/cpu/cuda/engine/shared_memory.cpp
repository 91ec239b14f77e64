// Shared memory. Blocks run one after another, so one copy of each variable serves them all.
#include <sys/mman.h>

#include "engine.h"

namespace npubench_cpu {

SharedVariable shared_variables[kMostSharedVariables];
unsigned shared_variable_count;
uintptr_t shared_window;

namespace {

void* add_shared_variable(const char* name, size_t bytes) {
  if (shared_variable_count == kMostSharedVariables) unsupported("a program with over 1,000 __shared__ variables");
  if (!shared_window)
    shared_window = (uintptr_t)mmap(nullptr, kMostSharedVariables * kSharedSlotBytes, PROT_NONE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const uintptr_t middle = shared_window + shared_variable_count * kSharedSlotBytes + kSharedSlotBytes / 2;
  if ((void*)shared_window == MAP_FAILED || mprotect((void*)middle, 256 << 10, PROT_READ | PROT_WRITE))
    fault("found no memory for shared memory: raise `ulimit -v`");
  // Variables at equal offsets would compete for the same lines of the cache.
  const uintptr_t start = middle + shared_variable_count % 4 * 1024;
  shared_variables[shared_variable_count++] = {name, start, bytes};
  return (void*)start;
}

}  // namespace

void* dynamic_shared_memory() {
  return shared_variable_count ? (void*)shared_variables[0].start : add_shared_variable(nullptr, 0);
}

void* shared_variable(const char* name, size_t bytes) {
  if (bytes > kDefaultSharedBytes)
    fault("__shared__ %s has %zu bytes, and CUDA allows 49152: use dynamic shared memory", name, bytes);
  dynamic_shared_memory();
  return add_shared_variable(name, bytes);
}

void allow_dynamic_shared(Kernel& kernel, int bytes) {
  if (bytes < 0 || size_t(bytes) > kMostSharedBytes)
    fault("cudaFuncSetAttribute asks for %d bytes of shared memory; an H100 has 232448", bytes);
  kernel.allowed_dynamic_bytes = bytes;
}

void set_dynamic_shared(const Launch& launch) {
  const size_t bytes = launch.dynamic_shared_bytes, limit = attributes_of(*launch.kernel).maxDynamicSharedSizeBytes;
  if (bytes > limit)
    fault(
        "its launch asks for %zu bytes of dynamic shared memory, and the limit of this kernel is %zu: "
        "raise it with cudaFuncSetAttribute",
        bytes, limit);
  dynamic_shared_memory();
  shared_variables[0].bytes = bytes;
}

bool is_shared(const void* memory) { return shared_variable_near(uintptr_t(memory)); }

SharedVariable* shared_variable_near(uintptr_t address) {
  const size_t slot = (address - shared_window) / kSharedSlotBytes;
  return slot < shared_variable_count ? &shared_variables[slot] : nullptr;
}

}  // namespace npubench_cpu
