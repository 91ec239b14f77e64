// The conversions of SIMT, whose names give their rounding.
#include <math.h>

#include "../include/calls/simt.h"

namespace npubench_cpu::ascend {
namespace {

uint64_t to_integer(Type type, long double whole) {
  const bool is_signed = has(set_of(Type::int8, Type::int16, Type::int32, Type::int64), type);
  const uint64_t most = ~0ull >> (64 - bits_of(type) + is_signed);
  const int64_t least = is_signed ? ~most : 0;
  if (isnan(whole)) return 0;
  return whole >= most ? most : whole <= least ? least : whole < 0 ? int64_t(whole) : uint64_t(whole);
}

float to_float(Type type, long double value, Rounding rounding, bool saturates) {
  const int digits = type == Type::float32 ? 24 : type == Type::float16 ? 11 : 8;
  const int most_exponent = type == Type::float16 ? 15 : 127;
  const float largest = ldexp(2 - ldexp(1, 1 - digits), most_exponent);
  if (isnan(value)) return saturates ? 0 : NAN;
  if (isinf(value) || value == 0) return saturates && value != 0 ? copysignf(largest, value) : float(value);
  const int exponent = ilogbl(value) > 1 - most_exponent ? ilogbl(value) : 1 - most_exponent;
  const long double rounded = ldexpl(to_whole(ldexpl(value, digits - 1 - exponent), rounding), exponent + 1 - digits);
  if (fabsl(rounded) <= largest) return rounded;
  const bool rounds_inward = rounding == Rounding::toward_zero || rounding == Rounding::to_odd ||
                             rounding == (value > 0 ? Rounding::down : Rounding::up);
  return copysignf(saturates || rounds_inward ? largest : INFINITY, value);
}

}  // namespace

long double to_whole(long double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::nearest_even: return rintl(value);
    case Rounding::down: return floorl(value);
    case Rounding::up: return ceill(value);
    case Rounding::toward_zero: return truncl(value);
    case Rounding::to_odd: return fmodl(floorl(value), 2) != 0 ? floorl(value) : ceill(value);
    default: return roundl(value);
  }
}

uint64_t round_to(Type type, long double value, Rounding rounding, bool saturates) {
  saturates = saturates && present_core && !control->bit(60);
  if (type == Type::float32) return bits_as<uint32_t>(to_float(type, value, rounding, saturates));
  if (type == Type::float16) return HalfFormat::narrow(to_float(type, value, rounding, saturates));
  if (type == Type::bfloat16) return BFloatFormat::narrow(to_float(type, value, rounding, saturates));
  return to_integer(type, to_whole(value, rounding));
}

}  // namespace npubench_cpu::ascend
