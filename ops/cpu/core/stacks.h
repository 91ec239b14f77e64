// The stacks of a set of fibers, with a gap below each. Only the pages in use cost memory.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "context.h"

namespace npubench_cpu {

class Stacks {
 public:
  constexpr Stacks(unsigned count, size_t bytes_each) : count_(count), bytes_each_(bytes_each) {}

  // A fiber that starts in `run`, which must never return.
  Context fresh_context(unsigned index, void (*run)()) {
    return {tops_ && tops_[index] ? tops_[index] : open(index), nullptr, (void*)run};
  }

  // The gaps count too.
  bool contains(uintptr_t address) const { return address - start_ < total_bytes_; }

 private:
  void* open(unsigned index);

  unsigned count_;
  size_t bytes_each_;
  uintptr_t start_ = 0, total_bytes_ = 0;
  void** tops_ = nullptr;
};

}  // namespace npubench_cpu
