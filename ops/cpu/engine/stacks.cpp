// A stack for each thread of a block. Only the pages in use cost memory.
#include <sys/mman.h>

#include "engine.h"

namespace npubench_cpu {
namespace {

// A GPU gives a thread at most 512 KiB. The gap is a whole page on every processor.
constexpr size_t kStackBytes = 576 << 10, kGapBytes = 64 << 10, kStrideBytes = kStackBytes + kGapBytes;

char* stacks;
char* tops[kMostThreads];

char* open_stack(unsigned rank) {
  if (!stacks)
    stacks = (char*)mmap(nullptr, kMostThreads * kStrideBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  char* bottom = stacks + rank * kStrideBytes + kGapBytes;
  if (stacks == MAP_FAILED || mprotect(bottom, kStackBytes, PROT_READ | PROT_WRITE))
    fault("found no memory for its threads' stacks: raise `ulimit -v`");
  // Stacks at equal offsets would all compete for the same few lines of the cache and of the TLB.
  return bottom + kStackBytes - rank / 8 % 16 * 4096 - rank % 13 * 256;
}

}  // namespace

void* stack_top(unsigned rank) { return tops[rank] ? tops[rank] : tops[rank] = open_stack(rank); }

bool is_on_a_stack(uintptr_t address) { return stacks && address - uintptr_t(stacks) < kMostThreads * kStrideBytes; }

}  // namespace npubench_cpu
