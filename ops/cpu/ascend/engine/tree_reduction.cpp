// The instructions that reduce lanes to one value.
#include <string.h>

#include "../include/calls/reports.h"
#include "lanes.h"

namespace npubench_cpu::ascend {
namespace {

constexpr size_t kLeaves = 128;  // of the subtrees that are reduced in one piece

// What a lane outside the mask counts as: 0 for a sum, and else the least or the largest value of the type.
uint64_t neutral_bits(Instruction instruction, Type type) {
  if (instruction == Instruction::reduce_sum) return 0;
  const bool is_least = instruction == Instruction::reduce_max;
  if (is_integer(type)) return is_least ? least_of(type) : most_of(type);
  const uint64_t infinity = type == Type::float32   ? 0x7f800000
                            : type == Type::float16 ? HalfFormat::kOverflow
                                                    : BFloatFormat::kOverflow;
  return infinity | uint64_t(is_least) << (bits_of(type) - 1);
}

template <class Bits>
Bits reduce_tree(Instruction step, Type type, size_t count, const Bits* from, const bool* is_active, Bits neutral) {
  Bits even[kLeaves], odd[kLeaves];
  if (count > kLeaves) {
    const size_t left = size_t(1) << (63 - __builtin_clzll(count - 1));
    even[0] = reduce_tree(step, type, left, from, is_active, neutral);
    odd[0] = reduce_tree(step, type, count - left, from + left, is_active ? is_active + left : nullptr, neutral);
    compute(step, type, 1, even, {even}, {odd});
    return even[0];
  }
  even[0] = neutral;
  for (size_t i = 0; i < count; ++i) even[i] = !is_active || is_active[i] ? from[i] : neutral;
  for (; count > 1; count = (count + 1) / 2) {
    for (size_t i = 0; i < count; i += 2) {
      odd[i / 2] = i + 1 < count ? even[i + 1] : neutral;
      even[i / 2] = even[i];
    }
    compute(step, type, (count + 1) / 2, even, {even}, {odd});
  }
  return even[0];
}

template <class Bits>
size_t reduce_as(Instruction instruction, Type type, size_t count, void* to, const void* lanes, const bool* is_active) {
  const Instruction step = instruction == Instruction::reduce_sum   ? Instruction::add
                           : instruction == Instruction::reduce_max ? Instruction::max
                                                                    : Instruction::min;
  const Bits* from = static_cast<const Bits*>(lanes);
  // Any active lane is as neutral to an extreme as an infinity, which saturation would change.
  size_t first = 0;
  while (is_active && first < count && !is_active[first]) ++first;
  const Bits neutral = step != Instruction::add && first < count ? from[first] : neutral_bits(instruction, type);
  const Bits result = reduce_tree(step, type, count, from, is_active, neutral);
  size_t found = 0;
  if (step != Instruction::add) {
    // Only a NaN is above an infinity, once the sign is gone.
    const Bits most = is_integer(type) ? Bits(-1) : neutral_bits(Instruction::reduce_min, type);
    const auto is_nan = [most](Bits bits) { return Bits(bits << 1) >> 1 > most; };
    for (; found < count; ++found)
      if ((!is_active || is_active[found]) && (is_nan(result) ? is_nan(from[found]) : from[found] == result)) break;
  }
  memcpy(to, &result, sizeof result);
  return found < count ? found : 0;
}

}  // namespace

size_t reduce(Instruction instruction, Type type, size_t count, void* to, const void* from, const bool* is_active) {
  if (!is_integer(type) && !is_common_float(type)) lacks(format("a reduction of %s", name_of(type)).text);
  switch (bits_of(type)) {
    case 8: return reduce_as<uint8_t>(instruction, type, count, to, from, is_active);
    case 16: return reduce_as<uint16_t>(instruction, type, count, to, from, is_active);
    case 32: return reduce_as<uint32_t>(instruction, type, count, to, from, is_active);
    default: return reduce_as<uint64_t>(instruction, type, count, to, from, is_active);
  }
}

}  // namespace npubench_cpu::ascend
