// The math functions that CUDA has and the C library lacks.
#pragma once

#include <math.h>
#include <time.h>

#include "../../../core/intrinsics.h"

// The C library declares these names too, so ours get others.
#define __expf npubench_expf
#define __exp10f npubench_exp10f
#define __powf npubench_powf
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf npubench_sincosf
#define sincosf npubench_sincosf

// These follow the GPU's formulas, so they lose the same digits, and __powf(-2, 2) is NaN.
inline float __expf(float x) { return exp2f(x * 1.442695041f); }
inline float __exp10f(float x) { return exp2f(x * 3.321928095f); }
inline float __powf(float x, float y) { return exp2f(y * log2f(x)); }
inline float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }

inline void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
inline float rsqrt(float x) { return 1 / sqrt(double(x)); }
inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }

// Newer C libraries have these. As templates, ours give way to them.
template <class = void>
double rsqrt(double x) {
  return 1 / sqrt(x);
}

inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline double __dadd_rn(double x, double y) { return x + y; }
inline double __dsub_rn(double x, double y) { return x - y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline double __ddiv_rn(double x, double y) { return x / y; }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
inline double __drcp_rn(double x) { return 1 / x; }
inline double __dsqrt_rn(double x) { return sqrt(x); }

// As on a GPU, these drop NaN, and put -0 below +0. The C library's are calls, and may return either zero.
#define fmaxf npubench_fmaxf
#define fminf npubench_fminf
inline float fmaxf(float x, float y) {
  if (__builtin_expect(__builtin_islessgreater(x, y), 1)) return x > y ? x : y;
  return y != y || (x == y && !__builtin_signbit(x)) ? x : y;
}

inline float fminf(float x, float y) {
  if (__builtin_expect(__builtin_islessgreater(x, y), 1)) return x < y ? x : y;
  return y != y || (x == y && __builtin_signbit(x)) ? x : y;
}

namespace npubench_cpu {
inline float keeping_nan(float (*choose)(float, float), float x, float y) {
  return __builtin_isunordered(x, y) ? NAN : choose(x, y);
}
}  // namespace npubench_cpu

// A later <cmath> adds nothing, so std:: gets the renamed functions here.
namespace std {
using ::fmaxf;
using ::fminf;
}  // namespace std

inline float max(float x, float y) { return fmaxf(x, y); }
inline float min(float x, float y) { return fminf(x, y); }
inline double max(double x, double y) { return fmax(x, y); }
inline double min(double x, double y) { return fmin(x, y); }
inline double max(float x, double y) { return fmax(double(x), y); }
inline double min(float x, double y) { return fmin(double(x), y); }
inline double max(double x, float y) { return fmax(x, double(y)); }
inline double min(double x, float y) { return fmin(x, double(y)); }

// Of a signed and an unsigned number, both count as unsigned.
#define NPUBENCH_ORDER(Result, X, Y)                                                    \
  inline Result max(X x, Y y) { return (Result)x > (Result)y ? (Result)x : (Result)y; } \
  inline Result min(X x, Y y) { return (Result)x < (Result)y ? (Result)x : (Result)y; }
#define NPUBENCH_ORDERS(T)                           \
  NPUBENCH_ORDER(T, T, T)                            \
  NPUBENCH_ORDER(unsigned T, unsigned T, unsigned T) \
  NPUBENCH_ORDER(unsigned T, T, unsigned T) NPUBENCH_ORDER(unsigned T, unsigned T, T)
NPUBENCH_ORDERS(int)
NPUBENCH_ORDERS(long)
NPUBENCH_ORDERS(long long)
#undef NPUBENCH_ORDERS
#undef NPUBENCH_ORDER

inline long long clock64() { return clock(); }
