// The intrinsics that take a word as four bytes or two halves, such as __vsubss4. Quantised kernels use them.
#pragma once

#include "bits.h"

namespace npubench_cpu {

template <class Part, class Combine>
inline unsigned each_part(unsigned a, unsigned b, Combine combine) {
  constexpr unsigned kBits = 8 * sizeof(Part), kMask = (1u << kBits) - 1;
  unsigned result = 0;
  for (unsigned shift = 0; shift < 32; shift += kBits)
    result |= (combine(Part(a >> shift), Part(b >> shift)) & kMask) << shift;
  return result;
}

}  // namespace npubench_cpu

// Templates, so that a kernel pays only for those that it uses.
#define NPUBENCH_PACKED_AS(name, Type, result)                                                \
  template <class Part = Type>                                                                \
  inline unsigned name(unsigned a, unsigned b) {                                              \
    return npubench_cpu::each_part<Part>(a, b, [](Part x, Part y) -> int { return result; }); \
  }
#define NPUBENCH_PACKED(name, sign, result) \
  NPUBENCH_PACKED_AS(__v##name##4, sign char, result) NPUBENCH_PACKED_AS(__v##name##2, sign short, result)
#define NPUBENCH_PACKED_BOTH(name, result) \
  NPUBENCH_PACKED(name##s, signed, result) NPUBENCH_PACKED(name##u, unsigned, result)
NPUBENCH_PACKED(add, unsigned, x + y)
NPUBENCH_PACKED(sub, unsigned, x - y)
NPUBENCH_PACKED(addss, signed, npubench_cpu::clamped_to<Part>(x + y))
NPUBENCH_PACKED(subss, signed, npubench_cpu::clamped_to<Part>(x - y))
NPUBENCH_PACKED(addus, unsigned, npubench_cpu::clamped_to<Part>(x + y))
NPUBENCH_PACKED(subus, unsigned, npubench_cpu::clamped_to<Part>(x - y))
NPUBENCH_PACKED(cmpeq, unsigned, -(x == y))
NPUBENCH_PACKED(cmpne, unsigned, -(x != y))
NPUBENCH_PACKED_BOTH(cmplt, -(x < y))
NPUBENCH_PACKED_BOTH(cmple, -(x <= y))
NPUBENCH_PACKED_BOTH(cmpgt, -(x > y))
NPUBENCH_PACKED_BOTH(cmpge, -(x >= y))
NPUBENCH_PACKED_BOTH(max, x > y ? x : y)
NPUBENCH_PACKED_BOTH(min, x < y ? x : y)
NPUBENCH_PACKED_BOTH(absdiff, x > y ? x - y : y - x)
#undef NPUBENCH_PACKED_BOTH
#undef NPUBENCH_PACKED
#undef NPUBENCH_PACKED_AS
