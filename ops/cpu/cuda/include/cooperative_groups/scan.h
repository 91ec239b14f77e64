// Running totals over a tile.
#pragma once

#include "reduce.h"

namespace cooperative_groups {

template <class T, class Combine = plus<T>>
static T inclusive_scan(const coalesced_group& group, T value, Combine combine = {}, NPUBENCH_LINE) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    const T other = group.shfl_up(value, step, line);
    if (group.thread_rank() >= step) value = combine(value, other);
  }
  return value;
}

template <class T, class Combine = plus<T>>
static T exclusive_scan(const coalesced_group& group, T value, Combine combine = {}, NPUBENCH_LINE) {
  const T before = group.shfl_up(inclusive_scan(group, value, combine, line), 1, line);
  return group.thread_rank() ? before : T{};
}

}  // namespace cooperative_groups
