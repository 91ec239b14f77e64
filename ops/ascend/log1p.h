// ln(1 + x), for which Ascend C has no call.
#pragma once

#include "tiles.h"

namespace tiles {

// The sum 1 + x loses the low bits of a small x, so they are added back. It changes x and `spare`.
__aicore__ inline void Log1p(const Floats& out, const Floats& x, const Floats& spare, int32_t count) {
  using namespace AscendC;
  NPUBENCH_STEPS(Adds(out, x, 1.0f, count), Ln(out, out, count),
                 // Nothing that matters is lost outside this range.
                 Mins(x, x, 1.0f, count), Maxs(x, x, -0.5f, count),
                 // (x - ((x + 1) - 1)) / (x + 1)
                 Adds(spare, x, 1.0f, count), Adds(spare, spare, -1.0f, count), Sub(x, x, spare, count),
                 Adds(spare, spare, 1.0f, count), Div(x, x, spare, count), Add(out, out, x, count))
}

}  // namespace tiles
