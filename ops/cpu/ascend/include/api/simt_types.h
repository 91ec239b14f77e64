// SIMT's short vectors, its functions on 16-bit floats, and its conversions.
#pragma once

#include "../../../core/intrinsics.h"
#include "../calls/simt.h"
#include "language.h"

// clang-format off
#define NPUBENCH_VECTORS(name, T)                                           \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                        \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                  \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
NPUBENCH_VECTORS(char, signed char) NPUBENCH_VECTORS(uchar, unsigned char)
NPUBENCH_VECTORS(short, short) NPUBENCH_VECTORS(ushort, unsigned short)
NPUBENCH_VECTORS(int, int) NPUBENCH_VECTORS(uint, unsigned)
NPUBENCH_VECTORS(long, long) NPUBENCH_VECTORS(ulong, unsigned long)
NPUBENCH_VECTORS(longlong, long long) NPUBENCH_VECTORS(ulonglong, unsigned long long)
NPUBENCH_VECTORS(float, float)
#undef NPUBENCH_VECTORS
    // clang-format on

    namespace npubench_cpu::ascend {

  template <class T>
  struct alignas(4) FloatPair {
    T x, y;
  };

  template <class To, class From>
  To rounded(From value, Rounding rounding, bool saturates = false) {
    using Exact = std::conditional_t<std::is_class_v<From>, float, From>;
    const uint64_t bits = round_to(type_of<To>, Exact(value), rounding, saturates);
    if constexpr (std::is_integral_v<To>) return To(bits);
    else return bits_as<To>(std::conditional_t<sizeof(To) == 2, uint16_t, uint32_t>(bits));
  }

// The functions below are templates, so they cost nothing until a kernel calls them. Their arguments lead here.
#define NPUBENCH_TEMPLATE template <class Format, class One = Narrow<Format>, class Two = FloatPair<One>>
#define NPUBENCH_ONE Narrow<Format>
#define NPUBENCH_TWO FloatPair<Narrow<Format>>

#define NPUBENCH_UNARY(name, pair_name, result)      \
  NPUBENCH_TEMPLATE One name(NPUBENCH_ONE operand) { \
    const float x = operand;                         \
    return result;                                   \
  }                                                  \
  NPUBENCH_TEMPLATE Two pair_name(NPUBENCH_TWO a) { return {name(a.x), name(a.y)}; }
  NPUBENCH_UNARY(hceil, h2ceil, ceilf(x))
  NPUBENCH_UNARY(hfloor, h2floor, floorf(x))
  NPUBENCH_UNARY(htrunc, h2trunc, truncf(x))
  NPUBENCH_UNARY(hrint, h2rint, rintf(x))
  NPUBENCH_UNARY(hexp, h2exp, expf(x))
  NPUBENCH_UNARY(hexp2, h2exp2, exp2f(x))
  NPUBENCH_UNARY(hexp10, h2exp10, exp10f(x))
  NPUBENCH_UNARY(hlog, h2log, logf(x))
  NPUBENCH_UNARY(hlog2, h2log2, log2f(x))
  NPUBENCH_UNARY(hlog10, h2log10, log10f(x))
  NPUBENCH_UNARY(hsin, h2sin, sinf(x))
  NPUBENCH_UNARY(hcos, h2cos, cosf(x))
  NPUBENCH_UNARY(htanh, h2tanh, tanhf(x))
  NPUBENCH_UNARY(hsqrt, h2sqrt, sqrtf(x))
  NPUBENCH_UNARY(hrsqrt, h2rsqrt, rsqrtf(x))
  NPUBENCH_UNARY(hrcp, h2rcp, 1 / x)
  NPUBENCH_UNARY(__habs, __habsx2, fabsf(x))
  NPUBENCH_UNARY(__hneg, __hnegx2, -x)
#undef NPUBENCH_UNARY

#define NPUBENCH_BINARY(name, pair_name, Result, result)                 \
  NPUBENCH_TEMPLATE Result name(NPUBENCH_ONE left, NPUBENCH_ONE right) { \
    const float x = left, y = right;                                     \
    return result;                                                       \
  }                                                                      \
  NPUBENCH_TEMPLATE Two pair_name(NPUBENCH_TWO a, NPUBENCH_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define NPUBENCH_ARITHMETIC(name, sign)                                                               \
  NPUBENCH_BINARY(__h##name, __h##name##x2, One, x sign y)                                            \
  NPUBENCH_TEMPLATE Two operator sign(NPUBENCH_TWO a, NPUBENCH_TWO b) { return __h##name##x2(a, b); } \
  NPUBENCH_TEMPLATE Two& operator sign## = (NPUBENCH_TWO & a, NPUBENCH_TWO b) { return a = a sign b; }
  NPUBENCH_ARITHMETIC(add, +)
  NPUBENCH_ARITHMETIC(sub, -)
  NPUBENCH_ARITHMETIC(mul, *)
  NPUBENCH_ARITHMETIC(div, /)
#undef NPUBENCH_ARITHMETIC
  NPUBENCH_BINARY(__hmax, __hmaxx2, One, fmaxf(x, y))
  NPUBENCH_BINARY(__hmin, __hminx2, One, fminf(x, y))
  NPUBENCH_BINARY(__hmax_nan, __hmaxx2_nan, One, x != x || y != y ? NAN : fmaxf(x, y))
  NPUBENCH_BINARY(__hmin_nan, __hminx2_nan, One, x != x || y != y ? NAN : fminf(x, y))

#define NPUBENCH_COMPARISON(name, result)                                         \
  NPUBENCH_BINARY(__h##name, __h##name##x2, bool, result)                         \
  NPUBENCH_TEMPLATE bool __hb##name##x2(NPUBENCH_TWO a, NPUBENCH_TWO b) {         \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                            \
  }                                                                               \
  NPUBENCH_TEMPLATE unsigned __h##name##x2_mask(NPUBENCH_TWO a, NPUBENCH_TWO b) { \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;     \
  }
// With a `u`, a comparison is also true for NaN.
#define NPUBENCH_COMPARISONS(name, result) \
  NPUBENCH_COMPARISON(name, result)        \
  NPUBENCH_COMPARISON(name##u, x != x || y != y || result)
  NPUBENCH_COMPARISONS(eq, x == y)
  NPUBENCH_COMPARISONS(ne, x < y || x > y)
  NPUBENCH_COMPARISONS(lt, x < y)
  NPUBENCH_COMPARISONS(le, x <= y)
  NPUBENCH_COMPARISONS(gt, x > y)
  NPUBENCH_COMPARISONS(ge, x >= y)
#undef NPUBENCH_COMPARISONS
#undef NPUBENCH_COMPARISON
#undef NPUBENCH_BINARY

  // clang-format off
NPUBENCH_TEMPLATE bool __hisnan(NPUBENCH_ONE x) { return __builtin_isnan(float(x)); }
NPUBENCH_TEMPLATE bool __hisinf(NPUBENCH_ONE x) { return __builtin_isinf(float(x)); }
NPUBENCH_TEMPLATE One __hfma(NPUBENCH_ONE x, NPUBENCH_ONE y, NPUBENCH_ONE z) { return double(float(x)) * float(y) + float(z); }
NPUBENCH_TEMPLATE One __hfma_relu(NPUBENCH_ONE x, NPUBENCH_ONE y, NPUBENCH_ONE z) { return __hmax_nan(__hfma(x, y, z), One(0)); }
NPUBENCH_TEMPLATE Two __hfmax2(NPUBENCH_TWO a, NPUBENCH_TWO b, NPUBENCH_TWO c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
NPUBENCH_TEMPLATE Two __hfmax2_relu(NPUBENCH_TWO a, NPUBENCH_TWO b, NPUBENCH_TWO c) { return __hmaxx2_nan(__hfmax2(a, b, c), Two{0, 0}); }
NPUBENCH_TEMPLATE Two __isnanx2(NPUBENCH_TWO a) { return {__hisnan(a.x), __hisnan(a.y)}; }
NPUBENCH_TEMPLATE Two __lowhigh2highlow(NPUBENCH_TWO a) { return {a.y, a.x}; }
NPUBENCH_TEMPLATE float __low2float(NPUBENCH_TWO a) { return a.x; }
NPUBENCH_TEMPLATE float __high2float(NPUBENCH_TWO a) { return a.y; }
// clang-format on
#undef NPUBENCH_TWO
#undef NPUBENCH_ONE
#undef NPUBENCH_TEMPLATE

}  // namespace npubench_cpu::ascend

using half2 = npubench_cpu::ascend::FloatPair<half>;
using bfloat16x2_t = npubench_cpu::ascend::FloatPair<bfloat16_t>;

// A conversion's name ends in its rounding. Those to 16 bits also have a form that saturates.
#define NPUBENCH_ROUNDINGS(DEFINE, ...)   \
  DEFINE(_rn, nearest_even, __VA_ARGS__)  \
  DEFINE(_rna, nearest_away, __VA_ARGS__) \
  DEFINE(_rd, down, __VA_ARGS__)          \
  DEFINE(_ru, up, __VA_ARGS__)            \
  DEFINE(_rz, toward_zero, __VA_ARGS__)
#define NPUBENCH_CONVERSION(suffix, rounding, name, From, To, ...)                             \
  template <class T = To>                                                                      \
  T name##suffix(From x) {                                                                     \
    return AscendC::engine::rounded<T>(x, AscendC::engine::Rounding::rounding, ##__VA_ARGS__); \
  }
#define NPUBENCH_SATURATING(suffix, rounding, name, From, To) \
  NPUBENCH_CONVERSION(suffix, rounding, name, From, To)       \
  NPUBENCH_CONVERSION(suffix##_sat, rounding, name, From, To, true)
#define NPUBENCH_OF_PAIRS(suffix, rounding, name, of_one, Two)     \
  template <class T = Two>                                         \
  T name##suffix(float2 a) {                                       \
    return {of_one##suffix(a.x), of_one##suffix(a.y)};             \
  }                                                                \
  template <class T = Two>                                         \
  T name##suffix##_sat(float2 a) {                                 \
    return {of_one##suffix##_sat(a.x), of_one##suffix##_sat(a.y)}; \
  }
#define NPUBENCH_TO_WHOLE(suffix, rounding, name, T) \
  inline T name##suffix(T x) { return AscendC::engine::to_whole(float(x), AscendC::engine::Rounding::rounding); }

#define NPUBENCH_WITH_INTEGER(name, T, FORM, integer, Integer)              \
  NPUBENCH_ROUNDINGS(NPUBENCH_CONVERSION, __##name##2##integer, T, Integer) \
  NPUBENCH_ROUNDINGS(FORM, __##integer##2##name, Integer, T)
#define NPUBENCH_OF_FLOAT_TYPE(name, T, FORM)                 \
  NPUBENCH_ROUNDINGS(NPUBENCH_TO_WHOLE, __##name##2##name, T) \
  NPUBENCH_WITH_INTEGER(name, T, FORM, int, int32_t)          \
  NPUBENCH_WITH_INTEGER(name, T, FORM, uint, uint32_t)        \
  NPUBENCH_WITH_INTEGER(name, T, FORM, ll, long long)         \
  NPUBENCH_WITH_INTEGER(name, T, FORM, ull, unsigned long long)
NPUBENCH_OF_FLOAT_TYPE(float, float, NPUBENCH_CONVERSION)
NPUBENCH_OF_FLOAT_TYPE(half, half, NPUBENCH_SATURATING)
NPUBENCH_OF_FLOAT_TYPE(bfloat16, bfloat16_t, NPUBENCH_CONVERSION)
NPUBENCH_ROUNDINGS(NPUBENCH_SATURATING, __float2half, float, half)
NPUBENCH_ROUNDINGS(NPUBENCH_SATURATING, __float2bfloat16, float, bfloat16_t)
NPUBENCH_ROUNDINGS(NPUBENCH_SATURATING, __bfloat162half, bfloat16_t, half)
NPUBENCH_ROUNDINGS(NPUBENCH_CONVERSION, __half2bfloat16, half, bfloat16_t)
NPUBENCH_ROUNDINGS(NPUBENCH_OF_PAIRS, __float22half2, __float2half, half2)
NPUBENCH_ROUNDINGS(NPUBENCH_OF_PAIRS, __float22bfloat162, __float2bfloat16, bfloat16x2_t)
NPUBENCH_SATURATING(_ro, to_odd, __float2half, float, half)
NPUBENCH_OF_PAIRS(_ro, to_odd, __float22half2, __float2half, half2)
#undef NPUBENCH_OF_FLOAT_TYPE
#undef NPUBENCH_WITH_INTEGER
#undef NPUBENCH_TO_WHOLE
#undef NPUBENCH_OF_PAIRS
#undef NPUBENCH_SATURATING
#undef NPUBENCH_CONVERSION
#undef NPUBENCH_ROUNDINGS

#define NPUBENCH_PARTS(one, two, One, Two)                                                 \
  inline float __##one##2float(One x) { return x; }                                        \
  inline One __float2##one(float x) { return x; }                                          \
  inline One __ushort_as_##one(uint16_t bits) { return npubench_cpu::bits_as<One>(bits); } \
  inline Two make_##two(One low, One high) { return {low, high}; }                         \
  inline Two __halves2##two(One low, One high) { return {low, high}; }                     \
  inline Two __floats2##two##_rn(float low, float high) { return {low, high}; }            \
  inline float2 __##two##2float2(Two pair) { return {pair.x, pair.y}; }                    \
  inline One __low2##one(Two pair) { return pair.x; }                                      \
  inline One __high2##one(Two pair) { return pair.y; }                                     \
  inline Two __low2##two(Two pair) { return {pair.x, pair.x}; }                            \
  inline Two __high2##two(Two pair) { return {pair.y, pair.y}; }                           \
  inline Two __lows2##two(Two first, Two second) { return {first.x, second.x}; }           \
  inline Two __highs2##two(Two first, Two second) { return {first.y, second.y}; }
NPUBENCH_PARTS(half, half2, half, half2)
NPUBENCH_PARTS(bfloat16, bfloat162, bfloat16_t, bfloat16x2_t)
#undef NPUBENCH_PARTS

inline bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
inline bfloat16x2_t __float2bfloat162_rn(float x) { return {x, x}; }
