// What the scalar unit offers: rounding divisions, counts of bits, casts, limits of types, and atomics.
#pragma once

#include "../calls/scalars.h"
#include "elementwise.h"
#include "system.h"

namespace AscendC {

constexpr int32_t CeilDivision(int32_t value, int32_t unit) { return unit ? (value + unit - 1) / unit : 0; }
constexpr uint32_t DivCeil(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }

// It only keeps the compiler from moving loads and stores across it.
inline void Barrier() {}

template <class T>
uint64_t GetScalarBitcodeValue(T value) {
  return engine::bits_of_value(value);
}

template <int kBit>
constexpr int64_t GetBitCount(uint64_t value) {
  return __builtin_popcountll(kBit ? value : ~value);
}

// The position of the lowest such bit, or -1.
template <int kBit>
constexpr int64_t GetSFFValue(uint64_t value) {
  return __builtin_ffsll(kBit ? value : ~value) - 1;
}

constexpr int64_t CountLeadingZero(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <class T, class U, RoundMode kMode>
U Cast(T value) {
  static_assert(std::is_same_v<T, float> && (std::is_same_v<U, half> || std::is_same_v<U, int32_t>),
                "this Cast goes from float to half or int32_t");
  U result;
  engine::convert(engine::type_of<U>, engine::type_of<T>, 1, &result, &value, engine::rounding_of(kMode));
  return result;
}

inline bfloat16_t Cast(const float& value) { return value; }

template <class T, class U = float, class = std::enable_if_t<std::is_class_v<T> && sizeof(T) <= 2>>
U Cast(T value) {
  float result;
  engine::convert(engine::Type::float32, engine::type_of<T>, 1, &result, &value, engine::Rounding::nearest_even);
  return result;
}

// The older names.
inline bfloat16_t ToBfloat16(const float& value) { return value; }
constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <class T>
float ToFloat(const T& value) {
  return Cast<T>(value);
}

template <class T, class U, RoundMode kMode>
U ScalarCast(T value) {
  return Cast<T, U, kMode>(value);
}

template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}

template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}

template <class T>
class NumericLimits {
  static constexpr bool kIsInteger = std::is_integral_v<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;
  static constexpr Bits kSign = Bits(1) << (8 * sizeof(Bits) - 1);
  static constexpr Bits kLeastNormal = Bits(1u << (sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7));
  static constexpr Bits kInfinity = kSign - kLeastNormal;

  static constexpr T of_bits(Bits bits) { return npubench_cpu::bits_as<T>(bits); }

  template <bool kIsMost>
  static constexpr T integer_or(Bits bits) {
    if constexpr (kIsInteger) return kIsMost ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
    else return of_bits(bits);
  }

 public:
#define NPUBENCH_LIMIT(Name, value)           \
  static constexpr T Name() { return value; } \
  static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }
  NPUBENCH_LIMIT(Max, integer_or<true>(kInfinity - 1))
  NPUBENCH_LIMIT(Lowest, integer_or<false>(kSign | (kInfinity - 1)))
  NPUBENCH_LIMIT(Min, integer_or<false>(kLeastNormal))
  NPUBENCH_LIMIT(Infinity, of_bits(kInfinity))
  NPUBENCH_LIMIT(NegativeInfinity, of_bits(kSign | kInfinity))
  NPUBENCH_LIMIT(QuietNaN, of_bits(kInfinity | kLeastNormal / 2))
  NPUBENCH_LIMIT(SignalingNaN, of_bits(kInfinity | kLeastNormal / 4))
  NPUBENCH_LIMIT(DeNormMin, of_bits(1))
#undef NPUBENCH_LIMIT
};

template <class T>
T ReadGmByPassDCache(const T* address) {
  return engine::value_of_bits<T>(engine::load_uncached(address, engine::type_of<T>));
}

template <class T>
void WriteGmByPassDCache(T* address, engine::Converted<T> value) {
  engine::store_uncached(address, engine::type_of<T>, engine::bits_of_value(value));
}

#define NPUBENCH_ATOMIC(Name, instruction)                                                                        \
  template <class T>                                                                                              \
  T Name(T* address, engine::Converted<T> value) {                                                                \
    return engine::value_of_bits<T>(engine::update_atomically(#Name, engine::Instruction::instruction, address,   \
                                                              engine::type_of<T>, engine::bits_of_value(value))); \
  }
NPUBENCH_ATOMIC(AtomicAdd, add)
NPUBENCH_ATOMIC(AtomicMax, max)
NPUBENCH_ATOMIC(AtomicMin, min)
NPUBENCH_ATOMIC(AtomicExch, move)
#undef NPUBENCH_ATOMIC

template <class T>
T AtomicCas(T* address, engine::Converted<T> expected, engine::Converted<T> value) {
  return engine::compare_and_swap(address, engine::type_of<T>, expected, value);
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

// Each of the two bits of CTRL turns its saturation off.
template <SaturationMode kMode>
void SetSaturationFlag(bool saturates) {
  if (kMode == SaturationMode::FLOAT) SetCtrlSpr<48, 48>(!saturates);
  else SetCtrlSpr<59, 59>(!saturates);
}

template <SaturationMode kMode>
bool GetSaturationFlag() {
  return !engine::control->bit(kMode == SaturationMode::FLOAT ? 48 : 59);
}

struct AscendCUtils {
  static void SetOverflow(uint64_t keeps_infinities) { SetCtrlSpr<48, 48>(keeps_infinities != 0); }

  template <class T>
  static void SetMask(int32_t length) {
    SetVectorMask<T>(length);
  }
};

// These change when things happen, and no value.
template <int = 1>
void Nop() {}
inline void ICachePreLoad(int64_t) {}
inline int64_t GetICachePreloadStatus() { return 0; }
inline void DataCachePreload(const GlobalTensor<uint64_t>&, int64_t) {}

}  // namespace AscendC

// bisheng's own names for two of them.
constexpr int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }

namespace npubench_cpu::ascend {

// Of floats, the one that is not NaN.
template <class X, class Y>
constexpr auto larger(X x, Y y) {
  return x < y || x != x ? y : x;
}
template <class X, class Y>
constexpr auto smaller(X x, Y y) {
  return y < x || x != x ? y : x;
}

}  // namespace npubench_cpu::ascend

// As packs, these give way to std::max and to any that a kernel defines.
template <class... Two, class = std::enable_if_t<sizeof...(Two) == 2>>
constexpr auto max(Two... values) {
  return AscendC::engine::larger(values...);
}
template <class... Two, class = std::enable_if_t<sizeof...(Two) == 2>>
constexpr auto min(Two... values) {
  return AscendC::engine::smaller(values...);
}

#if __NPU_ARCH__ == 2201  // on the 950, the headers of SIMT bring in the C library's
template <class... One, class = std::enable_if_t<sizeof...(One) == 1>>
auto sqrt(One... value) {
  return (One(__builtin_sqrt(value)), ...);
}
#endif
