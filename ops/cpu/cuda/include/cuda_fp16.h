// __half and __half2.
#pragma once

#include "device/narrow_floats.h"

namespace npubench_cpu {

struct Float16 {
  static float widen(uint16_t bits) {
    const uint32_t shifted = (bits & 0x7fffu) << 13;
    const float magnitude =
        shifted >= 0x0f800000u ? same_bits<float>(shifted | 0x7f800000u) : same_bits<float>(shifted) * 0x1p112f;
    return same_bits<float>(same_bits<uint32_t>(magnitude) | (bits & 0x8000u) << 16);
  }

  static uint16_t narrow(float value) {
    const uint32_t sign = same_bits<uint32_t>(value) >> 16 & 0x8000u;
    const float magnitude = fabsf(value);
    if (value != value) return 0x7fff;
    if (magnitude >= 65520.0f) return sign | 0x7c00u;
    // Adding 0.5 leaves the subnormal's count of 2^-24 in the low bits, rounded by the hardware.
    if (magnitude < 0x1p-14f) return sign | (same_bits<uint32_t>(magnitude + 0.5f) & 0x7ffu);
    const uint32_t bits = same_bits<uint32_t>(magnitude) - (112u << 23);
    return sign | (bits + 0xfffu + (bits >> 13 & 1)) >> 13;
  }
};

}  // namespace npubench_cpu

using __half = npubench_cpu::Narrow<npubench_cpu::Float16>;
using __half2 = npubench_cpu::Pair<npubench_cpu::Float16>;
using __half_raw = npubench_cpu::RawBits;
using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;

NPUBENCH_CONVERSIONS(half, half2, __half, __half2)

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
