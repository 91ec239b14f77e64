// Reductions over a tile, and their operators.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define NPUBENCH_COMBINER(name, result)             \
  template <class T>                                \
  struct name {                                     \
    T operator()(T x, T y) const { return result; } \
  };
NPUBENCH_COMBINER(plus, x + y)
NPUBENCH_COMBINER(less, y < x ? y : x)
NPUBENCH_COMBINER(greater, x < y ? y : x)
NPUBENCH_COMBINER(bit_and, x& y)
NPUBENCH_COMBINER(bit_or, x | y)
NPUBENCH_COMBINER(bit_xor, x ^ y)
#undef NPUBENCH_COMBINER

template <class T, class Combine>
static T reduce(const coalesced_group& group, T value, Combine combine, NPUBENCH_LINE) {
  for (unsigned step = 16; step; step /= 2) {
    if (step >= group.size()) continue;
    const T other = group.shfl_down(value, step, line);
    if (group.thread_rank() + step < group.size()) value = combine(value, other);
  }
  return group.shfl(value, 0, line);
}

}  // namespace cooperative_groups
