#include "cuda/groups.h"

using namespace harness;

// A group of threads reads its row twice, the second time from the cache.
template <class Type, class Element = typename Type::Element>
__global__ void __launch_bounds__(kThreads, 4) rms_norm(const Element* x, const Element* gamma, Element* y, float* rstd,
                                                        size_t rows, size_t columns, float epsilon, int group_log2) {
  __shared__ float sums[kThreads / 32];
  const Share<Type> share = share_of_row<Type>(x, rows, columns, group_log2);
  float squares = 0;
  share.for_each([&](float value) { squares += value * value; });
  const float scale = 1 / sqrtf(combine_group<Add>(squares, share.group, sums) / columns + epsilon);
  share.map(y, [&](size_t column, float value) { return value * scale * Type::widen(__ldg(gamma + column)); });
  if (share.member == 0 && share.begin < share.end) rstd[share.begin / columns] = scale;
}

void launch(const Call& call, Stream stream) {
  const Tensor &x = call["x"], &gamma = call["gamma"];
  if (!x.size()) skip_for_torch(call, "empty tensor");
  const size_t columns = gamma.size(), rows = x.size() / columns;
  with_float_type(call, [&](auto type) {
    using Type = decltype(type);
    using Element = typename Type::Element;
    const int group_log2 = group_log2_for(rows, columns / Type::lanes);
    rms_norm<Type><<<(unsigned)divide_up(rows, kThreads >> group_log2), kThreads, 0, stream>>>(
        x.data<Element>(), gamma.data<Element>(), call["y"].data<Element>(), call["rstd"].data<float>(), rows, columns,
        call.attribute<float>("epsilon"), group_log2);
  });
}
