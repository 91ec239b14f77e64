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
NPUBENCH_ELEMENTWISE(Ceil)
NPUBENCH_ELEMENTWISE(Clamp)
NPUBENCH_ELEMENTWISE(Cos)
NPUBENCH_ELEMENTWISE(Cosh)
NPUBENCH_ELEMENTWISE(Digamma)
NPUBENCH_ELEMENTWISE(Erf)
NPUBENCH_ELEMENTWISE(Erfc)
NPUBENCH_ELEMENTWISE(Exp)
NPUBENCH_ELEMENTWISE(Floor)
NPUBENCH_ELEMENTWISE(Fmod)
NPUBENCH_ELEMENTWISE(Frac)
NPUBENCH_ELEMENTWISE(GeGLU)
NPUBENCH_ELEMENTWISE(Hypot)
NPUBENCH_ELEMENTWISE(Lgamma)
NPUBENCH_ELEMENTWISE(Log)
NPUBENCH_ELEMENTWISE(Log10)
NPUBENCH_ELEMENTWISE(Log2)
NPUBENCH_ELEMENTWISE(ReGlu)
NPUBENCH_ELEMENTWISE(Sigmoid)
NPUBENCH_ELEMENTWISE(Sign)
NPUBENCH_ELEMENTWISE(Sin)
NPUBENCH_ELEMENTWISE(Sinh)
NPUBENCH_ELEMENTWISE(Tan)
NPUBENCH_ELEMENTWISE(Tanh)
NPUBENCH_ELEMENTWISE(Trunc)
NPUBENCH_ELEMENTWISE(Xor)
#undef NPUBENCH_ELEMENTWISE

#define NPUBENCH_WITH_PLATFORM(name)                                                                               \
  inline void Get##name##MaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t, \
                                       bool, uint32_t& most, uint32_t& least) {                                    \
    npubench_folder::scratch_sizes(__func__, shape, most, least);                                                  \
  }
NPUBENCH_WITH_PLATFORM(Fma)
NPUBENCH_WITH_PLATFORM(IsInf)
NPUBENCH_WITH_PLATFORM(IsNan)
NPUBENCH_WITH_PLATFORM(Rint)
NPUBENCH_WITH_PLATFORM(Round)
NPUBENCH_WITH_PLATFORM(SinCos)
NPUBENCH_WITH_PLATFORM(Where)
#undef NPUBENCH_WITH_PLATFORM

#define NPUBENCH_REDUCTION(name)                                                                        \
  inline void Get##name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType, ReducePattern, bool, bool, \
                                       uint32_t& most, uint32_t& least) {                               \
    npubench_folder::scratch_sizes(__func__, shape, most, least);                                       \
  }
NPUBENCH_REDUCTION(ReduceAll)
NPUBENCH_REDUCTION(ReduceAny)
NPUBENCH_REDUCTION(ReduceMax)
NPUBENCH_REDUCTION(ReduceMean)
NPUBENCH_REDUCTION(ReduceMin)
NPUBENCH_REDUCTION(ReduceProd)
NPUBENCH_REDUCTION(ReduceSum)
#undef NPUBENCH_REDUCTION

inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, shape, most, least);
}

inline uint32_t GetGeluMinTmpSize(const ge::Shape& shape, uint32_t) {
  uint32_t most, least;
  npubench_folder::scratch_sizes(__func__, shape, most, least);
  return least;
}

inline void GetSiluTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, shape, most, least);
}

inline void GetSwishTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, shape, most, least);
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least, bool) {
  npubench_folder::scratch_sizes(__func__, shape, most, least);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, shape, most, least);
}

inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool, uint32_t, bool,
                                  uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, base.GetShapeSize() > exponent.GetShapeSize() ? base : exponent, most,
                                 least);
}

inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, ge::Shape(std::vector<int64_t>{count}), most, least);
}

inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t, uint32_t, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, ge::Shape(std::vector<int64_t>{count}), most, least);
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& source,
                                      const ge::Shape&, uint32_t, bool, uint32_t& most, uint32_t& least) {
  npubench_folder::scratch_sizes(__func__, source, most, least);
}

}  // namespace AscendC
