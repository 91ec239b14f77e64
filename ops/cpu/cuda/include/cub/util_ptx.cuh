// Shuffles of any type, and what the reductions and scans share.
#pragma once

#include "thread/thread_operators.cuh"

namespace cub {
// What follows uses the variables of one translation unit, such as threadIdx.
namespace {

inline unsigned LaneId() { return npubench_cpu::lane(); }

template <int kLanes>
unsigned WarpMask(unsigned warp) {
  return ~0u >> (32 - kLanes) << (kLanes < 32 && 32 % kLanes == 0 ? warp * kLanes : 0);
}

template <int kLanes, class T>
T ShuffleIndex(T value, int lane, unsigned mask) {
  return npubench_cpu::shuffle_words(0, mask, value, LaneId() / kLanes * kLanes + lane % kLanes);
}

template <int kLanes, class T>
T ShuffleUp(T value, int by, int first_lane, unsigned mask) {
  const int own = LaneId() % kLanes;
  return ShuffleIndex<kLanes>(value, own - by < first_lane ? own : own - by, mask);
}

template <int kLanes, class T>
T ShuffleDown(T value, int by, int last_lane, unsigned mask) {
  const int own = LaneId() % kLanes;
  return ShuffleIndex<kLanes>(value, own + by > last_lane ? own : own + by, mask);
}

// CUB gives whatever its algorithm left in such a result. `what` says which threads get a defined one.
template <class T>
T undefined_if(bool is_undefined, T value, const char* what) {
  if (is_undefined) npubench_cpu::make_undefined((void*)&value, sizeof value, what);
  return value;
}

// By the shape in a template's arguments, which need not be the block's.
template <int kWidth, int kHeight, int kDepth>
int rank_in() {
  return threadIdx.x + (kHeight > 1 ? kWidth * threadIdx.y : 0) + (kDepth > 1 ? kWidth * kHeight * threadIdx.z : 0);
}

template <class T, class Combine>
T reduce_items(T* items, int count, Combine& combine) {
  T total = items[0];
  for (int i = 1; i < count; ++i) total = combine(total, items[i]);
  return total;
}

template <class Storage>
Storage& private_storage() {
  static void* const memory = npubench_cpu::shared_variable("storage of CUB", sizeof(Storage));
  return *static_cast<Storage*>(memory);
}

}  // namespace
}  // namespace cub
