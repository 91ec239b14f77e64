// The elementwise kernel: 16-byte loads, all issued before the first use, and a scalar tail.
#pragma once

#include "numbers.h"

// A C++ compiler ignores CUDA's pragma, and would keep a thread's vectors in memory.
#ifndef NPUBENCH_CPU
#define NPUBENCH_UNROLL _Pragma("unroll")
#else
#define NPUBENCH_UNROLL _Pragma("GCC unroll 8")
#endif

namespace harness {

// Two vectors an input keep 64 KiB or more in flight on a full multiprocessor.
// CUB aims at 32 KiB on an H100 and 48 KiB on an H200.
constexpr int kVectorsPerThread = 2;

template <class Op, class Type, class Element = typename Type::Element>
__device__ __forceinline__ void apply_to_element(const Element* x, const Element* y, Element* output, size_t at) {
  output[at] = Type::narrow(Op::apply(Type::widen(x[at]), Op::arity == 2 ? Type::widen(y[at]) : 0.0f));
}

// Room for four blocks allows 64 registers a thread. Left to itself, ptxas spills to save a few.
template <class Op, class Type, class Element = typename Type::Element>
__global__ void __launch_bounds__(kThreads, 4)
    elementwise(const Element* x, const Element* y, Element* output, size_t count) {
  const size_t whole = count / Type::lanes * Type::lanes;
  const size_t first = ((size_t)blockIdx.x * kVectorsPerThread * kThreads + threadIdx.x) * Type::lanes;
  uint4 xs[kVectorsPerThread] = {}, ys[kVectorsPerThread] = {};
  NPUBENCH_UNROLL
  for (int v = 0; v < kVectorsPerThread; ++v) {
    const size_t at = first + v * kThreads * Type::lanes;
    if (at < whole) {
      xs[v] = load(x + at);
      if (Op::arity == 2) ys[v] = load(y + at);
    }
  }
  NPUBENCH_UNROLL
  for (int v = 0; v < kVectorsPerThread; ++v) {
    const size_t at = first + v * kThreads * Type::lanes;
    if (at < whole) {
      float left[Type::lanes], right[Type::lanes];
      unpack<Type>(xs[v], left);
      unpack<Type>(ys[v], right);
#pragma unroll  // g++ is left to vectorise this one
      for (int lane = 0; lane < Type::lanes; ++lane) left[lane] = Op::apply(left[lane], right[lane]);
      store<Type>(output + at, left);
    }
  }
  if (blockIdx.x + 1 == gridDim.x && whole + threadIdx.x < count)
    apply_to_element<Op, Type>(x, y, output, whole + threadIdx.x);
}

inline bool same_shape(const Tensor& one, const Tensor& other) {
  return one.rank() == other.rank() && !memcmp(one.shape_, other.shape_, one.rank() * sizeof(int64_t));
}

template <class Op, class Type>
struct Elementwise {
  static void run(const Call& call, Stream stream) {
    using Element = typename Type::Element;
    const Tensor &x = call.input(0), &y = call.input(Op::arity - 1), &output = call.output(0);
    if (!same_shape(x, y) || x.size() != output.size()) skip_for_torch(call, "broadcasting");
    const unsigned blocks = (unsigned)divide_up(x.size(), kVectorsPerThread * kThreads * Type::lanes);
    if (blocks)
      elementwise<Op, Type>
          <<<blocks, kThreads, 0, stream>>>(x.data<Element>(), y.data<Element>(), output.data<Element>(), x.size());
  }
};

// The `launch` of a macro's operator.
template <template <class...> class Launcher, class Op>
void launch_floats(const Call& call, Stream stream) {
  if (call.input_count() != Op::arity || call.output_count() != 1)
    fail("the macro in the .cu file takes %d input(s) and 1 output, but the entry has %d and %d: write a `launch`",
         Op::arity, call.input_count(), call.output_count());
  with_float_type(call, [&](auto type) { Launcher<Op, decltype(type)>::run(call, stream); });
}

}  // namespace harness
