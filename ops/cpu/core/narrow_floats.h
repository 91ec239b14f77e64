// The bits of floats that are narrower than float32.
#pragma once

#include <stdint.h>

#if defined(__has_builtin)
#if __has_builtin(__builtin_bit_cast)
#define NPUBENCH_HAS_BIT_CAST
#endif
#endif

namespace npubench_cpu {

template <class To, class From>
constexpr To bits_as(From value) {
#ifdef NPUBENCH_HAS_BIT_CAST
  return __builtin_bit_cast(To, value);
#else
  To result{};
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
#endif
}

// An inexact result gets an odd last bit, so that rounding it again gives what one rounding would.
constexpr float to_odd_float(double value) {
  const float nearest = static_cast<float>(value);
  const uint32_t bits = bits_as<uint32_t>(nearest);
  if (nearest == value || value != value || bits & 1) return nearest;
  return bits_as<float>(__builtin_fabs(value) > __builtin_fabsf(nearest) ? bits + 1 : bits - 1);
}

// Each format widens exactly, and narrows to the nearest, ties to even. Too large a value becomes an infinity, or NaN
// in a format that has none.
template <class Storage, int kExponentBits, int kFractionBits, bool kHasInfinity>
struct FloatFormat {
  using Bits = Storage;
  static constexpr int kDropped = 23 - kFractionBits;
  static constexpr uint32_t kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr uint32_t kSign = 1 << (kExponentBits + kFractionBits);
  static constexpr uint32_t kNaN = kSign - 1;
  static constexpr uint32_t kOverflow = kHasInfinity ? kSign - (1 << kFractionBits) : kNaN;
  static constexpr uint32_t kLargest = kOverflow - 1;

  static constexpr float widen(Bits bits) {
    const uint32_t magnitude = bits & kNaN, sign = uint32_t(bits & kSign) << (31 - kExponentBits - kFractionBits);
    if (kExponentBits == 8) return bits_as<float>(sign | magnitude << kDropped);
    const uint32_t normal = (magnitude << kDropped) + ((127 - kBias) << 23);
    const uint32_t subnormal =
        bits_as<uint32_t>(bits_as<float>(kSubnormalAnchor + magnitude) - bits_as<float>(kSubnormalAnchor));
    const uint32_t finite = magnitude >> kFractionBits ? normal : subnormal;
    return bits_as<float>(sign | (magnitude >= kOverflow ? 0x7f800000u | magnitude << kDropped : finite));
  }

  static constexpr Bits narrow(float value) {
    const uint32_t magnitude = bits_as<uint32_t>(value) & 0x7fffffffu;
    const uint32_t sign = bits_as<uint32_t>(value) >> 31 ? kSign : 0;
    const uint32_t rebased = magnitude - ((127 - kBias) << 23);
    uint32_t bits = (rebased + (1u << (kDropped - 1)) - 1 + (rebased >> kDropped & 1)) >> kDropped;
    if (kExponentBits < 8 && magnitude < (128 - kBias) << 23)
      bits = bits_as<uint32_t>(bits_as<float>(magnitude) + bits_as<float>(kSubnormalAnchor)) - kSubnormalAnchor;
    if (magnitude > 0x7f800000u) return kNaN;
    return sign | (bits > kOverflow ? kOverflow : bits);
  }

 private:
  // The float32 whose last bit is worth the least subnormal. Adding to it counts subnormals, rounded by the processor.
  static constexpr uint32_t kSubnormalAnchor = (128 - kBias + kDropped) << 23;
};

using HalfFormat = FloatFormat<uint16_t, 5, 10, true>;
using BFloatFormat = FloatFormat<uint16_t, 8, 7, true>;
using E4M3Format = FloatFormat<uint8_t, 4, 3, false>;
using E5M2Format = FloatFormat<uint8_t, 5, 2, true>;

}  // namespace npubench_cpu
