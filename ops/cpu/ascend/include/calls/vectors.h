// The vector calls on tensors: their operands, and which lanes of them they use.
#pragma once

#include "fields.h"
#include "operation.h"

namespace npubench_cpu::ascend {

// A tensor, one element of a tensor, or a number.
struct Operand {
  enum class Kind : uint8_t { absent, tensor, element, number };

  Kind kind = Kind::absent;
  Type type = Type::other;
  char* data = nullptr;
  uint64_t bits = 0;  // of a number
};

// The `mask` of a call: how many lanes of each repeat are on, or an array with a bit for each.
struct MaskArgument {
  const uint64_t* words = nullptr;
  int64_t length = 0;

  MaskArgument() = default;
  MaskArgument(const uint64_t* words) : words(words) {}
  template <class Number,
            class = std::enable_if_t<!std::is_pointer_v<Number>, decltype(int64_t(std::declval<Number>()))>>
  MaskArgument(Number length) : length(int64_t(length)) {}
};

// In blocks of 32 bytes: from one block of a repeat to the next, and from one repeat to the next.
struct Strides {
  Bounded block = {1, 1}, repeat = {8, 8};
};

// The first `count` elements, or so many repeats of 256 bytes under a mask.
struct Extent {
  bool has_count;
  int64_t count;
  bool sets_mask;  // else it uses the core's mask
  MaskArgument mask;
  Bounded repeats;
  Strides strides[3];  // of dst and the two sources
};

Extent first_elements(int64_t count, bool sets_mask = true);
Extent repeated(bool sets_mask, MaskArgument mask, Bounded repeats, Strides dst, Strides src0 = {}, Strides src1 = {});

// In counter mode, the mask is the number of elements of a whole call.
void set_mask_mode(bool is_counter);
void set_mask(uint64_t high, uint64_t low);
void set_mask_length(int64_t length);
void reset_mask();
const uint64_t* mask_words();

// elementwise.cpp has a table in this order.
// clang-format off
enum class Elementwise : uint8_t {
  Abs, Neg, Relu, Not, Exp, Ln, Sqrt, Rsqrt, Reciprocal,
  Add, Sub, Mul, Div, Max, Min, And, Or, Prelu, AbsSub,
  Adds, Subs, Muls, Divs, Maxs, Mins, Ands, Ors, LeakyRelu, ShiftLeft, ShiftRight,
  ExpSub, AddRelu, SubRelu, Axpy, MulAddDst, FusedMulAdd, MulAddRelu,
  MulCast, MulsCast, AddReluCast, SubReluCast, AddDeqRelu,
  Copy, Duplicate, CreateVecIndex
};

// clang-format on

void run_elementwise(Elementwise call, const Extent& extent, const Operand& dst, const Operand& a,
                     const Operand& b = {}, bool keeps_subnormals = false);
void multiply_long(int64_t count, const Operand& low, const Operand& high, const Operand& a, const Operand& b);

// casts.cpp. `mode` is a RoundMode.
void cast(const Extent& extent, const Operand& dst, const Operand& src, int mode, Rounding rounding);
void truncate(int64_t count, const Operand& dst, const Operand& src, Rounding rounding);

// What SetDeqScale sets: one scale, or one for each lane of a block.
struct Dequantizer {
  float scale = 1;
  int16_t offset = 0;
  bool is_signed = false;
};
void set_dequantizers(const Dequantizer* dequantizers, int count);
void cast_dequantized(const Extent& extent, const Operand& dst, const Operand& src, bool is_by_lane, bool is_high_half);

// selection.cpp. A comparison with no dst goes to the core's CMPMASK register.
void compare_tensors(const char* call, Comparison comparison, const Extent& extent, const Operand& dst,
                     const Operand& a, const Operand& b);
void move_compare_mask(const Operand& tensor, bool is_to_register);

enum class SelectMode : uint8_t { one_repeat_of_bits, tensor_and_scalar, two_tensors };
// An absent operand comes from CMPMASK.
void select(SelectMode mode, const Extent& extent, const Operand& dst, Operand bits, const Operand& a, Operand b);
// With no `bits`, the pattern is one of the seven that are built in. It returns how many elements it kept.
uint64_t gather_by_mask(const Operand& dst, const Operand& src, const Operand& bits, int pattern, bool is_counted,
                        int64_t count, Bounded repeats, Strides strides, Bounded pattern_stride);

}  // namespace npubench_cpu::ascend
