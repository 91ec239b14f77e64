// The 16-bit floats and their pairs. Each operation computes in a wider type and rounds once, ties to even.
// The functions are friends: one definition serves both formats, and only those in use are compiled.
#pragma once

#include "../cuda_runtime.h"

namespace npubench_cpu {

struct RawBits {
  unsigned short x;
};

#define NPUBENCH_FUNCTIONS(DEFINE)                                                                      \
  DEFINE(ceil, ceilf(x)) DEFINE(floor, floorf(x)) DEFINE(trunc, truncf(x)) DEFINE(rint, rintf(x))       \
  DEFINE(exp, expf(x)) DEFINE(exp2, exp2f(x)) DEFINE(exp10, exp10f(x)) DEFINE(log, logf(x))             \
  DEFINE(log2, log2f(x)) DEFINE(log10, log10f(x)) DEFINE(sin, sinf(x)) DEFINE(cos, cosf(x))             \
  DEFINE(tanh, tanhf(x)) DEFINE(sqrt, sqrtf(x)) DEFINE(rsqrt, rsqrtf(x)) DEFINE(rcp, 1 / x)
#define NPUBENCH_OPERATIONS(DEFINE) DEFINE(add, +) DEFINE(sub, -) DEFINE(mul, *) DEFINE(div, /)
#define NPUBENCH_COMPARISONS(DEFINE) \
  DEFINE(eq, x == y) DEFINE(ne, x < y || x > y) DEFINE(lt, x < y) DEFINE(le, x <= y) DEFINE(gt, x > y) DEFINE(ge, x >= y)

template <class Format>
struct Narrow {
  unsigned short bits;

  Narrow() = default;
  Narrow(float value) : bits(Format::narrow(value)) {}
  template <class Number, class = decltype(Number() * 1.0), class = char[__is_class(Number) ? -1 : 1]>
  Narrow(Number value) : Narrow(to_odd_float(value)) {}
  Narrow(RawBits raw) : bits(raw.x) {}
  Narrow(const Narrow&) = default;
  template <class = void>
  Narrow(const volatile Narrow& other) : bits(other.bits) {}
  Narrow& operator=(const Narrow&) = default;
  template <class = void>
  void operator=(Narrow other) volatile { bits = other.bits; }
  operator float() const { return Format::widen(bits); }
  operator float() const volatile { return Format::widen(bits); }
  operator RawBits() const { return {bits}; }

#define NPUBENCH_DEFINE(name, result)     \
  friend Narrow h##name(Narrow operand) { \
    const float x = operand;              \
    return result;                        \
  }
  NPUBENCH_FUNCTIONS(NPUBENCH_DEFINE)
#undef NPUBENCH_DEFINE

#define NPUBENCH_DEFINE(name, sign)                                                                     \
  friend Narrow operator sign(Narrow x, Narrow y) { return float(x) sign float(y); }                    \
  friend Narrow& operator sign##=(Narrow& x, Narrow y) { return x = x sign y; }                         \
  friend Narrow __h##name(Narrow x, Narrow y) { return x sign y; }                                      \
  friend Narrow __h##name##_rn(Narrow x, Narrow y) { return x sign y; }                                 \
  friend Narrow __h##name##_sat(Narrow x, Narrow y) { return __saturatef(x sign y); }
  NPUBENCH_OPERATIONS(NPUBENCH_DEFINE)
#undef NPUBENCH_DEFINE

#define NPUBENCH_DEFINE(name, result)                \
  friend bool __h##name(Narrow left, Narrow right) { \
    const float x = left, y = right;                 \
    return result;                                   \
  }                                                  \
  friend bool __h##name##u(Narrow x, Narrow y) { return __hisnan(x) || __hisnan(y) || __h##name(x, y); }
  NPUBENCH_COMPARISONS(NPUBENCH_DEFINE)
#undef NPUBENCH_DEFINE

  friend bool operator==(Narrow x, Narrow y) { return __heq(x, y); }
  friend bool operator!=(Narrow x, Narrow y) { return !__heq(x, y); }
  friend bool operator<(Narrow x, Narrow y) { return __hlt(x, y); }
  friend bool operator<=(Narrow x, Narrow y) { return __hle(x, y); }
  friend bool operator>(Narrow x, Narrow y) { return __hgt(x, y); }
  friend bool operator>=(Narrow x, Narrow y) { return __hge(x, y); }
  friend Narrow operator+(Narrow x) { return x; }
  friend Narrow operator-(Narrow x) { return RawBits{uint16_t(x.bits ^ 0x8000)}; }
  friend Narrow __hneg(Narrow x) { return -x; }
  friend Narrow __habs(Narrow x) { return RawBits{uint16_t(x.bits & 0x7fff)}; }
  friend bool __hisnan(Narrow x) { return __builtin_isnan(float(x)); }
  friend int __hisinf(Narrow x) { return __builtin_isinf(float(x)) ? (x.bits >> 15 ? -1 : 1) : 0; }
  friend Narrow __hmax(Narrow x, Narrow y) { return fmaxf(x, y); }
  friend Narrow __hmin(Narrow x, Narrow y) { return fminf(x, y); }
  friend Narrow __hmax_nan(Narrow x, Narrow y) { return __hisnan(x) || __hisnan(y) ? Narrow(NAN) : __hmax(x, y); }
  friend Narrow __hmin_nan(Narrow x, Narrow y) { return __hisnan(x) || __hisnan(y) ? Narrow(NAN) : __hmin(x, y); }
  friend Narrow __hfma(Narrow x, Narrow y, Narrow z) { return double(float(x)) * float(y) + float(z); }
  friend Narrow __hfma_sat(Narrow x, Narrow y, Narrow z) { return __saturatef(__hfma(x, y, z)); }
  friend Narrow __hfma_relu(Narrow x, Narrow y, Narrow z) { return __hmax_nan(__hfma(x, y, z), 0.0f); }

  // Rounds up for a direction of 1, and down for -1.
  static Narrow rounded(float value, int direction) {
    Narrow nearest = value;
    if (direction > 0 ? float(nearest) < value : float(nearest) > value)
      nearest.bits += (direction > 0) == (value > 0) ? 1 : -1;
    return nearest;
  }
};

template <class Format>
struct alignas(4) Pair {
  using One = Narrow<Format>;
  One x, y;

  Pair() = default;
  Pair(One x, One y) : x(x), y(y) {}

#define NPUBENCH_DEFINE(name, result) \
  friend Pair h2##name(Pair a) { return {h##name(a.x), h##name(a.y)}; }
  NPUBENCH_FUNCTIONS(NPUBENCH_DEFINE)
#undef NPUBENCH_DEFINE

#define NPUBENCH_EACH(name, of_one) \
  friend Pair name(Pair a, Pair b) { return {of_one(a.x, b.x), of_one(a.y, b.y)}; }
#define NPUBENCH_DEFINE(name, sign)                                   \
  NPUBENCH_EACH(operator sign, __h##name)                             \
  NPUBENCH_EACH(__h##name##2, __h##name)                              \
  NPUBENCH_EACH(__h##name##2_rn, __h##name)                           \
  NPUBENCH_EACH(__h##name##2_sat, __h##name##_sat)                    \
  friend Pair& operator sign##=(Pair& a, Pair b) { return a = a sign b; }
  NPUBENCH_OPERATIONS(NPUBENCH_DEFINE)
#undef NPUBENCH_DEFINE

#define NPUBENCH_DEFINE(name, result)      \
  NPUBENCH_EACH(__h##name##2, __h##name) \
  friend bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
  NPUBENCH_COMPARISONS(NPUBENCH_DEFINE)
#undef NPUBENCH_DEFINE

  NPUBENCH_EACH(__h2div, __hdiv)
  NPUBENCH_EACH(__hmax2, __hmax)
  NPUBENCH_EACH(__hmin2, __hmin)
  NPUBENCH_EACH(__hmax2_nan, __hmax_nan)
  NPUBENCH_EACH(__hmin2_nan, __hmin_nan)
#undef NPUBENCH_EACH

  friend bool operator==(Pair a, Pair b) { return __hbeq2(a, b); }
  friend Pair operator-(Pair a) { return {-a.x, -a.y}; }
  friend Pair __hneg2(Pair a) { return -a; }
  friend Pair __habs2(Pair a) { return {__habs(a.x), __habs(a.y)}; }
  friend Pair __hisnan2(Pair a) { return {__hisnan(a.x), __hisnan(a.y)}; }
  friend Pair __hfma2(Pair a, Pair b, Pair c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
  friend Pair __hfma2_relu(Pair a, Pair b, Pair c) { return {__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)}; }
  friend Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; }
  friend float __low2float(Pair a) { return a.x; }
  friend float __high2float(Pair a) { return a.y; }
};

#undef NPUBENCH_FUNCTIONS
#undef NPUBENCH_OPERATIONS
#undef NPUBENCH_COMPARISONS

}  // namespace npubench_cpu

// The conversions, whose names hold the format's: `half` and `half2`, or `bfloat16` and `bfloat162`.
#define NPUBENCH_CONVERSIONS(one, two, One, Two)                                            \
  inline float __##one##2float(One x) { return x; }                                         \
  inline One __float2##one(float x) { return x; }                                           \
  inline One __float2##one##_rn(float x) { return x; }                                      \
  inline One __float2##one##_ru(float x) { return One::rounded(x, 1); }                     \
  inline One __float2##one##_rd(float x) { return One::rounded(x, -1); }                    \
  inline One __float2##one##_rz(float x) { return One::rounded(x, x > 0 ? -1 : 1); }        \
  inline One __double2##one(double x) { return x; }                                         \
  inline One __int2##one##_rn(int x) { return x; }                                          \
  inline One __uint2##one##_rn(unsigned x) { return x; }                                    \
  inline One __short2##one##_rn(short x) { return x; }                                      \
  inline One __ushort2##one##_rn(unsigned short x) { return x; }                            \
  inline One __ushort_as_##one(unsigned short x) { return npubench_cpu::RawBits{x}; }       \
  inline One __short_as_##one(short x) { return __ushort_as_##one(x); }                     \
  inline unsigned short __##one##_as_ushort(One x) { return x.bits; }                       \
  inline short __##one##_as_short(One x) { return x.bits; }                                 \
  NPUBENCH_TO_INTEGER(__##one##2int, One, int)                                              \
  NPUBENCH_TO_INTEGER(__##one##2uint, One, unsigned)                                        \
  inline Two make_##two(One x, One y) { return {x, y}; }                                    \
  inline Two __halves2##two(One x, One y) { return {x, y}; }                                \
  inline Two __##one##2##two(One x) { return {x, x}; }                                      \
  inline Two __float2##two##_rn(float x) { return {x, x}; }                                 \
  inline Two __floats2##two##_rn(float x, float y) { return {x, y}; }                       \
  inline Two __float22##two##_rn(float2 a) { return {a.x, a.y}; }                           \
  inline float2 __##two##2float2(Two a) { return {a.x, a.y}; }                              \
  inline One __low2##one(Two a) { return a.x; }                                             \
  inline One __high2##one(Two a) { return a.y; }                                            \
  inline Two __low2##two(Two a) { return {a.x, a.x}; }                                      \
  inline Two __high2##two(Two a) { return {a.y, a.y}; }                                     \
  inline Two __lows2##two(Two a, Two b) { return {a.x, b.x}; }                              \
  inline Two __highs2##two(Two a, Two b) { return {a.y, b.y}; }
