#include "cuda/numbers.h"

using namespace harness;

// A block computes a square of kTile outputs a side, and each thread one of kPart. Sums are in float32.
constexpr int kTile = 64, kPart = 4, kDepth = 16;
constexpr int kPitch = kTile + 4;  // keeps rows aligned to 16 bytes, and spreads the stores over the banks

// One factor, as `lines` lines of length k: the rows of a, or the columns of b.
template <class Type>
struct Factor {
  const typename Type::Element* data;
  size_t lines;
  bool is_along_k;  // a line's elements are neighbours in memory

  // Neighbouring threads read neighbouring elements. What lies outside the matrix is 0.
  __device__ __forceinline__ void copy_tile(float (*tile)[kPitch], size_t first_line, size_t first_depth,
                                            size_t k) const {
#pragma unroll
    for (int round = 0; round < kTile * kDepth / kThreads; ++round) {
      const int i = round * kThreads + threadIdx.x;
      const int across = is_along_k ? i / kDepth : i % kTile, down = is_along_k ? i % kDepth : i / kTile;
      const size_t line = first_line + across, depth = first_depth + down;
      tile[down][across] =
          line < lines && depth < k ? Type::widen(data[is_along_k ? line * k + depth : depth * lines + line]) : 0.0f;
    }
  }
};

template <class Type, class Element = typename Type::Element>
__global__ void __launch_bounds__(kThreads, 2)
    mat_mul(Factor<Type> a, Factor<Type> b, const Element* bias, Element* out, size_t k, unsigned tiles_across) {
  __shared__ __align__(16) float a_tile[kDepth][kPitch];
  __shared__ __align__(16) float b_tile[kDepth][kPitch];
  const size_t first_row = (size_t)(blockIdx.x / tiles_across) * kTile,
               first_column = (size_t)(blockIdx.x % tiles_across) * kTile;
  const int down = threadIdx.x / (kTile / kPart) * kPart, across = threadIdx.x % (kTile / kPart) * kPart;
  float sums[kPart][kPart] = {};
  for (size_t first_depth = 0; first_depth < k; first_depth += kDepth) {
    a.copy_tile(a_tile, first_row, first_depth, k);
    b.copy_tile(b_tile, first_column, first_depth, k);
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < kDepth; ++depth) {
      const float4 left = *(const float4*)&a_tile[depth][down], right = *(const float4*)&b_tile[depth][across];
      const float lefts[kPart] = {left.x, left.y, left.z, left.w}, rights[kPart] = {right.x, right.y, right.z, right.w};
#pragma unroll
      for (int i = 0; i < kPart; ++i)
#pragma unroll
        for (int j = 0; j < kPart; ++j) sums[i][j] += lefts[i] * rights[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < kPart * kPart; ++i) {
    const size_t row = first_row + down + i / kPart, column = first_column + across + i % kPart;
    if (row < a.lines && column < b.lines)
      out[row * b.lines + column] =
          Type::narrow(sums[i / kPart][i % kPart] + (bias ? Type::widen(bias[column]) : 0.0f));
  }
}

void launch(const Call& call, Stream stream) {
  static const int said = puts("NOTE: this kernel uses no tensor cores: --cuda torch times PyTorch's, which may");
  (void)said;
  const Tensor &a = call["a"], &b = call["b"], &out = call["out"];
  if (!out.size()) return;
  const bool a_is_transposed = call.attribute<bool>("transA"), b_is_transposed = call.attribute<bool>("transB");
  const size_t m = out.shape(0), n = out.shape(1), k = a.shape(a_is_transposed ? 0 : 1),
               tiles_across = divide_up(n, kTile);
  with_float_type(call, [&](auto type) {
    using Type = decltype(type);
    using Element = typename Type::Element;
    const Factor<Type> left = {a.data<Element>(), m, !a_is_transposed}, right = {b.data<Element>(), n, b_is_transposed};
    const Element* bias = call.has("c") ? call["c"].data<Element>() : nullptr;
    mat_mul<Type><<<(unsigned)(divide_up(m, kTile) * tiles_across), kThreads, 0, stream>>>(
        left, right, bias, out.data<Element>(), k, (unsigned)tiles_across);
  });
}
