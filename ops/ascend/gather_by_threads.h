// The gather of gather.asc for any shape: each of the 950's SIMT threads reads its elements from global memory.
#pragma once

#include "tiles.h"

#if __NPU_ARCH__ != 2201
#include "simt_api/asc_simt.h"

namespace tiles {

constexpr uint32_t kThreads = 512;
constexpr int kMostAxes = 8;

// From a place in the output to one in x. The axes come last first, and those that can be are merged.
struct Walk {
  int32_t axes;
  uint64_t sizes[kMostAxes], steps[kMostAxes];  // the gathered axis has the step 0
  uint64_t index_step;
};

// `shape` holds the size and the step of each axis.
template <class Bits, class Index>
__simt_vf__ __launch_bounds__(kThreads) inline void gather_share(__gm__ Bits* x, __gm__ Index* index, __gm__ Bits* out,
                                                                 uint64_t first, uint64_t end, int32_t axes,
                                                                 __ubuf__ uint64_t* shape, uint64_t index_step) {
  uint64_t sizes[kMostAxes], steps[kMostAxes];
  for (int axis = 0; axis < axes; ++axis) {
    sizes[axis] = shape[2 * axis];
    steps[axis] = shape[2 * axis + 1];
  }
  for (uint64_t at = first + threadIdx.x; at < end; at += kThreads) {
    uint64_t offset = index[at] * index_step, rest = at;
    for (int axis = 0; axis < axes; ++axis) {
      offset += rest % sizes[axis] * steps[axis];
      rest /= sizes[axis];
    }
    out[at] = x[offset];
  }
}

template <class Bits, class Index>
__global__ __vector__ void gather_by_threads(__gm__ Bits* x, __gm__ Index* index, __gm__ Bits* out, uint64_t count,
                                             uint64_t share, Walk walk) {
  __ubuf__ uint64_t shape[2 * kMostAxes];
  for (int axis = 0; axis < walk.axes; ++axis) {
    shape[2 * axis] = walk.sizes[axis];
    shape[2 * axis + 1] = walk.steps[axis];
  }
  AscendC::DataSyncBarrier<AscendC::MemDsbT::UB>();
  const uint64_t first = AscendC::GetBlockIdx() * share, end = first + share < count ? first + share : count;
  asc_vf_call<gather_share<Bits, Index>>(dim3(kThreads), x, index, out, first, end, walk.axes, shape, walk.index_step);
}

inline Walk walk_of(const npubench::Call& call) {
  const npubench::Tensor &x = call["x"], &index = call["index"];
  const int dim = (call.attribute<int>("dim") + x.rank()) % x.rank();
  Walk walk = {};
  walk.index_step = x.stride(dim);
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const uint64_t step = axis == dim ? 0 : x.stride(axis);
    if (walk.axes && step == walk.sizes[walk.axes - 1] * walk.steps[walk.axes - 1]) {
      walk.sizes[walk.axes - 1] *= index.shape(axis);
      continue;
    }
    if (walk.axes == kMostAxes) npubench::skip("the Ascend C kernel of gather takes no rank above 8");
    walk.sizes[walk.axes] = index.shape(axis);
    walk.steps[walk.axes++] = step;
  }
  return walk;
}

template <class Bits, class Index>
void launch_threads(const npubench::Call& call, npubench::Stream stream) {
  const uint64_t count = call["out"].size(), share = divide_up(count, vector_cores() * kThreads) * kThreads;
  const uint32_t blocks = divide_up(count, share);
  gather_by_threads<Bits, Index><<<blocks, 0, stream>>>(call["x"].data<Bits>(), call["index"].data<Index>(),
                                                        call["out"].data<Bits>(), count, share, walk_of(call));
}

}  // namespace tiles
#endif
