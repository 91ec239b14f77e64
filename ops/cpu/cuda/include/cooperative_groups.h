// Cooperative groups within one block: the block, its tiles of up to a warp, and the lanes that are together.
#pragma once

#include <float.h>

#include "cuda_runtime.h"

namespace cooperative_groups {
// These classes use the variables of one translation unit, such as threadIdx.
namespace {

// A whole block, or some lanes of one warp.
class thread_group {
 public:
  explicit thread_group(unsigned lanes) : lanes_(lanes) {}
  void sync(NPUBENCH_LINE) const { lanes_ ? __syncwarp(lanes_, line) : __syncthreads(line); }
  unsigned size() const { return lanes_ ? __popc(lanes_) : blockDim.x * blockDim.y * blockDim.z; }
  unsigned num_threads() const { return size(); }

  unsigned thread_rank() const {
    return lanes_ ? __popc(lanes_ & ((1u << npubench_cpu::lane()) - 1)) : npubench_cpu::thread_rank();
  }

 protected:
  unsigned lanes_;  // 0 for a block
};

struct thread_block : thread_group {
  thread_block() : thread_group(0) {}
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
      : thread_group(lanes), meta_rank_(rank), meta_size_(count) {}
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }
  int any(int vote, NPUBENCH_LINE) const { return __any_sync(lanes_, vote, line); }
  int all(int vote, NPUBENCH_LINE) const { return __all_sync(lanes_, vote, line); }
  unsigned ballot(int vote, NPUBENCH_LINE) const { return ranks_of(__ballot_sync(lanes_, vote, line)); }

  template <class T>
  unsigned match_any(T value, NPUBENCH_LINE) const {
    return ranks_of(__match_any_sync(lanes_, value, line));
  }

  template <class T>
  T shfl(T value, unsigned rank, NPUBENCH_LINE) const {
    return npubench_cpu::shuffle_words(line, lanes_, value, lane_of(rank % size()));
  }

  template <class T>
  T shfl_down(T value, unsigned by, NPUBENCH_LINE) const {
    return shfl(value, or_own(thread_rank() + by), line);
  }
  template <class T>
  T shfl_up(T value, unsigned by, NPUBENCH_LINE) const {
    return shfl(value, or_own(thread_rank() - by), line);
  }
  template <class T>
  T shfl_xor(T value, unsigned by, NPUBENCH_LINE) const {
    return shfl(value, or_own(thread_rank() ^ by), line);
  }

  coalesced_group with_label(int label, unsigned line) const {
    return coalesced_group(__match_any_sync(lanes_, label, line));
  }

  // The lanes of the tile of `count` threads that holds this one.
  unsigned tile_lanes(unsigned count) const {
    const unsigned first = thread_rank() / count * count;
    unsigned tile = 0;
    for (unsigned rank = first; rank < first + count && rank < size(); ++rank) tile |= 1u << lane_of(rank);
    return tile;
  }

 private:
  unsigned or_own(unsigned rank) const { return rank < size() ? rank : thread_rank(); }

  unsigned lane_of(unsigned rank) const {
    unsigned rest = lanes_;
    while (rank--) rest &= rest - 1;
    return __builtin_ctz(rest);
  }

  unsigned ranks_of(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rank = 0; rank < size(); ++rank) ranks |= (lanes >> lane_of(rank) & 1) << rank;
    return ranks;
  }

  unsigned meta_rank_, meta_size_;
};

inline coalesced_group tiled_partition(const thread_group& parent, unsigned count) {
  if (count > 32) npubench_cpu::unsupported("a tile of more than 32 threads");
  return coalesced_group(~0u >> (32 - count) << (npubench_cpu::lane() & -count), parent.thread_rank() / count,
                         (parent.size() + count - 1) / count);
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned count) {
  return coalesced_group(parent.tile_lanes(count), parent.thread_rank() / count, (parent.size() + count - 1) / count);
}

template <unsigned kSize, class Parent = void>
struct thread_block_tile : coalesced_group {
  thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}
  static constexpr unsigned size() { return kSize; }
  static constexpr unsigned num_threads() { return kSize; }
};

template <unsigned kSize>
thread_block_tile<kSize> tiled_partition(const thread_group& parent) {
  return tiled_partition(parent, kSize);
}

struct grid_group {
  static uint64_t num_blocks() { return uint64_t(gridDim.x) * gridDim.y * gridDim.z; }
  static uint64_t block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + uint64_t(gridDim.y) * blockIdx.z); }
  static uint64_t size() { return num_blocks() * thread_block().size(); }
  static uint64_t num_threads() { return size(); }
  static uint64_t thread_rank() { return block_rank() * thread_block().size() + thread_block().thread_rank(); }
  static void sync(unsigned = 0) { npubench_cpu::unsupported("a barrier for the whole grid"); }
};

inline grid_group this_grid() { return {}; }
inline thread_block this_thread_block() { return {}; }
inline coalesced_group coalesced_threads(NPUBENCH_LINE) { return coalesced_group(__activemask(line)); }

inline coalesced_group labeled_partition(const coalesced_group& parent, int label, NPUBENCH_LINE) {
  return parent.with_label(label, line);
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool label, NPUBENCH_LINE) {
  return parent.with_label(label, line);
}

template <class Group>
void sync(const Group& group, NPUBENCH_LINE) {
  group.sync(line);
}

}  // namespace
}  // namespace cooperative_groups
