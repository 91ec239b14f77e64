// A reduction over a warp, or over a part of one.
#pragma once

#include "../util_ptx.cuh"

namespace cub {
namespace {

// Only lane 0 gets the whole result.
template <int kLanes, class T, class Combine>
T reduce_lanes(T value, Combine& combine, int count) {
  const int lane = LaneId() % kLanes;
  for (int step = 1; step < kLanes; step *= 2) {
    const T other = ShuffleDown<kLanes>(value, step, ::min(count, kLanes) - 1, WarpMask<kLanes>(LaneId() / kLanes));
    if (lane + step < ::min(count, kLanes)) value = combine(value, other);
  }
  return value;
}

template <class T, int kLanes = 32, int kArchitecture = 0>
class WarpReduce {
 public:
  struct TempStorage : Uninitialized<NullType> {};
  explicit WarpReduce(TempStorage&) {}

  template <class Combine>
  T Reduce(T value, Combine combine, int count = kLanes) {
    return undefined_if(LaneId() % kLanes, reduce_lanes<kLanes>(value, combine, count),
                        "only lane 0 gets the result of cub::WarpReduce. Pass it on with __shfl_sync");
  }

  T Sum(T value, int count = kLanes) { return Reduce(value, cub::Sum(), count); }
  T Max(T value, int count = kLanes) { return Reduce(value, cub::Max(), count); }
  T Min(T value, int count = kLanes) { return Reduce(value, cub::Min(), count); }
};

}  // namespace
}  // namespace cub
