#include "register_lanes.h"

namespace npubench_cpu::ascend {
namespace {

template <class Lane>
void move_as(uint8_t* to, unsigned to_pitch, const uint8_t* from, unsigned from_pitch, unsigned count) {
#pragma GCC unroll 4
  for (; count; --count, to += to_pitch, from += from_pitch) memcpy(to, from, sizeof(Lane));
}

inline void move_lane(void* to, const void* from, unsigned bytes) {
  if (bytes == 4) memcpy(to, from, 4);
  else if (bytes == 2) memcpy(to, from, 2);
  else memcpy(to, from, bytes);
}

}  // namespace

VectorRegister::VectorRegister() { memset(bytes, unset_register_byte(), sizeof bytes); }
MaskRegister::MaskRegister() { memset(words, unset_register_byte(), sizeof words); }

void move_lanes(void* to, unsigned to_pitch, const void* from, unsigned from_pitch, unsigned bytes, unsigned count) {
  if (to_pitch == bytes && from_pitch == bytes) {
    memmove(to, from, bytes * count);
    return;
  }
  const auto move = bytes == 1   ? move_as<uint8_t>
                    : bytes == 2 ? move_as<uint16_t>
                    : bytes == 4 ? move_as<uint32_t>
                    : bytes == 8 ? move_as<uint64_t>
                                 : move_as<uint8_t[kBlockBytes]>;
  move(static_cast<uint8_t*>(to), to_pitch, static_cast<const uint8_t*>(from), from_pitch, count);
}

Selection::Selection(const MaskRegister* mask, unsigned lanes, unsigned shift) : lanes(lanes) {
  if (!mask) {
    count = lanes;
    return;
  }
  const unsigned stride_bits = 8 - __builtin_ctz(lanes);
  const uint64_t all = first_bits(1 << stride_bits);
  uint64_t words[4];
  bool has_gap = false;
  for (int i = 0; i < 4; ++i) {
    words[i] = mask->words[i] >> shift & all;
    const unsigned leading_bits = words[i] == all ? 64 : __builtin_ctzll(words[i] ^ all);
    if (has_gap ? words[i] : leading_bits < 64 && words[i] >> leading_bits) is_leading = false;
    has_gap |= leading_bits < 64;
    count += leading_bits >> stride_bits;
  }
  if (is_leading) return;
  count = 0;
  for (int i = 0; i < 4; ++i)
    for (uint64_t word = words[i]; word; word &= word - 1)
      indices_[count++] = (64 * i + __builtin_ctzll(word)) >> stride_bits;
}

const void* Selection::pick(const void* from, unsigned bytes, unsigned pitch, void* spare) const {
  if (is_leading && pitch == bytes) return from;
  if (is_leading) move_lanes(spare, bytes, from, pitch, bytes, count);
  else
    for (unsigned i = 0; i < count; ++i)
      move_lane(static_cast<char*>(spare) + i * bytes, static_cast<const char*>(from) + indices_[i] * pitch, bytes);
  return spare;
}

void Selection::put(void* to, unsigned bytes, unsigned pitch, const void* picked) const {
  if (is_leading) return move_lanes(to, pitch, picked, bytes, bytes, count);
  for (unsigned i = 0; i < count; ++i)
    move_lane(static_cast<char*>(to) + indices_[i] * pitch, static_cast<const char*>(picked) + i * bytes, bytes);
}

const uint8_t* lanes_of(Vector vector, uint8_t* spare) {
  if (vector.part_count == 1) return vector.parts->bytes;
  const unsigned half = lane_bytes(vector) / 2;
  for (unsigned part = 0; part < 2; ++part)
    move_lanes(spare + part * half, 2 * half, vector.parts[part].bytes, half, half, lane_count(vector));
  return spare;
}

void set_lanes(Vector vector, const void* lanes) {
  if (vector.part_count == 1) {
    memcpy(vector.parts->bytes, lanes, kRegisterBytes);
    return;
  }
  const unsigned half = lane_bytes(vector) / 2;
  for (unsigned part = 0; part < 2; ++part)
    move_lanes(vector.parts[part].bytes, half, static_cast<const char*>(lanes) + part * half, 2 * half, half,
               lane_count(vector));
}

uint32_t index_at(const uint8_t* lanes, unsigned bytes, unsigned lane) {
  uint32_t index = 0;
  move_lane(&index, lanes + lane * bytes, bytes < 4 ? bytes : 4);
  return index;
}

RegisterOperation& RegisterOperation::at(const char* operand, const void* start, uint32_t alignment) {
  if (chip().architecture != 3510)
    error("%s%s works on registers, which the %s does not have. Use calls on tensors, or choose a 950 with --soc", name,
          place(site).text, chip().name);
  if (present_function() != Function::simd)
    error("%s%s is outside a vector function. Move it into a function that is marked __simd_vf__", name,
          place(site).text);
  needs(operand, start, Space::ub, alignment);
  return *this;
}

char* indexed_address(const char* call, const void* base, uint32_t index, unsigned unit_bytes, unsigned lane) {
  const uint32_t offset = offset_of(base) + index * unit_bytes;
  if (offset >= chip().capacity[int(Space::ub)])
    fault(
        "%s%s has the index %u in lane %u, which names byte %u. That is outside UB. Correct the index, or leave the "
        "lane out of the mask",
        call, place(site_here()).text, index, lane, offset);
  return const_cast<char*>(static_cast<const char*>(base)) - offset_of(base) + offset;
}

void note_unaligned_base(const Operation& operation, const void* base) {
  static bool is_noted = false;
  if (is_noted || offset_of(base) % kBlockBytes == 0) return;
  is_noted = true;
  note("the base address of %s%s is not a multiple of 32 bytes, as the reference asks. Add the rest to the indices",
       operation.name, place(operation.site).text);
}

}  // namespace npubench_cpu::ascend
