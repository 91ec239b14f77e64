#include "guarded_memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

namespace npubench_cpu {

Allocation* allocations;
unsigned char fresh_byte = 0xff;  // NaN in every float type

Allocation* allocate_guarded(size_t bytes) {
  constexpr size_t kSoiledBytes = 16 << 20;
  char* mapped = (char*)mmap(nullptr, bytes + 2 * kMoatBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  char* memory = mapped + kMoatBytes;
  if (mprotect(memory, bytes, PROT_READ | PROT_WRITE)) {
    munmap(mapped, bytes + 2 * kMoatBytes);
    return nullptr;
  }
  madvise(memory, bytes, MADV_HUGEPAGE);
  // Fresh pages are zeros, which no device promises.
  memset(memory, fresh_byte, bytes < kSoiledBytes ? bytes : kSoiledBytes);
  const uintptr_t start = uintptr_t(memory);
  allocations = new Allocation{start, start + bytes, start, start + bytes, "", false, false, nullptr, allocations};
  return allocations;
}

void release_guarded(Allocation* allocation) {
  Allocation** link = &allocations;
  while (*link != allocation) link = &(*link)->next;
  *link = allocation->next;
  munmap((char*)allocation->start - kMoatBytes, allocation->end - allocation->start + 2 * kMoatBytes);
  delete allocation;
}

void name_memory(const void* start, size_t bytes, const char* name, bool is_input_only) {
  Allocation* allocation = allocation_near(uintptr_t(start));
  allocation->tensor_start = uintptr_t(start);
  allocation->tensor_end = uintptr_t(start) + bytes;
  allocation->is_input_only = is_input_only;
  snprintf(allocation->name, sizeof allocation->name, "%s", name);
}

Text describe_overrun(uintptr_t address, size_t bytes, uintptr_t start, uintptr_t end, const char* name) {
  const size_t distance = address < start ? start - address : address + bytes - end;
  return format("%zu byte%s %s of %s", distance, distance == 1 ? "" : "s",
                address < start ? "before the start" : "past the end", name);
}

}  // namespace npubench_cpu
