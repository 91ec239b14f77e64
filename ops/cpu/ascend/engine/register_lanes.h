// What the instructions on registers share: the lanes that a mask selects, and operations that take registers.
#pragma once

#include <string.h>

#include "../include/calls/registers.h"
#include "lanes.h"
#include "repeats.h"

namespace npubench_cpu::ascend {

constexpr unsigned kMostBytes = 2 * kRegisterBytes;  // of a pair of registers

constexpr TypeSet kFloats = kHalfAndFloat | kBFloat;

// Types of 4 bits lie in pairs, as one lane.
inline unsigned lane_bytes(Vector vector) { return bytes_of(vector.type); }
inline unsigned total_bytes(Vector vector) { return vector.part_count * kRegisterBytes; }
inline unsigned lane_count(Vector vector) { return total_bytes(vector) >> __builtin_ctz(lane_bytes(vector)); }

inline bool bit_of(const void* bits, unsigned index) {
  return static_cast<const uint8_t*>(bits)[index / 8] >> index % 8 & 1;
}
inline void set_bit(void* bits, unsigned index, bool is_set) {
  static_cast<uint8_t*>(bits)[index / 8] |= is_set << index % 8;
}

// The bits of a mask's word that count, if each lane has `stride` of them: 1, 2, 4 or 8.
inline uint64_t first_bits(unsigned stride) {
  constexpr uint64_t kBits[] = {~0ull, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101};
  return kBits[__builtin_ctz(stride)];
}

// Copies `count` lanes of `bytes` each. A pitch is the bytes from one lane to the next.
void move_lanes(void* to, unsigned to_pitch, const void* from, unsigned from_pitch, unsigned bytes, unsigned count);

// The lanes that a mask makes active. Without a mask, all are.
class Selection {
 public:
  // Each lane looks at the bit that lies `shift` after its first.
  Selection(const MaskRegister* mask, unsigned lanes, unsigned shift = 0);

  bool is_all() const { return count == lanes; }
  unsigned operator[](unsigned index) const { return is_leading ? index : indices_[index]; }

  // The active lanes side by side: `from` itself, or `spare`.
  const void* pick(const void* from, unsigned bytes, unsigned pitch, void* spare) const;
  void put(void* to, unsigned bytes, unsigned pitch, const void* picked) const;

  unsigned lanes, count = 0;
  bool is_leading = true;  // they are the first `count`

 private:
  uint8_t indices_[kRegisterBytes];
};

// A vector's lanes in order: the register's own bytes, or `spare` for a pair.
const uint8_t* lanes_of(Vector vector, uint8_t* spare);
void set_lanes(Vector vector, const void* lanes);
// Lanes of indices, widened. Negative ones wrap, as addresses do.
uint32_t index_at(const uint8_t* lanes, unsigned bytes, unsigned lane);

// An instruction of a vector function. One on a pair of registers counts as two.
class RegisterOperation : public Operation {
 public:
  RegisterOperation(const char* call, Instruction instruction, Type type = Type::other)
      : Operation(call, Pipe::V, Form::pointer) {
    work.instruction = instruction;
    work.type = type;
  }

  RegisterOperation& in(const VectorRegister* from) { return from ? (takes(from->value), *this) : *this; }
  RegisterOperation& in(Vector from) { return in(from.parts); }
  RegisterOperation& in(const MaskRegister* from) { return from ? (takes(from->value), *this) : *this; }
  RegisterOperation& out(MaskRegister& to) { return gives(to.value), *this; }

  RegisterOperation& out(Vector to) {
    work.repeats = to.part_count;
    gives(to.parts[0].value);
    if (to.part_count == 2 && result_count < 3) gives(to.parts[1].value);
    return *this;
  }

  // An ERROR outside a vector function. A fault unless `start` is in UB, at a multiple of `alignment`.
  RegisterOperation& at(const char* operand, const void* start, uint32_t alignment);
};

// The element of UB that a lane of a gather or a scatter names. A fault if it is not in UB.
char* indexed_address(const char* call, const void* base, uint32_t index, unsigned unit_bytes, unsigned lane);
// The reference wants the base of a gather or a scatter at a multiple of 32 bytes. Huawei's own kernels ignore that.
void note_unaligned_base(const Operation& operation, const void* base);

}  // namespace npubench_cpu::ascend
