#include "stacks.h"

#include <sys/mman.h>

#include "faults.h"

namespace npubench_cpu {
namespace {

constexpr size_t kGapBytes = 64 << 10;  // a whole page on every processor

#ifdef __x86_64__
constexpr size_t kReturnAddressBytes = 8;  // a function expects the stack as a call leaves it
#else
constexpr size_t kReturnAddressBytes = 0;
#endif

}  // namespace

void* Stacks::open(unsigned index) {
  const size_t stride = bytes_each_ + kGapBytes;
  if (!tops_) {
    tops_ = new void*[count_]();
    total_bytes_ = count_ * stride;
    start_ = (uintptr_t)mmap(nullptr, total_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }
  char* bottom = (char*)start_ + index * stride + kGapBytes;
  if ((void*)start_ == MAP_FAILED || mprotect(bottom, bytes_each_, PROT_READ | PROT_WRITE))
    report_and_exit("ERROR", "there is no memory for the stacks of a kernel: raise `ulimit -v`", 1);
  // Stacks at equal offsets would all compete for the same few lines of the cache and of the TLB.
  return tops_[index] = bottom + bytes_each_ - index / 8 % 16 * 4096 - index % 13 * 320 - kReturnAddressBytes;
}

}  // namespace npubench_cpu
