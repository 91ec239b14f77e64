#include "cuda/groups.h"

using namespace harness;

struct Maximum {
  static __device__ __forceinline__ float apply(float x, float y) { return max_or_nan(x, y); }
};

// Along the last axis: a group of threads reads its row three times, the later two from the cache.
template <class Type, class Element = typename Type::Element>
__global__ void __launch_bounds__(kThreads, 4)
    softmax_rows(const Element* x, Element* out, size_t rows, size_t columns, int group_log2) {
  __shared__ float maxima[kThreads / 32], sums[kThreads / 32];
  const Share<Type> share = share_of_row<Type>(x, rows, columns, group_log2);
  float largest = -INFINITY, total = 0;
  share.for_each([&](float value) { largest = max_or_nan(largest, value); });
  largest = combine_group<Maximum>(largest, share.group, maxima);
  share.for_each([&](float value) { total += expf(value - largest); });
  const float scale = 1 / combine_group<Add>(total, share.group, sums);
  share.map(out, [&](size_t, float value) { return expf(value - largest) * scale; });
}

// Along another axis: a thread takes one line, whose elements are `inner` apart.
template <class Type, class Element = typename Type::Element>
__global__ void softmax_lines(const Element* x, Element* out, size_t lines, size_t length, size_t inner) {
  const size_t line = (size_t)blockIdx.x * kThreads + threadIdx.x;
  if (line >= lines) return;
  const size_t begin = line / inner * inner * length + line % inner, end = begin + length * inner;
  float largest = -INFINITY, total = 0, lost = 0;
  for (size_t at = begin; at < end; at += inner) largest = max_or_nan(largest, Type::widen(x[at]));
  for (size_t at = begin; at < end; at += inner) {  // Kahan's sum, since one thread may add millions of terms
    const float term = expf(Type::widen(x[at]) - largest) - lost, next = total + term;
    lost = next - total - term;
    total = next;
  }
  const float scale = 1 / total;
  for (size_t at = begin; at < end; at += inner) out[at] = Type::narrow(expf(Type::widen(x[at]) - largest) * scale);
}

void launch(const Call& call, Stream stream) {
  const Tensor &x = call["x"], &out = call["out"];
  if (!x.size()) return;
  const int dim = call.attribute<int>("dim");
  const size_t length = x.shape(dim), lines = x.size() / length;
  size_t inner = 1;
  for (int axis = (dim + x.rank()) % x.rank() + 1; axis < x.rank(); ++axis) inner *= x.shape(axis);
  with_float_type(call, [&](auto type) {
    using Type = decltype(type);
    using Element = typename Type::Element;
    const int group_log2 = inner == 1 ? group_log2_for(lines, length / Type::lanes) : 0;
    const unsigned blocks = (unsigned)divide_up(lines, kThreads >> group_log2);
    if (inner == 1)
      softmax_rows<Type>
          <<<blocks, kThreads, 0, stream>>>(x.data<Element>(), out.data<Element>(), lines, length, group_log2);
    else
      softmax_lines<Type>
          <<<blocks, kThreads, 0, stream>>>(x.data<Element>(), out.data<Element>(), lines, length, inner);
  });
}
