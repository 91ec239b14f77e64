// The calls that compute each element of dst from the same element of their sources.
#include <string.h>

#include <initializer_list>

#include "casts.h"
#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

// What a call does around its instruction.
enum Step : uint8_t {
  plain = 0,
  then_relu = 1,
  adds_dst = 2,        // a * b + dst
  multiplies_dst = 4,  // a * dst + b
  accumulates = 8      // with a repeat stride of 0, dst may be src1
};

struct Recipe {
  const char* name;
  Instruction instruction;
  TypeSet on_950, on_910b;  // of the sources
  int steps = plain;
  TypeSet results = 0;  // the types that dst may have beside that of the sources
};

using I = Instruction;
constexpr TypeSet kFloats = kHalfAndFloat, kInt32 = set_of(Type::int32), kInt16 = set_of(Type::int16);
constexpr TypeSet kSigned = set_of(Type::int8, Type::int16, Type::int32, Type::int64);
constexpr TypeSet kReal = kIntegers | kFloats | kBFloat, kOld = kFloats | kInt16 | kInt32;
constexpr TypeSet kWithScalar = kOld | kBFloat | kInt64s, kHalf = set_of(Type::float16), kFloat = set_of(Type::float32);
constexpr TypeSet kInt64 = set_of(Type::int64),
                  kNarrowed = set_of(Type::int8, Type::float16, Type::float32, Type::int32);

constexpr Recipe kRecipes[] = {
    {"Abs", I::abs, kSigned | kFloats, kFloats},
    {"Neg", I::neg, kSigned | kFloats, 0},
    {"Relu", I::relu, kFloats | kInt32 | kInt64, kFloats | kInt32},
    {"Not", I::bit_not, kIntegers | kFloats, kInt16s},
    {"Exp", I::exp, kFloats, kFloats},
    {"Ln", I::ln, kFloats, kFloats},
    {"Sqrt", I::sqrt, kFloats, kFloats},
    {"Rsqrt", I::rsqrt, kFloats, kFloats},
    {"Reciprocal", I::reciprocal, kFloats | kInt64s, kFloats},
    {"Add", I::add, kReal | kComplex, kOld, accumulates},
    {"Sub", I::sub, kReal | kComplex, kOld, accumulates},
    {"Mul", I::mul, (kReal & ~kInt8s) | kComplex, kOld, accumulates},
    {"Div", I::div, (kReal & ~kInt8s & ~kBFloat) | kComplex, kFloats},
    {"Max", I::max, kReal, kOld, accumulates},
    {"Min", I::min, kReal, kOld, accumulates},
    {"And", I::bit_and, kIntegers, kInt16s},
    {"Or", I::bit_or, kIntegers, kInt16s},
    {"Prelu", I::leaky_relu, kFloats, 0},
    {"AbsSub", I::abs_sub, kFloats, 0},
    {"Adds", I::add, kWithScalar | kInt8s | kComplex, kOld},
    {"Subs", I::sub, kWithScalar | kComplex, 0},
    {"Muls", I::mul, kWithScalar | kComplex, kOld},
    {"Divs", I::div, kFloats | kInt64s | kComplex, 0},
    {"Maxs", I::max, kWithScalar | kInt8s, kOld},
    {"Mins", I::min, kWithScalar | kInt8s, kOld},
    {"Ands", I::bit_and, kInt16s | kInt64s, 0},
    {"Ors", I::bit_or, kInt16s | kInt64s, 0},
    {"LeakyRelu", I::leaky_relu, kFloats, kFloats},
    {"ShiftLeft", I::shift_left, kIntegers, kInt16s | kInt32s},
    {"ShiftRight", I::shift_right, kIntegers, kInt16s | kInt32s},
    {"ExpSub", I::exp_sub, kFloats, 0, plain, kFloat},
    {"AddRelu", I::add, kFloats | kInt16 | kInt64s, kFloats | kInt16, then_relu | accumulates},
    {"SubRelu", I::sub, kFloats | kInt16 | kInt64s, kFloats | kInt16, then_relu | accumulates},
    {"Axpy", I::multiply_add, kFloats | kBFloat | kInt64s, kFloats, adds_dst, kFloat},
    {"MulAddDst", I::multiply_add, kReal & ~kInt8s, kFloats | kInt16s | kInt32s, adds_dst, kFloat},
    {"FusedMulAdd", I::multiply_add, kFloats | kBFloat | kInt64s, kFloats, multiplies_dst},
    {"MulAddRelu", I::multiply_add, kFloats | kInt64s, kFloats, multiplies_dst | then_relu},
    {"MulCast", I::mul, kHalf | kInt64, kHalf, plain, kInt8s | kInt32 | kFloat},
    {"MulsCast", I::mul, kFloat, 0, plain, kHalf},
    {"AddReluCast", I::add, kFloats | kInt16 | kInt64, kFloats | kInt16, then_relu, kNarrowed},
    {"SubReluCast", I::sub, kFloats | kInt16 | kInt64, kFloats | kInt16, then_relu, kNarrowed},
    {"AddDeqRelu", I::add, kInt32, kInt32, plain, kHalf},
    {"Copy", I::move, kReal | kSmallFloats, k16And32Bits},
    {"Duplicate", I::duplicate, kReal | kSmallFloats | kComplex | set_of(Type::boolean), k16And32Bits},
    {"CreateVecIndex", I::arange, kSigned | kFloats, kOld},
};
static_assert(sizeof kRecipes / sizeof *kRecipes == int(Elementwise::CreateVecIndex) + 1);

struct Scratch {
  alignas(32) char bytes[kMostLanesAtOnce * 8];
};
Scratch scratch[2];

class Arithmetic : public Kernel {
 public:
  Arithmetic(Elementwise call, Type to, Type from, bool keeps_subnormals)
      : call_(call), recipe_(kRecipes[int(call)]), to_(to), from_(from), keeps_subnormals_(keeps_subnormals) {}

  void run(size_t count, void* to, Lanes a, Lanes b, int64_t first) const override {
    if (recipe_.instruction == I::move) memmove(to, a.data, bytes_of(to_, count));
    else if (recipe_.instruction == I::duplicate) fill_with(to, count, a.data, bytes_of(to_));
    else if (recipe_.instruction == I::arange) count_up(count, to, a, first);
    else if (to_ == from_) calculate(to_, count, to, a, b);
    else if (bits_of(to_) > bits_of(from_)) calculate(to_, count, to, widen(count, a, 0), widen(count, b, 1));
    else calculate_and_narrow(count, to, a, b);
  }

 private:
  void calculate(Type type, size_t count, void* to, Lanes a, Lanes b) const {
    if (recipe_.steps & adds_dst) compute(recipe_.instruction, type, count, to, a, b, {to});
    else if (recipe_.steps & multiplies_dst) compute(recipe_.instruction, type, count, to, a, {to}, b);
    else compute(recipe_.instruction, type, count, to, a, b, {}, keeps_subnormals_);
    if (recipe_.steps & then_relu) compute(I::relu, type, count, to, {to});
  }

  Lanes widen(size_t count, Lanes source, int slot) const {
    convert(to_, from_, source.is_scalar ? 1 : count, scratch[slot].bytes, source.data, Rounding::nearest_even);
    return {scratch[slot].bytes, source.is_scalar};
  }

  void calculate_and_narrow(size_t count, void* to, Lanes a, Lanes b) const {
    calculate(from_, count, scratch[0].bytes, a, b);
    if (call_ == Elementwise::AddDeqRelu) {
      dequantize_to_half(count, to, scratch[0].bytes);
      return compute(I::relu, to_, count, to, {to});
    }
    const Rounding rounding = call_ == Elementwise::MulsCast ? Rounding::nearest_away : Rounding::nearest_even;
    convert(to_, from_, count, to, scratch[0].bytes, rounding);
  }

  void count_up(size_t count, void* to, Lanes start, int64_t first) const {
    int64_t* indices = reinterpret_cast<int64_t*>(scratch[0].bytes);
    for (size_t lane = 0; lane < count; ++lane) indices[lane] = first + lane;
    if (has(kFloats, to_)) convert(to_, Type::int64, count, to, indices, Rounding::nearest_even);
    else
      for (size_t lane = 0, bytes = bytes_of(to_); lane < count; ++lane)
        memcpy(static_cast<char*>(to) + lane * bytes, indices + lane, bytes);
    compute(I::add, to_, count, to, {to}, start);
  }

  Elementwise call_;
  const Recipe& recipe_;
  Type to_, from_;
  bool keeps_subnormals_;
};

Operand as_type(Operand operand, Type type) {
  if (operand.kind != Operand::Kind::absent) operand.type = type;
  return operand;
}

// In counter mode, Copy takes the mask as the length of each repeat.
void copy_counted_rows(const Extent& extent, int64_t count, const Operand& dst, const Operand& src) {
  const int64_t rows = extent.repeats.checked("Copy", "repeatTime");
  Extent row = extent;
  for (Strides& strides : row.strides) strides.repeat = {8 * strides.block.given, INT64_MAX};
  const auto start_of = [&](Operand operand, int position, int64_t index) {
    operand.data += index * extent.strides[position].repeat.checked("Copy", "a repeat's size") * kBlockBytes;
    return operand;
  };
  for (int64_t index = 0; index < rows && count > 0; ++index)
    LaneCall{"Copy", I::move, row, start_of(dst, 0, index), start_of(src, 1, index), {}}.run(
        Arithmetic(Elementwise::Copy, dst.type, dst.type, false));
}

}  // namespace

void run_elementwise(Elementwise call, const Extent& extent, const Operand& dst, const Operand& a, const Operand& b,
                     bool keeps_subnormals) {
  const Recipe& recipe = kRecipes[int(call)];
  const bool is_bitwise = call == Elementwise::And || call == Elementwise::Or;
  // A 910B takes 32 bits here, but its count is of 16 bits.
  if (is_bitwise && is_910b() && extent.has_count && has(kInt32s, dst.type))
    return run_elementwise(call, extent, as_type(dst, Type::uint16), as_type(a, Type::uint16),
                           as_type(b, Type::uint16));

  require_type(recipe.name, a.type, recipe.on_950, recipe.on_910b);
  if (dst.type != a.type) require_type(format("%s, for its dst,", recipe.name).text, dst.type, recipe.results);
  if (bits_of(dst.type) == 4)
    return run_elementwise(call, extent, as_type(dst, Type::uint8), as_type(a, Type::uint8), b);
  if (call == Elementwise::Copy) {
    if (const int64_t count = mask_count(extent); count >= 0) return copy_counted_rows(extent, count, dst, a);
  } else if (!extent.has_count && bits_of(a.type) != 16 && bits_of(a.type) != 32) {
    error("%s%s takes %s only with a count, not with a mask", recipe.name, place(site_here()).text, name_of(a.type));
  }

  if (is_910b() && (call == Elementwise::Reciprocal || call == Elementwise::Rsqrt))
    note("%s%s is exact here, but a 910B gives only about three digits. For more, use Div", recipe.name,
         place(site_here()).text);
  const bool reads_dst = recipe.steps & (adds_dst | multiplies_dst);
  LaneCall{recipe.name, recipe.instruction, extent, dst, a, b, reads_dst, bool(recipe.steps & accumulates)}.run(
      Arithmetic(call, dst.type, a.type, keeps_subnormals));
}

void multiply_long(int64_t count, const Operand& low, const Operand& high, const Operand& a, const Operand& b) {
  require_type("Mull", a.type, kInt32s, 0);
  if (is_idle("Mull", count)) return;
  Operation operation("Mull", Pipe::V, Form::tensor);
  operation.work = {I::mul, a.type, registers_for(4 * count), 2};
  for (const Operand* source : {&a, &b})
    operation.needs("a source", source->data, Space::ub).reads(source->data, 4 * count);
  for (const Operand* dst : {&low, &high}) operation.needs("dst", dst->data, Space::ub).writes(dst->data, 4 * count);
  operation.issue();
  const auto value = [&](const Operand& source, int64_t i) {
    const uint32_t bits = reinterpret_cast<const uint32_t*>(source.data)[i];
    return a.type == Type::int32 ? uint64_t(int32_t(bits)) : bits;
  };
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t product = value(a, i) * value(b, i);
    reinterpret_cast<uint32_t*>(low.data)[i] = product;
    reinterpret_cast<uint32_t*>(high.data)[i] = product >> 32;
  }
}

}  // namespace npubench_cpu::ascend
