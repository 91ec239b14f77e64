// `dst = a + b` and its like, which compute every element of dst. A comparison takes every element of its sources.
#pragma once

#include "elementwise.h"
#include "selection.h"

namespace AscendC {

#define NPUBENCH_OPERATOR(sign, call)                                    \
  template <class T>                                                     \
  auto operator sign(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return engine::formula([a, b](const auto& dst) { call; });           \
  }
#define NPUBENCH_ARITHMETIC(sign, Name) NPUBENCH_OPERATOR(sign, Name(dst, a, b, dst.GetSize()))
#define NPUBENCH_COMPARISON(sign, kMode) NPUBENCH_OPERATOR(sign, Compare(dst, a, b, CMPMODE::kMode, a.GetSize()))
NPUBENCH_ARITHMETIC(+, Add)
NPUBENCH_ARITHMETIC(-, Sub)
NPUBENCH_ARITHMETIC(*, Mul)
NPUBENCH_ARITHMETIC(/, Div)
NPUBENCH_ARITHMETIC(&, And)
NPUBENCH_ARITHMETIC(|, Or)
NPUBENCH_COMPARISON(<, LT)
NPUBENCH_COMPARISON(>, GT)
NPUBENCH_COMPARISON(<=, LE)
NPUBENCH_COMPARISON(>=, GE)
NPUBENCH_COMPARISON(==, EQ)
NPUBENCH_COMPARISON(!=, NE)
#undef NPUBENCH_COMPARISON
#undef NPUBENCH_ARITHMETIC
#undef NPUBENCH_OPERATOR

}  // namespace AscendC
