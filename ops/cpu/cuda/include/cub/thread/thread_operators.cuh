// The operators of reductions and scans.
#pragma once

#include "../util_type.cuh"

namespace cub {

#define NPUBENCH_OPERATOR_TYPE(name, Result, result)  \
  struct name {                                       \
    template <class X, class Y>                       \
    Result operator()(const X& x, const Y& y) const { \
      return result;                                  \
    }                                                 \
  };
NPUBENCH_OPERATOR_TYPE(Sum, auto, x + y)
NPUBENCH_OPERATOR_TYPE(Difference, auto, x - y)
NPUBENCH_OPERATOR_TYPE(Division, auto, x / y)
NPUBENCH_OPERATOR_TYPE(Max, auto, y > x ? y : x)
NPUBENCH_OPERATOR_TYPE(Min, auto, y < x ? y : x)
NPUBENCH_OPERATOR_TYPE(Equality, bool, x == y)
NPUBENCH_OPERATOR_TYPE(Inequality, bool, x != y)
// Of equal values, the smaller key wins.
NPUBENCH_OPERATOR_TYPE(ArgMax, X, y.value > x.value || (x.value == y.value && y.key < x.key) ? y : x)
NPUBENCH_OPERATOR_TYPE(ArgMin, X, y.value < x.value || (x.value == y.value && y.key < x.key) ? y : x)
#undef NPUBENCH_OPERATOR_TYPE

}  // namespace cub
