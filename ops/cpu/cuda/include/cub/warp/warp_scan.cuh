// Running totals over a warp, or over a part of one.
#pragma once

#include "../util_ptx.cuh"

namespace cub {
namespace {

template <class T, int kLanes = 32, int kArchitecture = 0>
class WarpScan {
 public:
  struct TempStorage : Uninitialized<NullType> {};
  explicit WarpScan(TempStorage&) {}

  T Broadcast(T value, unsigned lane) { return ShuffleIndex<kLanes>(value, lane, mask()); }

  template <class Combine>
  void InclusiveScan(T value, T& inclusive, Combine combine) {
    for (int step = 1; step < kLanes; step *= 2) {
      const T other = ShuffleUp<kLanes>(value, step, 0, mask());
      if (lane() >= step) value = combine(other, value);
    }
    inclusive = value;
  }

  template <class Combine>
  void InclusiveScan(T value, T& inclusive, Combine combine, T& total) {
    InclusiveScan(value, inclusive, combine);
    total = Broadcast(inclusive, kLanes - 1);
  }

  template <class Combine>
  void Scan(T value, T& inclusive, T& exclusive, Combine combine) {
    InclusiveScan(value, inclusive, combine);
    exclusive = undefined_if(lane() == 0, ShuffleUp<kLanes>(inclusive, 1, 0, mask()),
                             "lane 0 gets nothing from an exclusive cub::WarpScan with no initial value");
  }

  template <class Combine>
  void Scan(T value, T& inclusive, T& exclusive, T initial, Combine combine) {
    InclusiveScan(value, value, combine);
    inclusive = combine(initial, value);
    const T before = ShuffleUp<kLanes>(inclusive, 1, 0, mask());
    exclusive = lane() ? before : initial;
  }

  template <class Combine>
  void ExclusiveScan(T value, T& exclusive, Combine combine) {
    Scan(value, value, exclusive, combine);
  }

  template <class Combine>
  void ExclusiveScan(T value, T& exclusive, T initial, Combine combine) {
    Scan(value, value, exclusive, initial, combine);
  }

  template <class Combine>
  void ExclusiveScan(T value, T& exclusive, Combine combine, T& total) {
    Scan(value, value, exclusive, combine);
    total = Broadcast(value, kLanes - 1);
  }

  // The total leaves out the initial value.
  template <class Combine>
  void ExclusiveScan(T value, T& exclusive, T initial, Combine combine, T& total) {
    T inclusive = value;
    InclusiveScan(value, inclusive, combine, total);
    const T before = ShuffleUp<kLanes>(inclusive, 1, 0, mask());
    exclusive = lane() ? T(combine(initial, before)) : initial;
  }

  void InclusiveSum(T value, T& inclusive) { InclusiveScan(value, inclusive, Sum()); }
  void InclusiveSum(T value, T& inclusive, T& total) { InclusiveScan(value, inclusive, Sum(), total); }
  void ExclusiveSum(T value, T& exclusive) { ExclusiveScan(value, exclusive, T{}, Sum()); }
  void ExclusiveSum(T value, T& exclusive, T& total) { ExclusiveScan(value, exclusive, T{}, Sum(), total); }

 private:
  static int lane() { return LaneId() % kLanes; }
  static unsigned mask() { return WarpMask<kLanes>(LaneId() / kLanes); }
};

}  // namespace
}  // namespace cub
