// The element types of Ascend C, and the tag by which the compiled engine knows each.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#include "../../../core/narrow_floats.h"

namespace npubench_cpu::ascend {

// A float of 16 or 8 bits. Each operation computes in float32 and rounds once.
template <class Format>
struct Narrow {
  typename Format::Bits bits;

  Narrow() = default;
  constexpr Narrow(float value) : bits(Format::narrow(value)) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>>>
  constexpr Narrow(Number value) : Narrow(to_odd_float(static_cast<double>(value))) {}
  template <class Other>
  constexpr explicit Narrow(Narrow<Other> other) : Narrow(float(other)) {}
  constexpr operator float() const { return Format::widen(bits); }

  constexpr Narrow operator-() const { return bits_as<Narrow>(typename Format::Bits(bits ^ Format::kSign)); }
  constexpr Narrow& operator+=(float other) { return *this = float(*this) + other; }
  constexpr Narrow& operator-=(float other) { return *this = float(*this) - other; }
  constexpr Narrow& operator*=(float other) { return *this = float(*this) * other; }
  constexpr Narrow& operator/=(float other) { return *this = float(*this) / other; }
};

#define NPUBENCH_OPERATOR(sign)                                                \
  template <class Format>                                                      \
  constexpr Narrow<Format> operator sign(Narrow<Format> x, Narrow<Format> y) { \
    return float(x) sign float(y);                                             \
  }
NPUBENCH_OPERATOR(+)
NPUBENCH_OPERATOR(-)
NPUBENCH_OPERATOR(*)
NPUBENCH_OPERATOR(/)
#undef NPUBENCH_OPERATOR

// The types of 4 bits are stored in pairs, and count as half a byte each.
enum class Type : uint8_t {
  boolean,
  int4,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  fp4_e2m1,
  fp4_e1m2,
  fp8_e4m3,
  fp8_e5m2,
  fp8_e8m0,
  hifloat8,
  float16,
  bfloat16,
  float32,
  float64,
  complex32,
  complex64,
  other
};

// A type that only instructions can compute with.
template <Type kType>
struct Packed {
  uint8_t bits;
};

}  // namespace npubench_cpu::ascend

using half = npubench_cpu::ascend::Narrow<npubench_cpu::HalfFormat>;
using bfloat16_t = npubench_cpu::ascend::Narrow<npubench_cpu::BFloatFormat>;
using float16_t = half;
using float32_t = float;
using fp8_e4m3fn_t = npubench_cpu::ascend::Narrow<npubench_cpu::E4M3Format>;
using fp8_e5m2_t = npubench_cpu::ascend::Narrow<npubench_cpu::E5M2Format>;
using fp8_e8m0_t = npubench_cpu::ascend::Packed<npubench_cpu::ascend::Type::fp8_e8m0>;
using hifloat8_t = npubench_cpu::ascend::Packed<npubench_cpu::ascend::Type::hifloat8>;
using fp4x2_e2m1_t = npubench_cpu::ascend::Packed<npubench_cpu::ascend::Type::fp4_e2m1>;
using fp4x2_e1m2_t = npubench_cpu::ascend::Packed<npubench_cpu::ascend::Type::fp4_e1m2>;
using int4x2_t = npubench_cpu::ascend::Packed<npubench_cpu::ascend::Type::int4>;

namespace AscendC {

// Unlike int4x2_t, a tensor of these counts single values.
struct int4b_t {
  uint8_t bits;
};

template <class T>
struct Complex {
  T real, imag;

  Complex() = default;
  constexpr Complex(T real, T imag = T(0)) : real(real), imag(imag) {}
};

}  // namespace AscendC

using AscendC::int4b_t;
#if __NPU_ARCH__ != 2201  // kernels for the 910B declare these names themselves
using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;
#endif

namespace npubench_cpu::ascend {

template <class T>
constexpr Type integer_type() {
  constexpr Type kSigned[] = {Type::int8, Type::int16, Type::int32, Type::int64};
  constexpr Type kUnsigned[] = {Type::uint8, Type::uint16, Type::uint32, Type::uint64};
  if constexpr (std::is_integral_v<T>) return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
  else return Type::other;
}

// clang-format off
template <class T> inline constexpr Type type_of = integer_type<T>();
template <class T> inline constexpr Type type_of<const T> = type_of<T>;
template <Type kType> inline constexpr Type type_of<Packed<kType>> = kType;
template <> inline constexpr Type type_of<bool> = Type::boolean;
template <> inline constexpr Type type_of<int4b_t> = Type::int4;
template <> inline constexpr Type type_of<fp8_e4m3fn_t> = Type::fp8_e4m3;
template <> inline constexpr Type type_of<fp8_e5m2_t> = Type::fp8_e5m2;
template <> inline constexpr Type type_of<half> = Type::float16;
template <> inline constexpr Type type_of<bfloat16_t> = Type::bfloat16;
template <> inline constexpr Type type_of<float> = Type::float32;
template <> inline constexpr Type type_of<double> = Type::float64;
template <> inline constexpr Type type_of<AscendC::Complex<half>> = Type::complex32;
template <> inline constexpr Type type_of<AscendC::Complex<float>> = Type::complex64;
// clang-format on

struct TypeFacts {
  const char* name;  // as a kernel spells it
  unsigned bits;
};

inline constexpr TypeFacts kTypeFacts[] = {
    {"bool", 8},         {"int4b_t", 4},      {"int8_t", 8},       {"uint8_t", 8},    {"int16_t", 16},
    {"uint16_t", 16},    {"int32_t", 32},     {"uint32_t", 32},    {"int64_t", 64},   {"uint64_t", 64},
    {"fp4x2_e2m1_t", 4}, {"fp4x2_e1m2_t", 4}, {"fp8_e4m3fn_t", 8}, {"fp8_e5m2_t", 8}, {"fp8_e8m0_t", 8},
    {"hifloat8_t", 8},   {"half", 16},        {"bfloat16_t", 16},  {"float", 32},     {"double", 64},
    {"complex32", 32},   {"complex64", 64},   {"this type", 8}};

constexpr const char* name_of(Type type) { return kTypeFacts[int(type)].name; }
constexpr unsigned bits_of(Type type) { return kTypeFacts[int(type)].bits; }
constexpr size_t bytes_of(Type type, size_t count = 1) { return (count * bits_of(type) + 7) / 8; }

// The types that a call takes, with a bit for each.
using TypeSet = uint32_t;

template <class... Types>
constexpr TypeSet set_of(Types... types) {
  return (0u | ... | (1u << int(types)));
}

constexpr bool has(TypeSet set, Type type) { return set >> int(type) & 1; }

}  // namespace npubench_cpu::ascend
