// The float32 operations and conversions that name their rounding, such as __fadd_rz and __int2float_ru.
#pragma once

#include "bits.h"
#include "traits.h"

namespace npubench_cpu {

enum class Rounding { nearest, zero, up, down };

// What to add to the bits of the nearest value, in any format.
inline int step_from_nearest(double nearest, double exact, Rounding rounding) {
  const bool is_up = rounding == Rounding::up || (rounding == Rounding::zero && exact < 0);
  if (rounding == Rounding::nearest || !(is_up ? nearest < exact : nearest > exact)) return 0;
  return is_up == (exact > 0) ? 1 : -1;
}

inline float rounded_float(double exact, Rounding rounding) {
  return bits_as<float>(bits_as<uint32_t>(float(exact)) + step_from_nearest(float(exact), exact, rounding));
}

// In the next two, an inexact result gets an odd last bit. Rounding it again then gives what one rounding would.
template <class Number>
inline double to_odd_double(Number value) {
  if constexpr (kIsInteger<Number> && sizeof(Number) == 8) {
    if (fabs(double(value)) >= 0x1p53) return (value & ~Number(0x7ff)) | (value & 0x7ff ? 0x800 : 0);
  }
  return value;
}

inline double sum_to_odd(double x, double y) {
  const double sum = x + y, part_of_y = sum - x, error = (x - (sum - part_of_y)) + (y - part_of_y);
  const uint64_t bits = bits_as<uint64_t>(sum);
  if (!(error < 0 || error > 0) || bits & 1) return sum;
  return bits_as<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

// Rounded down, x - x is -0.
inline float rounded_sum(double x, double y, Rounding rounding) {
  if (rounding == Rounding::down) return -rounded_float(sum_to_odd(-x, -y), Rounding::up);
  return rounded_float(sum_to_odd(x, y), rounding);
}

}  // namespace npubench_cpu

#define NPUBENCH_TO_FLOAT(name, From, rounding) \
  inline float name(From x) { return npubench_cpu::rounded_float(npubench_cpu::to_odd_double(x), rounding); }
#define NPUBENCH_ROUNDED(suffix, rounding)                                                                       \
  inline float __fadd##suffix(float x, float y) { return npubench_cpu::rounded_sum(x, y, rounding); }            \
  inline float __fsub##suffix(float x, float y) { return npubench_cpu::rounded_sum(x, -y, rounding); }           \
  inline float __fmul##suffix(float x, float y) { return npubench_cpu::rounded_float(double(x) * y, rounding); } \
  inline float __fdiv##suffix(float x, float y) { return npubench_cpu::rounded_float(double(x) / y, rounding); } \
  inline float __frcp##suffix(float x) { return __fdiv##suffix(1, x); }                                          \
  inline float __fsqrt##suffix(float x) { return npubench_cpu::rounded_float(sqrt(double(x)), rounding); }       \
  inline float __fmaf##suffix(float x, float y, float z) {                                                       \
    return npubench_cpu::rounded_sum(double(x) * y, z, rounding);                                                \
  }                                                                                                              \
  inline float __fmaf_ieee##suffix(float x, float y, float z) { return __fmaf##suffix(x, y, z); }                \
  NPUBENCH_TO_FLOAT(__double2float##suffix, double, rounding)                                                    \
  NPUBENCH_TO_FLOAT(__int2float##suffix, int, rounding)                                                          \
  NPUBENCH_TO_FLOAT(__uint2float##suffix, unsigned, rounding)                                                    \
  NPUBENCH_TO_FLOAT(__ll2float##suffix, long long, rounding)                                                     \
  NPUBENCH_TO_FLOAT(__ull2float##suffix, unsigned long long, rounding)
NPUBENCH_ROUNDED(_rn, npubench_cpu::Rounding::nearest)
NPUBENCH_ROUNDED(_rz, npubench_cpu::Rounding::zero)
NPUBENCH_ROUNDED(_ru, npubench_cpu::Rounding::up)
NPUBENCH_ROUNDED(_rd, npubench_cpu::Rounding::down)
#undef NPUBENCH_ROUNDED
#undef NPUBENCH_TO_FLOAT
