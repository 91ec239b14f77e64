// The elementwise kernel: 16-byte loads, all issued before the first use, and a scalar tail.
#pragma once

#include "numbers.h"
#include "tensors.h"

namespace harness {

template <class Op, class Type>
struct Elementwise {
  using Element = typename Type::Element;
  static constexpr int phases = 1, shared_floats = 1;
  // Two vectors an input keep 64 KiB or more in flight on a full multiprocessor.
  // CUB aims at 32 KiB on an H100 and 48 KiB on an H200.
  static constexpr int kVectors = 2;

  const Element* x;
  const Element* y;
  Element* output;
  size_t count;

  __device__ __forceinline__ void step(int, float*, unsigned block, int thread) const {
    const size_t whole = count / Type::lanes * Type::lanes;
    const size_t first = ((size_t)block * kVectors * kThreads + thread) * Type::lanes;
    Vector xs[kVectors] = {}, ys[kVectors] = {};
    UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const size_t at = first + v * kThreads * Type::lanes;
      if (at < whole) {
        xs[v] = load(x + at);
        if (Op::arity == 2) ys[v] = load(y + at);
      }
    }
    UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const size_t at = first + v * kThreads * Type::lanes;
      if (at < whole) {
        float left[Type::lanes], right[Type::lanes];
        unpack<Type>(xs[v], left);
        unpack<Type>(ys[v], right);
        UNROLL
        for (int lane = 0; lane < Type::lanes; ++lane) left[lane] = Op::apply(left[lane], right[lane]);
        store<Type>(output + at, left);
      }
    }
    if (block + 1 == blocks(count) && whole + thread < count) apply_to_element(whole + thread);
  }

  __device__ __forceinline__ void apply_to_element(size_t at) const {
    const float right = Op::arity == 2 ? Type::widen(y[at]) : 0.0f;
    output[at] = Type::narrow(Op::apply(Type::widen(x[at]), right));
  }

  static EVERYWHERE size_t blocks(size_t count) {
    return (count - 1) / (kVectors * kThreads * Type::lanes) + 1;
  }

  static Elementwise on(const Tensors& tensors) {
    return {(const Element*)tensors.inputs[0], (const Element*)tensors.inputs[1],
            (Element*)tensors.output, tensors.rows * tensors.columns};
  }

  static void run(Tensors& tensors) { launch(on(tensors), blocks(tensors.rows * tensors.columns)); }
};

}  // namespace harness
