// SIMT's math on floats and integers, beyond what the C library and the core have.
#pragma once

#include <float.h>

#include "modes.h"
#include "simt_types.h"

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
#define ASCRT_MAX_NORMAL_F FLT_MAX
#define ASCRT_ZERO_F 0.0f
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ONE_F 1.0f
#define ASCRT_PI_F float(M_PI)
#define ASCRT_PIO2_F float(M_PI_2)
#define ASCRT_PIO4_F float(M_PI_4)
#define ASCRT_SQRT_TWO_F float(M_SQRT2)
#define ASCRT_SQRT_HALF_F float(M_SQRT1_2)
#define ASCRT_L2E_F float(M_LOG2E)
#define ASCRT_LN2_F float(M_LN2)
#define ASCRT_LNT_F float(M_LN10)

inline float norm4df(float x, float y, float z, float w) { return hypot(hypot(double(x), y), hypot(double(z), w)); }
inline float rnorm3df(float x, float y, float z) { return 1 / hypot(hypot(double(x), y), z); }
inline float rnorm4df(float x, float y, float z, float w) {
  return 1 / hypot(hypot(double(x), y), hypot(double(z), w));
}
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }

// The C library's would store its results unseen by the checker.
inline void npubench_sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
#define sincosf npubench_sincosf

inline float __fdividef(float x, float y) { return x / y; }
inline int __rhadd(int x, int y) { return (int64_t(x) + y + 1) >> 1; }
inline int __hadd(int x, int y) { return (int64_t(x) + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t(x) + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t(x) + y) >> 1; }
inline long long __mul_i32toi64(int x, int y) { return (long long)x * y; }
inline unsigned long long ullmax(unsigned long long x, unsigned long long y) { return x > y ? x : y; }
inline unsigned long long ullmin(unsigned long long x, unsigned long long y) { return x < y ? x : y; }

// The same names serve integers of 64 bits.
#define NPUBENCH_WIDE template <class T, class = std::enable_if_t<sizeof(T) == 8 && std::is_integral_v<T>>>
// clang-format off
NPUBENCH_WIDE int __popc(T x) { return __builtin_popcountll(x); }
NPUBENCH_WIDE int __ffs(T x) { return __builtin_ffsll(x); }
NPUBENCH_WIDE int __clz(T x) { return x ? __builtin_clzll(x) : 64; }
NPUBENCH_WIDE uint64_t __brev(T x) { return uint64_t(__brev(unsigned(x))) << 32 | __brev(unsigned(x >> 32)); }
// clang-format on
#undef NPUBENCH_WIDE

namespace AscendC::Simt {

#define NPUBENCH_FUNCTION(Name, function) \
  template <class T, class... More>       \
  T Name(T x, More... more) {             \
    return function(x, more...);          \
  }
// clang-format off
NPUBENCH_FUNCTION(Sin, sinf) NPUBENCH_FUNCTION(Cos, cosf) NPUBENCH_FUNCTION(Tan, tanf)
NPUBENCH_FUNCTION(Asin, asinf) NPUBENCH_FUNCTION(Acos, acosf) NPUBENCH_FUNCTION(Atan, atanf)
NPUBENCH_FUNCTION(Sinh, sinhf) NPUBENCH_FUNCTION(Cosh, coshf) NPUBENCH_FUNCTION(Tanh, tanhf)
NPUBENCH_FUNCTION(Asinh, asinhf) NPUBENCH_FUNCTION(Acosh, acoshf) NPUBENCH_FUNCTION(Atanh, atanhf)
NPUBENCH_FUNCTION(Sinpi, sinpif) NPUBENCH_FUNCTION(Cospi, cospif) NPUBENCH_FUNCTION(Atan2, atan2f)
NPUBENCH_FUNCTION(Exp, expf) NPUBENCH_FUNCTION(Exp2, exp2f) NPUBENCH_FUNCTION(Exp10, exp10f)
NPUBENCH_FUNCTION(Log, logf) NPUBENCH_FUNCTION(Log2, log2f) NPUBENCH_FUNCTION(Log10, log10f)
NPUBENCH_FUNCTION(Expm1, expm1f) NPUBENCH_FUNCTION(Log1p, log1pf) NPUBENCH_FUNCTION(Pow, powf)
NPUBENCH_FUNCTION(Sqrt, sqrtf) NPUBENCH_FUNCTION(Rsqrt, rsqrtf) NPUBENCH_FUNCTION(Cbrt, cbrtf)
NPUBENCH_FUNCTION(Erf, erff) NPUBENCH_FUNCTION(Erfc, erfcf) NPUBENCH_FUNCTION(Normcdf, normcdff)
NPUBENCH_FUNCTION(Lgamma, lgammaf) NPUBENCH_FUNCTION(Tgamma, tgammaf) NPUBENCH_FUNCTION(Hypot, hypotf)
NPUBENCH_FUNCTION(Floor, floorf) NPUBENCH_FUNCTION(Ceil, ceilf) NPUBENCH_FUNCTION(Trunc, truncf)
NPUBENCH_FUNCTION(Round, roundf) NPUBENCH_FUNCTION(Rint, rintf) NPUBENCH_FUNCTION(Fma, fmaf)
NPUBENCH_FUNCTION(Mod, fmodf) NPUBENCH_FUNCTION(Remainder, remainderf) NPUBENCH_FUNCTION(CopySign, copysignf)
NPUBENCH_FUNCTION(Max, engine::larger) NPUBENCH_FUNCTION(Min, engine::smaller) NPUBENCH_FUNCTION(Brev, __brev)
// clang-format on
#undef NPUBENCH_FUNCTION

                                                                                template <class T>
                                                                                T Abs(T x) {
  return x < T(0) ? T(-x) : T(x + T(0));
}
template <class T>
bool IsNan(T x) {
  return __builtin_isnan(float(x));
}
template <class T>
bool IsInf(T x) {
  return __builtin_isinf(float(x));
}
template <class T>
bool IsFinite(T x) {
  return __builtin_isfinite(float(x));
}
template <class T>
int32_t Popc(T x) {
  return __popc(x);
}
template <class T>
int32_t Clz(T x) {
  return __clz(x);
}
template <class T>
int32_t Ffs(T x) {
  return __ffs(x);
}
template <class T>
T MulHi(T x, T y) {
  return std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>(x) * y >> 8 * sizeof(T);
}

// Division by a constant, whose magic number and shift the host has worked out.
template <class T>
T UintDiv(T dividend, T magic, T shift) {
  return T(MulHi(dividend, magic) + dividend) >> shift;
}

enum class SatMode { NO_SAT, SAT };

template <class To, class From, RoundMode kMode, SatMode kSaturation = SatMode::NO_SAT>
To Cast(From x) {
  using engine::Rounding;
  constexpr Rounding kRoundings[] = {Rounding::nearest_even, Rounding::nearest_even, Rounding::down,  Rounding::up,
                                     Rounding::nearest_away, Rounding::toward_zero,  Rounding::to_odd};
  return engine::rounded<To>(x, kRoundings[int(kMode)], kSaturation == SatMode::SAT);
}

}  // namespace AscendC::Simt

namespace AscendC {

// The two numbers that UintDiv needs, by Granlund and Montgomery's "Division by invariant integers".
template <class T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
  for (shift = 0; __uint128_t(1) << shift < divisor;) ++shift;
  magic = (((__uint128_t(1) << shift) - divisor) << 8 * sizeof(T)) / divisor + 1;
}

}  // namespace AscendC
