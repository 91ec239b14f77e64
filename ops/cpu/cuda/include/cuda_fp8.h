// The two 8-bit floats, alone and in twos and fours. They only convert, and a value that is too large saturates.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t limit, __nv_fp8_interpretation_t kind) {
  using namespace npubench_cpu;
  if (limit == __NV_SATFINITE) return kind == __NV_E4M3 ? saturated<E4M3Format>(x) : saturated<E5M2Format>(x);
  return kind == __NV_E4M3 ? E4M3Format::narrow(x) : E5M2Format::narrow(x);
}

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t kind) {
  return __half(kind == __NV_E4M3 ? npubench_cpu::E4M3Format::widen(x) : npubench_cpu::E5M2Format::widen(x));
}

inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t kind) {
  return {__nv_cvt_fp8_to_halfraw(x, kind).x, __nv_cvt_fp8_to_halfraw(x >> 8, kind).x};
}

// A scale that is only an exponent. 0 is 2^-127, a subnormal.
inline __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return {uint16_t(x == 255 ? 0x7fff : x ? x << 7 : 0x40)};
}

#define NPUBENCH_FROM(name, From, value)                                               \
  inline __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(From x, __nv_saturation_t limit,  \
                                                     __nv_fp8_interpretation_t kind) { \
    return __nv_cvt_float_to_fp8(value, limit, kind);                                  \
  }
NPUBENCH_FROM(double, double, npubench_cpu::roundable(x))
NPUBENCH_FROM(halfraw, __half_raw, __half(x))
NPUBENCH_FROM(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat16(x))
#undef NPUBENCH_FROM

#define NPUBENCH_FROM_PAIR(name, From)                                                                       \
  inline __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(From a, __nv_saturation_t limit,                   \
                                                          __nv_fp8_interpretation_t kind) {                  \
    return __nv_cvt_##name##_to_fp8({a.x}, limit, kind) | __nv_cvt_##name##_to_fp8({a.y}, limit, kind) << 8; \
  }
NPUBENCH_FROM_PAIR(float, float2)
NPUBENCH_FROM_PAIR(double, double2)
NPUBENCH_FROM_PAIR(halfraw, __half2_raw)
NPUBENCH_FROM_PAIR(bfloat16raw, __nv_bfloat162_raw)
#undef NPUBENCH_FROM_PAIR

#define NPUBENCH_FP8_TYPES(One, Two, Four, kind)                                                                     \
  struct One {                                                                                                       \
    One() = default;                                                                                                 \
    template <class Number, npubench_cpu::IfNumber<Number> = 0>                                                      \
    explicit One(Number x) : __x(__nv_cvt_float_to_fp8(npubench_cpu::roundable(x), __NV_SATFINITE, kind)) {}         \
    explicit One(float x) : __x(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, kind)) {}                                   \
    explicit One(__half x) : One(float(x)) {}                                                                        \
    explicit One(__nv_bfloat16 x) : One(float(x)) {}                                                                 \
    explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, kind); }                                  \
    explicit operator __nv_bfloat16() const { return float(*this); }                                                 \
    template <class Number, npubench_cpu::IfNumber<Number> = 0>                                                      \
    explicit operator Number() const {                                                                               \
      return Number(__half(__nv_cvt_fp8_to_halfraw(__x, kind)));                                                     \
    }                                                                                                                \
    __nv_fp8_storage_t __x;                                                                                          \
  };                                                                                                                 \
  struct Two {                                                                                                       \
    Two() = default;                                                                                                 \
    explicit Two(float2 a) : __x(__nv_cvt_float2_to_fp8x2(a, __NV_SATFINITE, kind)) {}                               \
    explicit Two(double2 a) : __x(__nv_cvt_double2_to_fp8x2(a, __NV_SATFINITE, kind)) {}                             \
    explicit Two(__half2 a) : Two(__half22float2(a)) {}                                                              \
    explicit Two(__nv_bfloat162 a) : Two(__bfloat1622float2(a)) {}                                                   \
    explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, kind); }                              \
    explicit operator float2() const { return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, kind)); }               \
    __nv_fp8x2_storage_t __x;                                                                                        \
  };                                                                                                                 \
  struct Four {                                                                                                      \
    Four() = default;                                                                                                \
    explicit Four(float4 a) : __x(Two(float2{a.x, a.y}).__x | unsigned(Two(float2{a.z, a.w}).__x) << 16) {}          \
    explicit Four(double4 a) : __x(Two(double2{a.x, a.y}).__x | unsigned(Two(double2{a.z, a.w}).__x) << 16) {}       \
    explicit Four(__half2 low, __half2 high) : __x(Two(low).__x | unsigned(Two(high).__x) << 16) {}                  \
    explicit Four(__nv_bfloat162 low, __nv_bfloat162 high) : __x(Two(low).__x | unsigned(Two(high).__x) << 16) {}    \
    explicit operator float4() const {                                                                               \
      const __half2 low = __nv_cvt_fp8x2_to_halfraw2(__x, kind), high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, kind); \
      return {low.x, low.y, high.x, high.y};                                                                         \
    }                                                                                                                \
    __nv_fp8x4_storage_t __x;                                                                                        \
  };
NPUBENCH_FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
NPUBENCH_FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#undef NPUBENCH_FP8_TYPES
