#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/std/limits>

#include "npubench.h"

#if CUB_VERSION >= 200800
using Larger = cuda::maximum<>;
#else
using Larger = cub::Max;
#endif

__device__ float largest[4];
__device__ unsigned finished;

__global__ void add_largest(const float* x, float* out, cuda::memory_order order) {
  using Block = cub::BlockReduce<float, 128>;
  __shared__ Block::TempStorage storage;
  const float own = threadIdx.x < 64 ? x[blockIdx.x * 64 + threadIdx.x] : cuda::std::numeric_limits<float>::lowest();
  const float of_row = Block(storage).Reduce(own, Larger());
  if (threadIdx.x) return;
  largest[blockIdx.x] = of_row;
  if (cuda::atomic_ref<unsigned, cuda::thread_scope_device>(finished).fetch_add(1, order) % 4 == 3)
    *out = largest[0] + largest[1] + largest[2] + largest[3];
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const auto order = call.attribute<bool>("releases") ? cuda::memory_order_acq_rel : cuda::memory_order_relaxed;
  add_largest<<<4, 128, 0, stream>>>(call["x"].data<float>(), call["out"].data<float>(), order);
}
