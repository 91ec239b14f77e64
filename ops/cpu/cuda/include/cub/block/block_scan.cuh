// Running totals over a block, of one item a thread or of an array of them. As in CUB, a second use needs a barrier.
#pragma once

#include "../warp/warp_scan.cuh"

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

namespace {

template <class T, int kWidth, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int kHeight = 1, int kDepth = 1,
          int kArchitecture = 0>
class BlockScan {
  static constexpr int kThreads = kWidth * kHeight * kDepth, kWarps = (kThreads + 31) / 32;

  // A thread's input or output.
  struct Items {
    Items(T& one) : first(&one), count(1) {}
    template <int kCount>
    Items(T (&all)[kCount]) : first(all), count(kCount) {}
    T* first;
    int count;
  };

  // The last argument of a scan: nothing, a T for the block's total, or a function from that total to a prefix.
  template <class... Last>
  using IfLast = npubench_cpu::When<((std::is_same_v<Last, T> || std::is_invocable_v<Last&, T>) && ...)>;
  template <class Combine>
  using IfCombines = npubench_cpu::When<std::is_invocable_v<Combine&, T&, T&>>;

 public:
  struct TempStorage : Uninitialized<T[kWarps + 1]> {};  // each warp's total, and the prefix
  explicit BlockScan(TempStorage& storage) : shared_(storage.Alias()) {}
  BlockScan() : BlockScan(private_storage<TempStorage>()) {}

  template <class In, class Combine, class... Last, IfCombines<Combine> = 0, IfLast<Last...> = 0>
  void InclusiveScan(In&& in, Items out, Combine combine, Last&... last) {
    scan(true, in, out, nullptr, combine, last...);
  }

  template <class In, class Combine, class... Last, IfCombines<Combine> = 0>
  void InclusiveScan(In&& in, Items out, T initial, Combine combine, Last&... last) {
    scan(true, in, out, &initial, combine, last...);
  }

  template <class In, class Combine, class... Last, IfCombines<Combine> = 0, IfLast<Last...> = 0>
  void ExclusiveScan(In&& in, Items out, Combine combine, Last&... last) {
    scan(false, in, out, nullptr, combine, last...);
  }

  template <class In, class Combine, class... Last, IfCombines<Combine> = 0>
  void ExclusiveScan(In&& in, Items out, T initial, Combine combine, Last&... last) {
    scan(false, in, out, &initial, combine, last...);
  }

  template <class In, class... Last>
  void InclusiveSum(In&& in, Items out, Last&... last) {
    scan(true, in, out, nullptr, Sum(), last...);
  }

  template <class In, class... Last>
  void ExclusiveSum(In&& in, Items out, Last&... last) {
    const T zero{};
    scan(false, in, out, &zero, Sum(), last...);
  }

 private:
  static int rank() { return rank_in<kWidth, kHeight, kDepth>(); }

  // Each of these returns whether it has set the prefix.
  bool use_total(const T&, T&) { return false; }
  bool use_total(const T& total, T&, T& wanted) { return wanted = total, false; }

  // The whole first warp calls the function, and its lane 0 gives the prefix.
  template <class Function>
  bool use_total(const T& total, T& prefix, Function& prefix_for) {
    if (rank() < 32) prefix = prefix_for(total);
    if (rank() == 0) shared_[kWarps] = prefix;
    __syncthreads();
    prefix = shared_[kWarps];
    return true;
  }

  template <class In, class Combine, class... Last>
  void scan(bool is_inclusive, In& in, Items out, const T* initial, Combine combine, Last&... last) {
    for (int i = 0; i < out.count; ++i) {
      if constexpr (std::is_array_v<In>) out.first[i] = in[i];
      else out.first[i] = in;
    }
    T in_warp = reduce_items(out.first, out.count, combine);
    typename WarpScan<T>::TempStorage none;
    WarpScan<T>(none).InclusiveScan(in_warp, in_warp, combine);
    const T of_lanes_before = ShuffleUp<32>(in_warp, 1, 0, ~0u);
    if (rank() % 32 == 31 || rank() == kThreads - 1) shared_[rank() / 32] = in_warp;
    __syncthreads();

    T total = shared_[0], of_warps_before = total;
    for (int warp = 1; warp < kWarps; ++warp) {
      if (warp == rank() / 32) of_warps_before = total;
      total = combine(total, T(shared_[warp]));
    }
    T running = initial ? *initial : total;
    bool has_started = use_total(total, running, last...) || initial;
    const auto add = [&](T value) { running = has_started ? T(combine(running, value)) : value, has_started = true; };
    if (rank() >= 32) add(of_warps_before);
    if (rank() % 32) add(of_lanes_before);
    for (int i = 0; i < out.count; ++i) {
      const T before = undefined_if(!is_inclusive && !has_started, running,
                                    "thread 0 gets nothing from an exclusive cub::BlockScan with no initial value");
      add(out.first[i]);
      out.first[i] = is_inclusive ? running : before;
    }
  }

  T* shared_;
};

}  // namespace
}  // namespace cub
