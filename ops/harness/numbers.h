// The three dtypes: one element or one 16-byte vector, to float32 and back with ties to even.
#pragma once

#include "platform.h"

#define EVERYWHERE __host__ __device__ __forceinline__

namespace harness {

struct __attribute__((aligned(16), may_alias)) Vector {
  uint32_t words[4];
};

template <class To, class From>
EVERYWHERE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

struct Float32 {
  using Element = float;
  static constexpr int lanes = 4;
  static EVERYWHERE float widen(float element) { return element; }
  static EVERYWHERE float narrow(float value) { return value; }
  static EVERYWHERE void unpack(uint32_t word, float* values) { *values = same_bits<float>(word); }
  static EVERYWHERE uint32_t pack(const float* values) { return same_bits<uint32_t>(*values); }
};

struct Float16 {
  using Element = uint16_t;
  static constexpr int lanes = 8;

  static EVERYWHERE float widen(uint16_t element) {
#ifdef __CUDA_ARCH__
    return __half2float(__ushort_as_half(element));
#else
    uint32_t shifted = (element & 0x7fffu) << 13;
    float magnitude = shifted >= 0x0f800000u ? same_bits<float>(shifted | 0x7f800000u)
                                             : same_bits<float>(shifted) * 5.192296858534828e33f;
    return same_bits<float>(same_bits<uint32_t>(magnitude) | (element & 0x8000u) << 16);
#endif
  }

  static EVERYWHERE uint16_t narrow(float value) {
#ifdef __CUDA_ARCH__
    return __half_as_ushort(__float2half_rn(value));
#else
    uint32_t sign = same_bits<uint32_t>(value) >> 16 & 0x8000u;
    float magnitude = fabsf(value);
    if (value != value) return 0x7fff;
    if (magnitude >= 65520.0f) return sign | 0x7c00u;
    // Adding 0.5 leaves the subnormal's count of 2^-24 in the low bits, rounded by the hardware.
    if (magnitude < 6.103515625e-5f) return sign | (same_bits<uint32_t>(magnitude + 0.5f) & 0x7ffu);
    uint32_t bits = same_bits<uint32_t>(magnitude) - (112u << 23);
    return sign | (bits + 0xfffu + (bits >> 13 & 1)) >> 13;
#endif
  }

  static EVERYWHERE void unpack(uint32_t word, float* values) {
    values[0] = widen(word & 0xffffu);
    values[1] = widen(word >> 16);
  }

  static EVERYWHERE uint32_t pack(const float* values) {
#ifdef __CUDA_ARCH__
    return same_bits<uint32_t>(__floats2half2_rn(values[0], values[1]));
#else
    return narrow(values[0]) | (uint32_t)narrow(values[1]) << 16;
#endif
  }
};

struct BFloat16 {
  using Element = uint16_t;
  static constexpr int lanes = 8;

  static EVERYWHERE float widen(uint16_t element) {
    return same_bits<float>((uint32_t)element << 16);
  }

  static EVERYWHERE uint16_t narrow(float value) {
    uint32_t bits = same_bits<uint32_t>(value);
    return value != value ? 0x7fff : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
  }

  static EVERYWHERE void unpack(uint32_t word, float* values) {
    values[0] = same_bits<float>(word << 16);
    values[1] = same_bits<float>(word & 0xffff0000u);
  }

  static EVERYWHERE uint32_t pack(const float* values) {
#ifdef __CUDA_ARCH__
    return same_bits<uint32_t>(__floats2bfloat162_rn(values[0], values[1]));
#else
    return narrow(values[0]) | (uint32_t)narrow(values[1]) << 16;
#endif
  }
};

EVERYWHERE Vector load(const void* address) {
#ifdef __CUDA_ARCH__
  uint4 words = __ldg((const uint4*)address);
  return {{words.x, words.y, words.z, words.w}};
#else
  return *(const Vector*)address;
#endif
}

template <class Type>
EVERYWHERE void unpack(const Vector& vector, float* values) {
  UNROLL
  for (int i = 0; i < 4; ++i) Type::unpack(vector.words[i], values + i * Type::lanes / 4);
}

template <class Type>
EVERYWHERE void store(void* address, const float* values) {
  constexpr int step = Type::lanes / 4;
  Vector vector = {{Type::pack(values), Type::pack(values + step), Type::pack(values + 2 * step),
                    Type::pack(values + 3 * step)}};
#ifdef __CUDA_ARCH__
  *(uint4*)address = make_uint4(vector.words[0], vector.words[1], vector.words[2], vector.words[3]);
#else
  *(Vector*)address = vector;
#endif
}

}  // namespace harness
