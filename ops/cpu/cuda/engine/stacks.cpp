// A stack for each thread of a block. Only the pages in use cost memory.
#include <sys/mman.h>

#include "engine.h"

namespace npubench_cpu {

uintptr_t stacks, stacks_bytes;

namespace {

// A GPU gives a thread at most 512 KiB. The gap is a whole page on every processor.
constexpr size_t kStackBytes = 576 << 10, kGapBytes = 64 << 10, kStrideBytes = kStackBytes + kGapBytes;

#ifdef __x86_64__
constexpr size_t kReturnAddressBytes = 8;  // a function expects the stack as a call leaves it
#else
constexpr size_t kReturnAddressBytes = 0;
#endif

char* tops[kMostThreads];

char* open_stack(unsigned rank) {
  if (!stacks) {
    stacks_bytes = kMostThreads * kStrideBytes;
    stacks = (uintptr_t)mmap(nullptr, stacks_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }
  char* bottom = (char*)stacks + rank * kStrideBytes + kGapBytes;
  if ((void*)stacks == MAP_FAILED || mprotect(bottom, kStackBytes, PROT_READ | PROT_WRITE))
    fault("found no memory for its threads' stacks: raise `ulimit -v`");
  // Stacks at equal offsets would all compete for the same few lines of the cache and of the TLB.
  return bottom + kStackBytes - rank / 8 % 16 * 4096 - rank % 13 * 320 - kReturnAddressBytes;
}

}  // namespace

void* first_stack_pointer(unsigned rank) { return tops[rank] ? tops[rank] : tops[rank] = open_stack(rank); }

}  // namespace npubench_cpu
