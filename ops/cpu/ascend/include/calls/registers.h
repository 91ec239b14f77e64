// The registers of a vector function, and the instructions that work on them alone. Reg:: and the C API both call
// these. `call` is the name that the kernel used.
#pragma once

#include "operation.h"

// A wrapper's own variables are no memory of a core, so their loads and stores need no hooks.
#define NPUBENCH_WRAPPER __attribute__((no_sanitize("thread"))) inline

namespace npubench_cpu::ascend {

struct VectorRegister {
  VectorRegister();  // its bytes are not set

  uint8_t bytes[kRegisterBytes];
  Value value;
};

// One bit for each byte of a register. A lane is active if the bit of its first byte is set.
struct MaskRegister {
  MaskRegister();  // its bits are not set

  uint64_t words[kRegisterBytes / 64];
  Value value;
};

// A register with its type. In a pair, the first holds the low half of each lane, and the second the high half.
struct Vector {
  VectorRegister* parts;
  Type type;
  uint8_t part_count;
};

template <class T, int kParts>
struct Registers {
  using ActualT = T;
  static constexpr int REG_NUM = kParts;

  VectorRegister reg[kParts];

  NPUBENCH_WRAPPER operator Vector() const { return {const_cast<VectorRegister*>(reg), type_of<T>, kParts}; }
};

// A register, or one value of the instruction's type for all lanes.
struct Source {
  const VectorRegister* parts = nullptr;
  const void* scalar = nullptr;
};

// What becomes of the lanes outside the mask, and of subnormal numbers.
struct Mode {
  bool is_merging = false, keeps_subnormals = false;
};

// register_arithmetic.cpp
// Instruction::move copies `a`. Instruction::multiply_add takes all three sources.
void compute_register(const char* call, Instruction instruction, Mode mode, Vector to, const MaskRegister* mask,
                      Source a, Source b = {}, Source c = {});
void compare_registers(const char* call, Comparison comparison, MaskRegister& to, Vector a, Source b,
                       const MaskRegister& mask);

struct CastMode {
  int position;  // of the narrow lane inside the wide one; -1 if the kernel gave none
  Rounding rounding;
  Saturation saturation;
  bool is_merging;
};

void cast_register(const char* call, CastMode mode, Vector to, Vector from, const MaskRegister& mask);
void round_register(const char* call, Rounding rounding, Vector to, Vector from, const MaskRegister& mask);
void exp_of_difference(const char* call, int position, Vector to, Vector a, Vector b, const MaskRegister& mask);
void scale_and_cast(const char* call, int position, Vector to, Vector from, float scale, const MaskRegister& mask);
void complex_magnitude(const char* call, Vector to, Vector from, const MaskRegister& mask);
// Instruction::add or sub. A carry of 1 out of a subtraction means that it did not borrow.
void add_with_carry(const char* call, Instruction instruction, MaskRegister& carry, Vector to, Vector a, Vector b,
                    const MaskRegister* carry_in, const MaskRegister& mask);
void multiply_long(const char* call, Vector low, Vector high, Vector a, Vector b, const MaskRegister& mask);

enum class Group : uint8_t { whole, block, pair };

void reduce_register(const char* call, Instruction instruction, Group group, Vector to, Vector from,
                     const MaskRegister& mask);

// register_moves.cpp
void select_registers(const char* call, Vector to, Vector if_set, Vector if_clear, const MaskRegister& mask);
// `from` is a scalar, or a register whose first lane counts.
void fill_register(const char* call, bool is_merging, Vector to, Source from, const MaskRegister* mask);
void count_lanes(const char* call, Vector to, const void* least, bool is_descending);
void interleave_registers(const char* call, bool is_reverse, Vector low, Vector high, Vector a, Vector b);
void pack_register(const char* call, bool is_high, Vector to, Vector from);
void unpack_register(const char* call, bool is_high, Vector to, Vector from);
void squeeze_register(const char* call, bool keeps_size, Vector to, Vector from, const MaskRegister& mask);
void count_active_before(const char* call, Vector to, const MaskRegister& mask);
void permute_register(const char* call, Vector to, Vector from, Vector indices);
void add_to_histogram(const char* call, bool is_high, bool is_cumulative, Vector to, Vector from,
                      const MaskRegister& mask);

// The special register AR, which counts the bytes that were squeezed and stored.
struct Squeezed {
  uint32_t stored_bytes = 0;
  int32_t waiting_bytes = -1;  // of a Squeeze whose StoreUnAlign is still to come
};
extern PerCore<Squeezed> squeezed;

// register_masks.cpp
// In the order of Reg::MaskPattern.
enum class Pattern { all, vl1, vl2, vl3, vl4, vl8, vl16, vl32, vl64, vl128, thirds, fourths, half, quarter, none = 15 };

MaskRegister mask_of_pattern(const char* call, Pattern pattern, unsigned lanes);
// The first `left` lanes, which it takes off `left`.
MaskRegister mask_of_count(const char* call, uint32_t& left, unsigned lanes);
// From the mask of the calls on tensors. Each of its bits serves a lane of `lane_bytes`.
MaskRegister mask_of_core(const char* call, unsigned lane_bytes);
void mask_from_register(const char* call, MaskRegister& to, Vector from, int part);
// A bitwise instruction, or move, or select. Only `a` is always there.
void combine_masks(const char* call, Instruction instruction, MaskRegister& to, const MaskRegister& a,
                   const MaskRegister* b, const MaskRegister* mask);
void interleave_masks(const char* call, bool is_reverse, unsigned lane_bytes, MaskRegister& low, MaskRegister& high,
                      const MaskRegister& a, const MaskRegister& b);
void pack_mask(const char* call, bool is_high, MaskRegister& to, const MaskRegister& from);
void unpack_mask(const char* call, bool is_high, MaskRegister& to, const MaskRegister& from);

}  // namespace npubench_cpu::ascend
