// What the 16-bit and 8-bit floats have in common: rounding any number once, and clamping to an integer.
#pragma once

#include "rounding.h"
#include "traits.h"

namespace npubench_cpu {

template <class T>
using IfNumber = When<kIsNumber<T>>;
template <class T, bool kIsWide>
using IfInteger = When<kIsInteger<T>, When<(sizeof(T) > 2) == kIsWide>>;

// A float that every narrower format rounds as it would round the number itself.
inline float roundable(float value) { return value; }

template <class Number>
inline float roundable(Number value) {
  return to_odd_float(to_odd_double(value));
}

template <class Format>
inline typename Format::Bits rounded(float value, Rounding rounding) {
  const auto nearest = Format::narrow(value);
  return nearest + step_from_nearest(Format::widen(nearest), value, rounding);
}

// Too large a value, and an infinity too, becomes the largest finite one.
template <class Format>
inline typename Format::Bits saturated(float value) {
  const float largest = Format::widen(Format::kLargest);
  return Format::narrow(value > largest ? largest : value < -largest ? -largest : value);
}

}  // namespace npubench_cpu
