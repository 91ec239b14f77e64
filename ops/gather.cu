#include "cuda/numbers.h"

using namespace harness;

constexpr int kMostAxes = 8, kItemsPerThread = 4;

// From a place in the output to one in x. The axes come last first, and those that can be are merged.
struct Walk {
  int axes;
  size_t sizes[kMostAxes], steps[kMostAxes];  // the gathered axis has the step 0
  size_t index_step;

  __device__ __forceinline__ size_t offset(size_t at) const {
    size_t offset = 0;
#pragma unroll
    for (int axis = 0; axis < kMostAxes; ++axis) {
      if (axis + 1 == axes) return offset + at * steps[axis];
      offset += at % sizes[axis] * steps[axis];
      at /= sizes[axis];
    }
    return offset;
  }
};

// All of a thread's indices are loaded before the first is used.
template <class Bits, class Index>
__global__ void gather(const Bits* x, const Index* index, Bits* out, size_t count, const Walk walk) {
  const size_t first = (size_t)blockIdx.x * kItemsPerThread * kThreads + threadIdx.x;
  Index chosen[kItemsPerThread] = {};
  Bits values[kItemsPerThread] = {};
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i)
    if (first + i * kThreads < count) chosen[i] = index[first + i * kThreads];
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i)
    if (first + i * kThreads < count) values[i] = x[walk.offset(first + i * kThreads) + chosen[i] * walk.index_step];
#pragma unroll
  for (int i = 0; i < kItemsPerThread; ++i)
    if (first + i * kThreads < count) out[first + i * kThreads] = values[i];
}

static Walk walk_of(const Call& call) {
  const Tensor &x = call["x"], &index = call["index"];
  const int dim = (call.attribute<int>("dim") + x.rank()) % x.rank();
  Walk walk = {};
  size_t stride = 1;
  for (int axis = x.rank() - 1; axis >= 0; stride *= x.shape(axis--)) {
    const size_t step = axis == dim ? 0 : stride;
    if (axis == dim) walk.index_step = stride;
    if (walk.axes && step == walk.sizes[walk.axes - 1] * walk.steps[walk.axes - 1]) {
      walk.sizes[walk.axes - 1] *= index.shape(axis);
      continue;
    }
    if (walk.axes == kMostAxes) skip_for_torch(call, "rank above 8");
    walk.sizes[walk.axes] = index.shape(axis);
    walk.steps[walk.axes++] = step;
  }
  return walk;
}

template <class Bits>
static void launch_with(const Call& call, Stream stream) {
  const Tensor& index = call["index"];
  const unsigned blocks = (unsigned)divide_up(index.size(), kItemsPerThread * kThreads);
  const auto run = [&](auto* indices) {
    gather<<<blocks, kThreads, 0, stream>>>(call["x"].data<const Bits>(), indices, call["out"].data<Bits>(),
                                            (size_t)index.size(), walk_of(call));
  };
  if (index.dtype() == DType::int64) run(index.data<const int64_t>());
  else if (index.dtype() == DType::int32) run(index.data<const int32_t>());
  else skip_for_torch(call, name_of(index.dtype()), " index");
}

void launch(const Call& call, Stream stream) {
  if (!call["out"].size()) return;
  switch (size_of(call["x"].dtype())) {
    case 1: return launch_with<uint8_t>(call, stream);
    case 2: return launch_with<uint16_t>(call, stream);
    case 4: return launch_with<uint32_t>(call, stream);
    default: return launch_with<uint64_t>(call, stream);
  }
}
