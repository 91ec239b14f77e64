// For kernels in which a group of neighbouring threads takes one row. A group is a power of two, up to a block.
#pragma once

#include "numbers.h"

namespace harness {

constexpr int kLoadsInFlight = 4;
constexpr size_t kLoadsPerThread = 16;  // with fewer, combining the threads' totals costs more than loading
constexpr size_t kBlocksWanted = 4096;  // several waves on the largest GPUs

inline int group_log2_for(size_t rows, size_t loads_per_row) {
  const bool fills_the_gpu = rows * loads_per_row >= kBlocksWanted / 4 * kThreads * kLoadsPerThread;
  // Where they have work, eight threads use a whole 128-byte line with each load, and two a 32-byte sector.
  const size_t fewest = clamped(loads_per_row / kLoadsInFlight, loads_per_row < 2 ? 1 : 2, 8);
  return floor_log2(clamped(loads_per_row / (fills_the_gpu ? kLoadsPerThread : kLoadsInFlight), fewest, kThreads));
}

struct Add {
  static __device__ __forceinline__ float apply(float x, float y) { return x + y; }
};

// Gives each thread its group's total. All threads of the block must call it, with a `shared` of kThreads / 32 floats
// that no other call uses.
template <class Op>
__device__ __forceinline__ float combine_group(float value, int group, float* shared) {
  for (int distance = (group < 32 ? group : 32) / 2; distance > 0; distance /= 2)
    value = Op::apply(value, __shfl_xor_sync(0xffffffffu, value, distance));
  if (group <= 32) return value;
  if (threadIdx.x % 32 == 0) shared[threadIdx.x / 32] = value;
  __syncthreads();
  const float* warps = shared + (threadIdx.x & ~(group - 1)) / 32;
  value = warps[0];
  for (int warp = 1; warp < group / 32; ++warp) value = Op::apply(value, warps[warp]);
  return value;
}

// Calls use(at, values) on the vectors at first, first + stride, ... below end.
template <class In, class Use>
__device__ __forceinline__ void for_each_vector(const typename In::Element* input, size_t first, size_t stride,
                                                size_t end, Use use) {
  for (size_t at = first; at < end; at += kLoadsInFlight * stride) {
    uint4 vectors[kLoadsInFlight] = {};
#pragma unroll
    for (int v = 0; v < kLoadsInFlight; ++v)
      if (at + v * stride < end) vectors[v] = load(input + at + v * stride);
#pragma unroll
    for (int v = 0; v < kLoadsInFlight; ++v) {
      float values[In::lanes];
      unpack<In>(vectors[v], values);
      if (at + v * stride < end) use(at + v * stride, values);
    }
  }
}

// One thread's share of the elements from begin to end: the aligned middle as vectors, the two ends one by one.
template <class Type>
struct Share {
  const typename Type::Element* input;
  size_t begin, end;
  int member, group;

  template <class UseVector, class UseElement>
  __device__ __forceinline__ void walk(UseVector use_vector, UseElement use_element) const {
    const size_t aligned = (begin + Type::lanes - 1) / Type::lanes * Type::lanes;
    const size_t middle = aligned < end ? aligned : end;
    const size_t tail = middle + (end - middle) / Type::lanes * Type::lanes;
    for_each_vector<Type>(input, middle + member * Type::lanes, group * Type::lanes, tail, use_vector);
    for (size_t at = begin + member; at < middle; at += group) use_element(at, Type::widen(input[at]));
    for (size_t at = tail + member; at < end; at += group) use_element(at, Type::widen(input[at]));
  }

  // Calls use(value) on each element.
  template <class Use>
  __device__ __forceinline__ void for_each(Use use) const {
    walk(
        [&](size_t, const float* values) {
#pragma unroll
          for (int i = 0; i < Type::lanes; ++i) use(values[i]);
        },
        [&](size_t, float value) { use(value); });
  }

  // Stores change(column, value) at each element's place in `output`.
  template <class Change>
  __device__ __forceinline__ void map(typename Type::Element* output, Change change) const {
    walk(
        [&](size_t at, float* values) {
#pragma unroll
          for (int i = 0; i < Type::lanes; ++i) values[i] = change(at - begin + i, values[i]);
          store<Type>(output + at, values);
        },
        [&](size_t at, float value) { output[at] = Type::narrow(change(at - begin, value)); });
  }
};

// The row of this thread's group. A group past the last row gets an empty share, and still meets the barriers.
template <class Type>
__device__ __forceinline__ Share<Type> share_of_row(const typename Type::Element* input, size_t rows, size_t columns,
                                                    int group_log2) {
  const size_t row = ((size_t)blockIdx.x * kThreads + threadIdx.x) >> group_log2;
  const int group = 1 << group_log2;
  return {input, row * columns, (row < rows ? row + 1 : row) * columns, (int)threadIdx.x & (group - 1), group};
}

}  // namespace harness
