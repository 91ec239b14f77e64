// A device's global memory. Each allocation lies between wide unmapped gaps, so a stray address tells its tensor.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "faults.h"

namespace npubench_cpu {

constexpr size_t kMoatBytes = 256 << 20;

struct Allocation {
  uintptr_t start, end;                // all that is mapped
  uintptr_t tensor_start, tensor_end;  // the part that belongs to a kernel; the rest is guards
  char name[80];
  bool is_input_only;
  bool is_for_host_too;  // managed or pinned
  void* history;         // the checker's
  Allocation* next;
};

extern Allocation* allocations;
extern unsigned char fresh_byte;  // what a new allocation holds

// Null if there is no memory for it.
Allocation* allocate_guarded(size_t bytes);
void release_guarded(Allocation* allocation);

inline Allocation* allocation_near(uintptr_t address) {
  for (Allocation* one = allocations; one; one = one->next)
    if (address >= one->start - kMoatBytes && address < one->end + kMoatBytes) return one;
  return nullptr;
}

// Says that these bytes of an allocation are one tensor.
void name_memory(const void* start, size_t bytes, const char* name, bool is_input_only);

// As in "8 bytes past the end of x", for an access that leaves the bytes from `start` to `end`.
Text describe_overrun(uintptr_t address, size_t bytes, uintptr_t start, uintptr_t end, const char* name);

}  // namespace npubench_cpu
