// How much scratch memory a tiling should set aside for a high-level vector call.
//
// CANN does not publish these sizes, and the engine's calls need none. So they are our own, and the result has a note:
// a float for each element at most, and one register at least.
#pragma once

#include <cstdio>

#include "graph_types.h"
#include "tiling/platform/platform_ascendc.h"

namespace npubench_folder {

inline void note_own_sizes(const char* function) {
  std::fprintf(stderr, "\nNOTE: %s gave sizes of our own, so with CANN the tiling may choose other tiles\n", function);
}

inline void scratch_sizes(const char* function, const ge::Shape& shape, uint32_t& most, uint32_t& least) {
  note_own_sizes(function);
  least = 256;
  most = (shape.GetShapeSize() * sizeof(float) + 31) / 32 * 32;
  if (most < least) most = least;
}

inline void scratch_factor(const char* function, uint32_t& live_buffers, uint32_t& extra_bytes) {
  note_own_sizes(function);
  live_buffers = 1;
  extra_bytes = 0;
}

}  // namespace npubench_folder

namespace AscendC {

enum class ReducePattern { AR, RA, R };

#define NPUBENCH_ELEMENTWISE(name)                                                                                \
  inline void Get##name##MaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) { \
    npubench_folder::scratch_sizes(__func__, shape, most, least);                                                 \
  }                                                                                                               \
  inline void Get##name##TmpBufferFactorSize(uint32_t, uint32_t& live_buffers, uint32_t& extra_bytes) {           \
    npubench_folder::scratch_factor(__func__, live_buffers, extra_bytes);                                         \
  }
NPUBENCH_ELEMENTWISE(Acos)
NPUBENCH_ELEMENTWISE(Acosh)
NPUBENCH_ELEMENTWISE(Asin)
NPUBENCH_ELEMENTWISE(Asinh)
NPUBENCH_ELEMENTWISE(Atan)
NPUBENCH_ELEMENTWISE(Atanh)
NPUBENCH_ELEMENTWISE(Cos)
NPUBENCH_ELEMENTWISE(Cosh)
NPUBENCH_ELEMENTWISE(Erf)
NPUBENCH_ELEMENTWISE(Erfc)
NPUBENCH_ELEMENTWISE(Log)
NPUBENCH_ELEMENTWISE(Sign)
NPUBENCH_ELEMENTWISE(Sin)
NPUBENCH_ELEMENTWISE(Sinh)
NPUBENCH_ELEMENTWISE(Tan)
NPUBENCH_ELEMENTWISE(Tanh)
#undef NPUBENCH_ELEMENTWISE

#define NPUBENCH_REDUCTION(name)                                                                        \
  inline void Get##name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType, ReducePattern, bool, bool, \
                                       uint32_t& most, uint32_t& least) {                               \
    npubench_folder::scratch_sizes(__func__, shape, most, least);                                       \
  }
NPUBENCH_REDUCTION(ReduceMax)
NPUBENCH_REDUCTION(ReduceMean)
NPUBENCH_REDUCTION(ReduceMin)
NPUBENCH_REDUCTION(ReduceSum)
#undef NPUBENCH_REDUCTION

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& source,
                                      const ge::Shape&, uint32_t, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, source, most, least);
}

}  // namespace AscendC
