// Casts between all element types, in each mode of rounding and saturation.
#include <math.h>

#include "../include/calls/cores.h"
#include "../include/calls/reports.h"
#include "lanes.h"

namespace npubench_cpu::ascend {
namespace {

// Whether a magnitude that lies `rest` of the way from one step to the next rounds to the next.
inline bool rounds_away(Rounding rounding, double rest, bool is_odd, bool is_negative) {
  switch (rounding) {
    case Rounding::nearest_even: return (rest > 0.5) | ((rest == 0.5) & is_odd);
    case Rounding::down: return (rest > 0) & is_negative;
    case Rounding::up: return (rest > 0) & !is_negative;
    case Rounding::toward_zero: return false;
    case Rounding::to_odd: return (rest > 0) & !is_odd;
    default: return rest >= 0.5;
  }
}

inline double round_to_whole(double value, Rounding rounding) {
  const double magnitude = fabs(value);
  if (!(magnitude < 0x1p52)) return value;
  const int64_t whole = int64_t(magnitude);
  return copysign(double(whole + rounds_away(rounding, magnitude - whole, whole & 1, value < 0)), value);
}

inline int exponent_of(double value) { return int(bits_as<uint64_t>(value) >> 52 & 0x7ff) - 1023; }
inline double power_of_two(int exponent) { return bits_as<double>(uint64_t(exponent + 1023) << 52); }

struct Precision {
  int fraction_bits, least_exponent;  // of a normal number
  double largest;
};

Precision precision_of(Type type) {
  switch (type) {
    case Type::fp4_e2m1: return {1, 0, 6};
    case Type::fp4_e1m2: return {2, 0, 1.75};
    case Type::fp8_e4m3: return {3, -6, 448};
    case Type::fp8_e5m2: return {2, -14, 57344};
    case Type::hifloat8: return {3, -22, 32768};
    case Type::float16: return {10, -14, 65504};
    case Type::bfloat16: return {7, -126, 0x1.fep127};
    case Type::float32: return {23, -126, __FLT_MAX__};
    default: return {52, -1022, __DBL_MAX__};
  }
}

double round_to(const Precision& precision, double value, Rounding rounding) {
  if (!isfinite(value)) return value;
  const int exponent = exponent_of(value) > precision.least_exponent ? exponent_of(value) : precision.least_exponent;
  const int step = exponent - precision.fraction_bits;
  const double rounded = round_to_whole(value * power_of_two(-step), rounding) * power_of_two(step);
  if (fabs(rounded) <= precision.largest) return rounded;
  return copysign(rounds_away(rounding, 0.75, true, value < 0) ? INFINITY : precision.largest, value);
}

// Rounded to the float's precision at once, since a double cannot hold each int64_t.
double integer_as_float(Type type, int64_t lane, int fraction_bits, Rounding rounding) {
  const bool is_negative = is_signed(type) && lane < 0;
  const uint64_t magnitude = is_negative ? -uint64_t(lane) : lane;
  const int dropped = 63 - __builtin_clzll(magnitude | 1) - fraction_bits;
  if (dropped <= 0) return double(lane);
  const uint64_t kept = magnitude >> dropped;
  const double rest = double(magnitude - (kept << dropped)) * power_of_two(-dropped);
  const double rounded = double(kept + rounds_away(rounding, rest, kept & 1, is_negative)) * power_of_two(dropped);
  return is_negative ? -rounded : rounded;
}

// hifloat8_t has fewer bits of fraction the further its exponent is from 0. A prefix tells how many bits the exponent
// has: a sign, and the bits of its magnitude after the leading 1.
namespace hifloat {

constexpr uint8_t kNaN = 0x80, kInfinity = 0x6f;
constexpr uint8_t kPrefixes[] = {0x08, 0x10, 0x20, 0x40, 0x60};  // by the exponent's width

int width_of(int exponent) { return exponent ? 32 - __builtin_clz(abs(exponent)) : 0; }
int fraction_bits(int width) { return width < 3 ? 3 : width < 5 ? 5 - width : 0; }

double decode(uint8_t bits) {
  if (bits == kNaN) return NAN;
  const double sign = bits & 0x80 ? -1 : 1;
  const int code = bits & 0x7f;
  if (code == kInfinity) return sign * INFINITY;
  if (code < kPrefixes[0]) return code ? sign * power_of_two(code - 23) : 0;
  int width = 4;
  while (code < kPrefixes[width]) --width;
  const int digits = fraction_bits(width), field = (code - kPrefixes[width]) >> digits, lead = 1 << width >> 1;
  const int exponent = field & lead ? -field : field + lead;
  return sign * power_of_two(exponent - digits) * ((1 << digits) + (code & ((1 << digits) - 1)));
}

// Hybrid rounding compares the first dropped bits with a threshold that the source's own last bits give.
double round(double value, Type from_type, Rounding rounding) {
  if (!isfinite(value)) return value;
  const int exponent = exponent_of(value);
  if (exponent < -23) return 0;
  const int step = exponent == -23 ? -22 : exponent - fraction_bits(width_of(exponent));
  const double steps = fabs(value) * power_of_two(-step), rest = steps - floor(steps);
  bool is_away = rest >= 0.5;
  if (rounding == Rounding::hybrid && abs(exponent) > 3) {
    if (from_type == Type::float32) is_away = int(rest * 0x4000) >= (bits_as<int32_t>(float(value)) & 0x3fff);
    else is_away = int(rest * 4) >= (HalfFormat::narrow(value) & 1) * 2 + 1;
  }
  const double rounded = (floor(steps) + is_away) * power_of_two(step);
  return copysign(rounded > precision_of(Type::hifloat8).largest ? INFINITY : rounded, value);
}

uint8_t encode(double exact) {
  if (isnan(exact)) return kNaN;
  if (exact == 0) return 0;
  const int sign = exact < 0 ? 0x80 : 0, exponent = exponent_of(exact);
  if (isinf(exact)) return sign | kInfinity;
  if (exponent < -15) return sign | (exponent + 23);
  const int width = width_of(exponent), digits = fraction_bits(width);
  const int field = exponent < 0 ? -exponent : exponent - (1 << width >> 1);
  const int fraction = int(fabs(exact) * power_of_two(digits - exponent)) - (1 << digits);
  return sign | (kPrefixes[width] + (field << digits) + fraction);
}

}  // namespace hifloat

constexpr float kE2M1Values[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};

double decode(Type type, int64_t bits) {
  switch (type) {
    case Type::fp4_e2m1: return (bits & 8 ? -1 : 1) * kE2M1Values[bits & 7];
    case Type::fp4_e1m2: return (bits & 8 ? -0.25 : 0.25) * (bits & 7);
    case Type::fp8_e4m3: return E4M3Format::widen(bits);
    case Type::fp8_e5m2: return E5M2Format::widen(bits);
    case Type::fp8_e8m0: return bits == 0xff ? NAN : power_of_two(bits - 127);
    case Type::hifloat8: return hifloat::decode(bits);
    default: return bits_as<double>(bits);
  }
}

int64_t encode(Type type, double exact) {
  const int fp4_sign = signbit(exact) ? 8 : 0;
  switch (type) {
    case Type::fp4_e2m1: {
      int code = 0;
      while (kE2M1Values[code] < fabs(exact)) ++code;
      return fp4_sign | code;
    }
    case Type::fp4_e1m2: return fp4_sign | int(fabs(exact) * 4);
    case Type::fp8_e4m3: return E4M3Format::narrow(exact);
    case Type::fp8_e5m2: return E5M2Format::narrow(exact);
    case Type::hifloat8: return hifloat::encode(exact);
    case Type::float16: return HalfFormat::narrow(exact);
    case Type::bfloat16: return BFloatFormat::narrow(exact);
    case Type::float32: return bits_as<uint32_t>(float(exact));
    default: return bits_as<int64_t>(exact);
  }
}

void load_doubles(Type type, const void* from, size_t first, size_t count, double* chunk) {
  if (is_common_float(type)) {
    float spare[kChunk];
    const float* floats = float_chunk(type, {from}, first, count, spare);
    NPUBENCH_EACH_LANE(i) chunk[i] = floats[i];
    return;
  }
  int64_t bits[kChunk];
  const Type storage = bits_of(type) == 4 ? Type::int4 : bits_of(type) == 8 ? Type::uint8 : Type::int64;
  load_integers(storage, {from}, first, count, bits);
  for (size_t i = 0; i < count; ++i) chunk[i] = decode(type, bits[i]);
}

// One cast's arguments, and what it does to a lane.
struct Conversion {
  Type to_type, from_type;
  Rounding rounding;
  Saturation saturation;
  Precision precision = precision_of(to_type);
  bool clamps_integers = control->bit(60) ? !control->bit(59) : saturation != Saturation::off;
  int64_t least = is_integer(to_type) ? least_of(to_type) : 0;
  uint64_t most = is_integer(to_type) ? most_of(to_type) : 0;

  int64_t integer_to_integer(int64_t lane) const {
    if (!clamps_integers && bits_of(to_type) <= bits_of(from_type)) return lane;
    if (lane < 0 && is_signed(from_type)) return lane < least ? least : lane;
    return uint64_t(lane) > most ? most : lane;
  }

  int64_t integer_to_float(int64_t lane) const {
    const double value = integer_as_float(from_type, lane, precision.fraction_bits, rounding);
    return encode(to_type, fabs(value) > precision.largest ? copysign(precision.largest, value) : value);
  }

  int64_t float_to_integer(double value) const {
    if (isnan(value)) return 0;
    const double whole = round_to_whole(value, rounding);
    if (clamps_integers || isinf(whole)) {
      if (whole <= double(least)) return least;
      if (whole >= double(most)) return most;
    }
    if (fabs(whole) < 0x1p63) return int64_t(whole);
    const uint64_t low_bits = uint64_t(fmod(fabs(whole), 0x1p64));
    return whole < 0 ? -low_bits : low_bits;
  }

  int64_t float_to_float(double value) const {
    if (to_type == Type::fp8_e8m0) return isinf(value) ? 0xfe : bits_as<uint32_t>(float(value)) >> 23 & 0xff;
    if (to_type == from_type) value = round_to_whole(value, rounding);
    else if (to_type == Type::hifloat8) value = hifloat::round(value, from_type, rounding);
    else if (to_type != Type::float64) value = round_to(precision, value, rounding);
    if (isfinite(value) || bits_of(to_type) >= 32) return encode(to_type, value);
    if (bits_of(to_type) == 4 || saturates_floats(to_type, saturation)) {
      const bool keeps_nan = (to_type == Type::fp8_e4m3 || to_type == Type::fp8_e5m2) && control->bit(50);
      if (isinf(value)) value = copysign(precision.largest, value);
      else if (!keeps_nan) value = 0;
    }
    return encode(to_type, value);
  }
};

}  // namespace

void convert(Type to_type, Type from_type, size_t total, void* to, const void* from, Rounding rounding,
             Saturation saturation) {
  if (is_common_float(to_type) && is_common_float(from_type) && to_type != from_type &&
      (rounding == Rounding::nearest_even || to_type == Type::float32)) {
    for_each_chunk(total, [&](size_t first, size_t count) {
      float spare[kChunk];
      store_floats(to_type, to, first, count, float_chunk(from_type, {from}, first, count, spare));
    });
    if (to_type != Type::float32) saturate_floats(to_type, total, to, saturation);
    return;
  }
  if (to_type == Type::complex32 && from_type == Type::complex64)
    return convert(Type::float16, Type::float32, 2 * total, to, from, rounding, saturation);
  if (to_type == Type::complex64 && from_type == Type::complex32)
    return convert(Type::float32, Type::float16, 2 * total, to, from, rounding, saturation);
  if (to_type > Type::float64 || from_type > Type::float64)
    lacks(format("a cast from %s to %s", name_of(from_type), name_of(to_type)).text);

  const Conversion conversion{to_type, from_type, rounding, saturation};
  for_each_chunk(total, [&](size_t first, size_t count) {
    int64_t lanes[kChunk];
    double values[kChunk];
    if (is_integer(from_type)) load_integers(from_type, {from}, first, count, lanes);
    else load_doubles(from_type, from, first, count, values);
    for (size_t i = 0; i < count; ++i) {
      if (is_integer(from_type))
        lanes[i] =
            is_integer(to_type) ? conversion.integer_to_integer(lanes[i]) : conversion.integer_to_float(lanes[i]);
      else
        lanes[i] = is_integer(to_type) ? conversion.float_to_integer(values[i]) : conversion.float_to_float(values[i]);
    }
    store_integers(to_type, to, first, count, lanes);
  });
}

}  // namespace npubench_cpu::ascend
