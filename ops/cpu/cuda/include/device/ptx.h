// What inline PTX becomes. A register is 64 bits, and an instruction on floats computes in double and rounds once.
#pragma once

#include "atomics.h"
#include "narrow_floats.h"
#include "waits.h"

namespace npubench_cpu::ptx {

using namespace npubench_cpu;  // so that rewritten code finds every name here

template <class T>
inline uint64_t bits(T value) {
  if constexpr (kIsInteger<T>) return value;
  else return bits_of(value);
}

inline uint64_t unset() { return 0x0101010101010101u * fresh_byte; }

template <class T>
inline void assign(T& target, uint64_t bits) {
  T value;
  __builtin_memcpy((void*)&value, &bits, sizeof value);
  target = value;
}

struct Float32;
struct Float64;

template <class Format>
inline double widen(uint64_t bits) {
  if constexpr (kIsSame<Format, Float64>) return bits_as<double>(bits);
  else if constexpr (kIsSame<Format, Float32>) return bits_as<float>(uint32_t(bits));
  else return Format::widen(bits);
}

template <class Format>
inline uint64_t narrow(double value, Rounding rounding) {
  if constexpr (kIsSame<Format, Float64>) return bits_as<uint64_t>(value);
  else if constexpr (kIsSame<Format, Float32>) return bits_as<uint32_t>(rounded_float(value, rounding));
  else return rounded<Format>(to_odd_float(value), rounding);
}

template <class Format>
inline double multiply_add(double x, double y, double z) {
  return kIsSame<Format, Float64> ? fma(x, y, z) : sum_to_odd(x * y, z);
}

template <class Format>
inline double flushed(double x) {
  return fabs(x) < (kIsSame<Format, Float64>      ? 0x1p-1022
                    : kIsSame<Format, HalfFormat> ? 0x1p-14
                                                  : 0x1p-126)
             ? x * 0
             : x;
}

template <class Format>
inline double finite(double x) {
  return Format::widen(saturated<Format>(to_odd_float(x)));
}

inline double relu(double x) { return x <= 0 ? 0 : x; }
inline double unit(double x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline double larger(double x, double y) { return x > y || y != y || (x == y && !__builtin_signbit(x)) ? x : y; }
inline double larger_or_nan(double x, double y) { return __builtin_isunordered(x, y) ? NAN : larger(x, y); }

inline uint32_t logic(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (int row = 0; row < 8; ++row)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

// The top bit of a selector asks for the byte's sign in all its bits.
inline uint32_t permute(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = __byte_perm(low, high, selectors);
  for (int i = 0; i < 4; ++i)
    if (selectors >> 4 * i & 8) result = result >> 8 * i & 0x80 ? result | 0xffu << 8 * i : result & ~(0xffu << 8 * i);
  return result;
}

template <class T>
inline T bit_field(T word, unsigned char first, unsigned char count) {
  const unsigned kept = ::min(unsigned(count), 64u);
  const __int128 shifted = __int128(word) >> ::min(unsigned(first), 64u), mask = (__int128(1) << kept) - 1;
  return T(-1) < T(1) && kept && shifted >> (kept - 1) & 1 ? shifted | ~mask : shifted & mask;
}

inline uintptr_t from_shared(uint32_t address) { return shared_window + address; }

template <class T, int kCount>
struct alignas(sizeof(T) * kCount) Vector {
  T items[kCount];
};

template <class T, int kCount>
inline Vector<T, kCount> load(uintptr_t address, AccessKind kind) {
  const Accessing accessing(kind);
  const Vector<T, kCount> loaded = *reinterpret_cast<const Vector<T, kCount>*>(address);
  return loaded;
}

template <class T, int kCount>
inline void store(uintptr_t address, AccessKind kind, Vector<T, kCount> values) {
  const Accessing accessing(kind);
  *reinterpret_cast<Vector<T, kCount>*>(address) = values;
}

}  // namespace npubench_cpu::ptx
