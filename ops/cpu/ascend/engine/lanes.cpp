#include "lanes.h"

#include <string.h>

#include "../include/calls/cores.h"
#include "../include/calls/reports.h"

namespace npubench_cpu::ascend {
namespace {

#ifdef __x86_64__
// The processor's own conversions are several times faster. Assembly spares each build the large <immintrin.h>.
const bool kHasF16C = (__builtin_cpu_init(), __builtin_cpu_supports("avx2"));
using FourFloats = float __attribute__((vector_size(16), aligned(1)));
using FourHalves = uint64_t __attribute__((aligned(1)));
#endif

void widen_halves(float* to, const uint16_t* from) {
#ifdef __x86_64__
  if (kHasF16C) {
    for (size_t i = 0; i < kChunk; i += 4)
      asm("vcvtph2ps %1, %0" : "=x"(*(FourFloats*)(to + i)) : "m"(*(const FourHalves*)(from + i)));
    return;
  }
#endif
  NPUBENCH_EACH_LANE(i) to[i] = HalfFormat::widen(from[i]);
}

void narrow_to_halves(uint16_t* to, const float* from) {
#ifdef __x86_64__
  if (kHasF16C) {
    for (size_t i = 0; i < kChunk; i += 4)
      asm("vcvtps2ph $0, %1, %0" : "=m"(*(FourHalves*)(to + i)) : "x"(*(const FourFloats*)(from + i)));
    return;
  }
#endif
  NPUBENCH_EACH_LANE(i) to[i] = HalfFormat::narrow(from[i]);
}

// BFloatFormat::narrow, in a form that the compiler vectorises.
void narrow_to_bfloats(uint16_t* to, const float* from) {
  NPUBENCH_EACH_LANE(i) {
    const int32_t bits = bits_as<int32_t>(from[i]);
    const int32_t nearest = int32_t(uint32_t(bits) + 0x7fff + (bits >> 16 & 1)) >> 16;
    to[i] = (bits & 0x7fffffff) > 0x7f800000 ? BFloatFormat::kNaN : nearest;
  }
}

template <class T>
void load_as(Lanes lanes, size_t first, size_t count, int64_t* chunk) {
  const T* from = static_cast<const T*>(lanes.data);
  if (lanes.is_scalar) NPUBENCH_EACH_LANE(i) chunk[i] = *from;
  else
    for (size_t i = 0; i < count; ++i) chunk[i] = from[first + i];
}

template <class T>
void store_as(void* to, size_t first, size_t count, const int64_t* chunk) {
  for (size_t i = 0; i < count; ++i) static_cast<T*>(to)[first + i] = T(chunk[i]);
}

bool has_infinity_or_nan(const uint16_t* values, size_t count, uint16_t infinity) {
  uint16_t found = 0;
  size_t first = 0;
  for (; first + kChunk <= count; first += kChunk)
    NPUBENCH_EACH_LANE(i) found |= (values[first + i] & infinity) == infinity;
  for (; first < count; ++first) found |= (values[first] & infinity) == infinity;
  return found;
}

}  // namespace

const float* float_chunk(Type type, Lanes lanes, size_t first, size_t count, float* spare) {
  if (lanes.is_scalar) {
    const float value = type == Type::float32   ? *static_cast<const float*>(lanes.data)
                        : type == Type::float16 ? float(*static_cast<const half*>(lanes.data))
                                                : float(*static_cast<const bfloat16_t*>(lanes.data));
    NPUBENCH_EACH_LANE(i) spare[i] = value;
    return spare;
  }
  if (type == Type::float32) {
    const float* from = static_cast<const float*>(lanes.data) + first;
    if (count == kChunk) return from;
    NPUBENCH_EACH_LANE(i) spare[i] = 1;
    return static_cast<float*>(memcpy(spare, from, count * sizeof(float)));
  }
  const uint16_t* from = static_cast<const uint16_t*>(lanes.data) + first;
  uint16_t padded[kChunk];
  if (count < kChunk) {
    NPUBENCH_EACH_LANE(i) padded[i] = 0x3c00;
    from = static_cast<uint16_t*>(memcpy(padded, from, count * sizeof(uint16_t)));
  }
  if (type == Type::float16) widen_halves(spare, from);
  else NPUBENCH_EACH_LANE(i) spare[i] = bits_as<float>(uint32_t(from[i]) << 16);
  return spare;
}

void store_floats(Type type, void* to, size_t first, size_t count, const float* chunk) {
  if (type == Type::float32) {
    memmove(static_cast<float*>(to) + first, chunk, count * sizeof(float));
    return;
  }
  uint16_t* const start = static_cast<uint16_t*>(to) + first;
  uint16_t padded[kChunk];
  (type == Type::float16 ? narrow_to_halves : narrow_to_bfloats)(count == kChunk ? start : padded, chunk);
  if (count < kChunk) memcpy(start, padded, count * sizeof(uint16_t));
}

void load_integers(Type type, Lanes lanes, size_t first, size_t count, int64_t* chunk) {
  switch (type) {
    case Type::int4:
      for (size_t i = 0; i < count; ++i) {
        const size_t lane = lanes.is_scalar ? 0 : first + i;
        chunk[i] = int8_t(static_cast<const uint8_t*>(lanes.data)[lane / 2] << (lane % 2 ? 0 : 4)) >> 4;
      }
      return;
    case Type::int8: return load_as<int8_t>(lanes, first, count, chunk);
    case Type::int16: return load_as<int16_t>(lanes, first, count, chunk);
    case Type::uint16: return load_as<uint16_t>(lanes, first, count, chunk);
    case Type::int32: return load_as<int32_t>(lanes, first, count, chunk);
    case Type::uint32: return load_as<uint32_t>(lanes, first, count, chunk);
    case Type::int64:
    case Type::uint64: return load_as<int64_t>(lanes, first, count, chunk);
    default: return load_as<uint8_t>(lanes, first, count, chunk);
  }
}

void store_integers(Type type, void* to, size_t first, size_t count, const int64_t* chunk) {
  switch (bits_of(type)) {
    case 4:
      for (size_t i = 0; i < count; ++i) {
        uint8_t& pair = static_cast<uint8_t*>(to)[(first + i) / 2];
        pair = (first + i) % 2 ? (pair & 0x0f) | (chunk[i] & 0x0f) << 4 : (pair & 0xf0) | (chunk[i] & 0x0f);
      }
      return;
    case 8: return store_as<uint8_t>(to, first, count, chunk);
    case 16: return store_as<uint16_t>(to, first, count, chunk);
    case 32: return store_as<uint32_t>(to, first, count, chunk);
    default: return store_as<uint64_t>(to, first, count, chunk);
  }
}

bool saturates_floats(Type type, Saturation saturation) {
  const Control& state = *control;
  if (!state.bit(60)) return saturation == Saturation::on;
  static bool is_noted = false;
  if (!state.has_chosen_saturation && !is_noted) {
    is_noted = true;
    note(
        "a result in %s%s is an infinity or NaN, and it stays one here. By the reference of SetCtrlSpr, a core starts "
        "with saturation on, which gives the largest number or 0 instead. Call SetCtrlSpr<48, 48>(1) first to make "
        "this result certain",
        name_of(type), place(site_here()).text);
  }
  return !state.bit(48);
}

void saturate_floats(Type type, size_t count, void* results, Saturation saturation) {
  uint16_t* const values = static_cast<uint16_t*>(results);
  const uint16_t infinity = type == Type::float16 ? HalfFormat::kOverflow : BFloatFormat::kOverflow;
  if (!has_infinity_or_nan(values, count, infinity) || !saturates_floats(type, saturation)) return;
  for (size_t i = 0; i < count; ++i) {
    if ((values[i] & 0x7fff) > infinity) values[i] = 0;
    else if ((values[i] & 0x7fff) == infinity) --values[i];
  }
}

void saturate_results(Type type, size_t count, void* results) {
  if (type == Type::float16 || (type == Type::bfloat16 && chip().architecture == 2201))
    saturate_floats(type, count, results, Saturation::by_control);
}

}  // namespace npubench_cpu::ascend
