// Integer intrinsics, and the conversions between floats, integers and their bits.
#pragma once

#include <math.h>
#include <stdint.h>

#include "../../../core/intrinsics.h"

namespace npubench_cpu {

// A GPU clamps where C++ is undefined.
template <class Integer>
inline Integer clamped_to(double whole) {
  constexpr bool is_signed = Integer(-1) < 0;
  constexpr Integer most = ~0ull >> (64 - 8 * sizeof(Integer) + is_signed), least = is_signed ? -most - 1 : 0;
  if (whole != whole) return sizeof(Integer) == 8 ? Integer(1ull << 63) : 0;
  return whole >= double(most) ? most : whole <= double(least) ? least : Integer(whole);
}

}  // namespace npubench_cpu

inline long long __double_as_longlong(double x) { return npubench_cpu::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return npubench_cpu::bits_as<double>(x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double((uint64_t)high << 32 | (uint32_t)low); }

#define NPUBENCH_TO_INTEGER(name, From, To)                                                        \
  inline To name##_rn(From x) { return npubench_cpu::clamped_to<To>(__builtin_rint(double(x))); }  \
  inline To name##_rz(From x) { return npubench_cpu::clamped_to<To>(__builtin_trunc(double(x))); } \
  inline To name##_ru(From x) { return npubench_cpu::clamped_to<To>(__builtin_ceil(double(x))); }  \
  inline To name##_rd(From x) { return npubench_cpu::clamped_to<To>(__builtin_floor(double(x))); }
NPUBENCH_TO_INTEGER(__float2int, float, int)
NPUBENCH_TO_INTEGER(__float2uint, float, unsigned)
NPUBENCH_TO_INTEGER(__float2ll, float, long long)
NPUBENCH_TO_INTEGER(__float2ull, float, unsigned long long)
NPUBENCH_TO_INTEGER(__double2int, double, int)
NPUBENCH_TO_INTEGER(__double2uint, double, unsigned)
NPUBENCH_TO_INTEGER(__double2ll, double, long long)
NPUBENCH_TO_INTEGER(__double2ull, double, unsigned long long)

// The C library's do not clamp, so ours get other names.
#define lrintf npubench_llrintf
#define llrintf npubench_llrintf
#define lroundf npubench_llroundf
#define llroundf npubench_llroundf
inline long llrintf(float x) { return __float2ll_rn(x); }
inline long llroundf(float x) { return __float2ll_rz(roundf(x)); }
namespace std {
using ::llrintf;
using ::llroundf;
}  // namespace std

inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }
inline double __ll2double_rn(long long x) { return x; }
inline double __ull2double_rn(unsigned long long x) { return x; }

inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return ((uint64_t)high << 32 | low) << by % 32 >> 32;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return ((uint64_t)high << 32 | low) >> by % 32;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return by < 32 ? __funnelshift_l(low, high, by) : low;
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return by < 32 ? __funnelshift_r(low, high, by) : high;
}

inline int __hadd(int x, int y) { return (int64_t(x) + y) >> 1; }
inline int __rhadd(int x, int y) { return (int64_t(x) + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t(x) + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t(x) + y + 1) >> 1; }

inline unsigned long long __brevll(unsigned long long x) { return (uint64_t)__brev(x) << 32 | __brev(x >> 32); }

inline int __dp4a(int x, int y, int sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += int8_t(x >> shift) * int8_t(y >> shift);
  return sum;
}

inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += uint8_t(x >> shift) * uint8_t(y >> shift);
  return sum;
}
