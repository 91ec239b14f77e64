// A reduction over a block. Like CUB's, it uses its storage and ends with no barrier, so a second use without one
// races.
#pragma once

#include "../warp/warp_reduce.cuh"

namespace cub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

namespace {

template <class T, int kWidth, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int kHeight = 1, int kDepth = 1,
          int kArchitecture = 0>
class BlockReduce {
  static constexpr int kThreads = kWidth * kHeight * kDepth, kWarps = (kThreads + 31) / 32;

 public:
  struct TempStorage : Uninitialized<T[kWarps]> {};
  explicit BlockReduce(TempStorage& storage) : of_warps_(storage.Alias()) {}
  BlockReduce() : BlockReduce(private_storage<TempStorage>()) {}

  template <class Combine>
  T Reduce(T value, Combine combine, int count = kThreads) {
    const int rank = rank_in<kWidth, kHeight, kDepth>();
    count = ::min(count, kThreads);
    value = reduce_lanes<32>(value, combine, count - rank / 32 * 32);
    if (rank % 32 == 0) of_warps_[rank / 32] = value;
    __syncthreads();
    for (int warp = 1; rank == 0 && 32 * warp < count; ++warp) value = combine(value, T(of_warps_[warp]));
    return undefined_if(rank, value, "only thread 0 gets the result of cub::BlockReduce. Pass it on in shared memory");
  }

  template <int kItems, class Combine>
  T Reduce(T (&values)[kItems], Combine combine) {
    return Reduce(reduce_items(values, kItems, combine), combine);
  }

  T Sum(T value, int count = kThreads) { return Reduce(value, cub::Sum(), count); }

  template <int kItems>
  T Sum(T (&values)[kItems]) {
    return Reduce(values, cub::Sum());
  }

 private:
  T* of_warps_;
};

}  // namespace
}  // namespace cub
