// The modes that the calls on tensors and those on registers share.
#pragma once

#include "language.h"

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  CAST_EVEN = CAST_RINT,
  CAST_ZERO = CAST_TRUNC,
  UNKNOWN = 0xff
};

// In the order of the engine's Comparison.
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class RsqrtAlgo {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class DivAlgo {
  INTRINSIC,
  DIFF_COMPENSATION,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

constexpr Rounding rounding_of(AscendC::RoundMode mode) {
  switch (mode) {
    case AscendC::RoundMode::CAST_FLOOR: return Rounding::down;
    case AscendC::RoundMode::CAST_CEIL: return Rounding::up;
    case AscendC::RoundMode::CAST_ROUND: return Rounding::nearest_away;
    case AscendC::RoundMode::CAST_TRUNC: return Rounding::toward_zero;
    case AscendC::RoundMode::CAST_ODD: return Rounding::to_odd;
    case AscendC::RoundMode::CAST_HYBRID: return Rounding::hybrid;
    default: return Rounding::nearest_even;
  }
}

template <class Algo>
constexpr bool keeps_subnormals(Algo algo) {
  if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo> || std::is_same_v<Algo, AscendC::RsqrtAlgo>)
    return algo != Algo::INTRINSIC && algo != Algo::PRECISION_1ULP_FTZ_TRUE;
  else if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) return algo >= Algo::PRECISION_0ULP_FTZ_FALSE;
  else return algo == Algo::PRECISION_1ULP_FTZ_FALSE;
}

}  // namespace npubench_cpu::ascend
