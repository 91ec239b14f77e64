// Functions on one thread's values that CUDA and Ascend's SIMT both have, with one name and one meaning.
#pragma once

#include <math.h>
#include <stdint.h>

#include "narrow_floats.h"

inline int __float_as_int(float x) { return npubench_cpu::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return npubench_cpu::bits_as<unsigned>(x); }
inline float __int_as_float(int x) { return npubench_cpu::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return npubench_cpu::bits_as<float>(x); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __mulhi(int x, int y) { return (int64_t)x * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (uint64_t)x * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (__uint128_t)x * y >> 64; }
inline int __mul24(int x, int y) { return int64_t(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline unsigned __sad(int x, int y, unsigned sum) { return sum + (x > y ? unsigned(x) - y : unsigned(y) - x); }
inline unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + (x > y ? x - y : y - x); }

inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const uint64_t bytes = (uint64_t)high << 32 | low;
  unsigned chosen = 0;
  for (int i = 0; i < 4; ++i) chosen |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return chosen;
}

inline float rcbrtf(float x) { return 1 / cbrt(double(x)); }
inline float rhypotf(float x, float y) { return 1 / hypot(double(x), double(y)); }
inline float norm3df(float x, float y, float z) { return hypot(hypot(double(x), double(y)), double(z)); }
inline float fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline float normcdff(float x) { return erfc(-x * M_SQRT1_2) / 2; }

inline unsigned umax(unsigned x, unsigned y) { return x > y ? x : y; }
inline unsigned umin(unsigned x, unsigned y) { return x < y ? x : y; }
inline long long llmax(long long x, long long y) { return x > y ? x : y; }
inline long long llmin(long long x, long long y) { return x < y ? x : y; }

// Newer C libraries have these. As templates, ours give way to them.
template <class = void>
float rsqrtf(float x) {
  return 1 / sqrt(double(x));
}

template <class = void>
float cospif(float x) {
  return sin(M_PI * (0.5 - fabs(remainder(double(x), 2.0))));
}

template <class = void>
float sinpif(float x) {
  const double turn = remainder(double(x), 2.0);
  return turn == trunc(turn) ? copysignf(0, x) : sin(M_PI * turn);
}
