// The vector unit's instructions. Each one's arithmetic is written once, over lanes that lie side by side in host
// memory. The tensor, register and C forms call it, and deal with masks, strides and operations themselves.
#pragma once

#include "types.h"

namespace npubench_cpu::ascend {

enum class Instruction : uint8_t {
  none,
  // One operand.
  abs,
  neg,
  relu,
  bit_not,
  exp,
  ln,
  log2,
  log10,
  sqrt,
  rsqrt,
  reciprocal,
  // Two operands. The amount of a shift is a signed integer as wide as the first.
  add,
  sub,
  mul,
  div,
  max,
  min,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  leaky_relu,
  abs_sub,
  exp_sub,
  // a * b + c, rounded once.
  multiply_add,
  // Those that `compute` does not take.
  convert,
  truncate,
  compare,
  select,
  duplicate,
  arange,
  move,
  mask,
  reduce_sum,
  reduce_max,
  reduce_min,
  reduce_blocks,
  reduce_pairs,
  load,
  store,
  gather,
  scatter,
  interleave,
  permute,
  pack,
  squeeze,
  histogram,
  sort,
  memory_barrier,
  // High-level math: many instructions on the hardware, whose number is not known.
  composite
};

struct Lanes {
  const void* data;
  bool is_scalar = false;  // one value serves every lane
};

// `to` may be one of the operands. It follows the core's CTRL. Types are not refused here, since each form takes
// others.
void compute(Instruction instruction, Type type, size_t count, void* to, Lanes a, Lanes b = {}, Lanes c = {},
             bool keeps_subnormals = false);

enum class Rounding : uint8_t { nearest_even, nearest_away, down, up, toward_zero, to_odd, hybrid };
enum class Saturation : uint8_t { by_control, off, on };  // the last two count only while CTRL's bit 60 is 0

// Both sides are dense. From a float type to itself, it rounds to whole numbers.
void convert(Type to_type, Type from_type, size_t count, void* to, const void* from, Rounding rounding,
             Saturation saturation = Saturation::by_control);

enum class Comparison : uint8_t { less, greater, equal, less_equal, greater_equal, not_equal };

// One bool for each lane.
void compare(Comparison comparison, Type type, size_t count, bool* to, Lanes a, Lanes b);

// reduce_sum, which adds as a binary tree, reduce_max or reduce_min, over the lanes that `is_active` has, or over all.
// `to` gets one value. It returns the first lane that holds a maximum or a minimum.
size_t reduce(Instruction instruction, Type type, size_t count, void* to, const void* from, const bool* is_active);

}  // namespace npubench_cpu::ascend
