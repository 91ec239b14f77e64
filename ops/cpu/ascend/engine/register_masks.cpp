// The instructions that make masks.
#include "register_lanes.h"

namespace npubench_cpu::ascend {
namespace {

constexpr unsigned kBits = kRegisterBytes, kWords = kBits / 64;

void set_leading(MaskRegister& mask, uint64_t count, unsigned lanes) {
  const unsigned stride = kBits >> __builtin_ctz(lanes);
  int64_t bits = count * stride;
  for (uint64_t& word : mask.words) {
    word = first_bits(stride) & (bits >= 64 ? ~0ull : bits > 0 ? (1ull << bits) - 1 : 0);
    bits -= 64;
  }
}

// Bit i of the mask becomes `bit(i)`, which may read the mask itself.
template <class Bit>
void set_bits(MaskRegister& mask, Bit bit) {
  uint64_t words[kWords] = {};
  for (unsigned i = 0; i < kBits; ++i) set_bit(words, i, bit(i));
  memcpy(mask.words, words, sizeof words);
}

}  // namespace

MaskRegister mask_of_pattern(const char* call, Pattern pattern, unsigned lanes) {
  MaskRegister mask;
  RegisterOperation(call, Instruction::mask).out(mask).issue();
  if (pattern == Pattern::thirds || pattern == Pattern::fourths) {
    const unsigned period = (pattern == Pattern::thirds ? 3 : 4) * (kBits / lanes);
    memset(mask.words, 0, sizeof mask.words);
    for (unsigned i = 0; i < kBits; i += period) set_bit(mask.words, i, true);
  } else {
    const unsigned counts[] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4, 0, 0};
    set_leading(mask, counts[int(pattern)], lanes);
  }
  return mask;
}

MaskRegister mask_of_count(const char* call, uint32_t& left, unsigned lanes) {
  MaskRegister mask;
  RegisterOperation(call, Instruction::mask).out(mask).issue();
  set_leading(mask, left, lanes);
  left = left < lanes ? 0 : left - lanes;
  return mask;
}

MaskRegister mask_of_core(const char* call, unsigned lane_bytes) {
  MaskRegister mask;
  RegisterOperation(call, Instruction::mask).out(mask).issue();
  set_bits(mask, [=](unsigned i) { return bit_of(mask_words(), i / lane_bytes); });
  return mask;
}

void mask_from_register(const char* call, MaskRegister& to, Vector from, int part) {
  require_type(call, from.type, kInt16s | kInt32s | kFloats);
  const unsigned bytes = lane_bytes(from), count = lane_count(from);
  require_range(call, "offset", part, 0, kRegisterBytes * 8 / count - 1);
  RegisterOperation(call, Instruction::mask).in(from).out(to).issue();
  set_bits(to, [=](unsigned i) { return bit_of(from.parts->bytes, part * count + i / bytes); });
}

void combine_masks(const char* call, Instruction instruction, MaskRegister& to, const MaskRegister& a,
                   const MaskRegister* b, const MaskRegister* mask) {
  RegisterOperation(call, Instruction::mask).in(&a).in(b).in(mask).out(to).issue();
  for (unsigned i = 0; i < kWords; ++i) {
    const uint64_t x = a.words[i], y = b ? b->words[i] : 0, active = mask ? mask->words[i] : ~0ull;
    switch (instruction) {
      case Instruction::bit_not: to.words[i] = ~x & active; break;
      case Instruction::bit_and: to.words[i] = x & y & active; break;
      case Instruction::bit_or: to.words[i] = (x | y) & active; break;
      case Instruction::bit_xor: to.words[i] = (x ^ y) & active; break;
      default: to.words[i] = (x & active) | (y & ~active);
    }
  }
}

void interleave_masks(const char* call, bool is_reverse, unsigned lane_bytes, MaskRegister& low, MaskRegister& high,
                      const MaskRegister& a, const MaskRegister& b) {
  RegisterOperation(call, Instruction::mask).in(&a).in(&b).out(low).out(high).issue();
  uint64_t both[2 * kWords];
  memcpy(both, a.words, sizeof a.words);
  memcpy(both + kWords, b.words, sizeof b.words);
  const unsigned lanes = kBits / lane_bytes;
  for (unsigned side = 0; side < 2; ++side) {
    set_bits(side ? high : low, [&](unsigned i) {
      const unsigned lane = i / lane_bytes;
      const unsigned source = is_reverse ? 2 * lane + side : lane % 2 * lanes + (side * lanes + lane) / 2;
      return bit_of(both, source * lane_bytes + i % lane_bytes);
    });
  }
}

void pack_mask(const char* call, bool is_high, MaskRegister& to, const MaskRegister& from) {
  RegisterOperation(call, Instruction::mask).in(&from).out(to).issue();
  set_bits(to, [&](unsigned i) { return (i >= kBits / 2) == is_high && bit_of(from.words, 2 * i % kBits); });
}

void unpack_mask(const char* call, bool is_high, MaskRegister& to, const MaskRegister& from) {
  RegisterOperation(call, Instruction::mask).in(&from).out(to).issue();
  set_bits(to, [&](unsigned i) { return i % 2 == 0 && bit_of(from.words, (is_high * kBits + i) / 2); });
}

}  // namespace npubench_cpu::ascend
