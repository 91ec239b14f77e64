// The elementwise calls of high-level math.
#include <math.h>
#include <string.h>

#include "composite.h"

namespace npubench_cpu::ascend {
namespace {

constexpr size_t kChunk = 256;

float sigmoid(float x) { return 1 / (1 + expf(-x)); }
float swish(float x, float beta) { return x * sigmoid(beta * x); }
float gelu(float x) { return x * sigmoid(1.5957691f * (x + 0.044715f * x * x * x)); }

float faster_gelu_v2(float x) {
  const float gap = fminf(fabsf(x), 1.769f) - 1.769f;
  return x * (copysignf(0.5f - 0.1444f * gap * gap, x) + 0.5f);
}

// The default algorithm of Sin and Cos is defined only this far.
float within_reach(float x) {
  if (!(fabsf(x) > 65504) || isinf(x)) return x;
  note(
      "Sin or Cos was given a value beyond 65504, where its default algorithm is not defined, so the result is NaN "
      "here: choose RADIAN_REDUCTION in its config");
  return NAN;
}

float round_away(float x) {
  if (roundf(x) != rintf(x) && !isnan(x))
    note("Round takes a tie away from zero here, as its reference shows. For ties to even, call Rint");
  return roundf(x);
}

double digamma(double x) {
  if (x == 0) return -1 / x;
  if (x < 0) return x == floor(x) ? NAN : digamma(1 - x) - M_PI / tan(M_PI * (x - floor(x)));
  double sum = 0;
  for (; x < 10; ++x) sum -= 1 / x;
  const double inverse_square = 1 / (x * x);
  return sum + log(x) - 0.5 / x - inverse_square * (1. / 12 - inverse_square * (1. / 120 - inverse_square / 252));
}

struct MathFunction {
  TypeSet types;  // of the sources
  bool is_approximate;
  float (*on_floats)(float, float, float);  // null for those that work on the bits of any type
};

constexpr TypeSet kNumbers = kAllFloats | kAllIntegers, kAny = kNumbers | set_of(Type::boolean);

// clang-format off
#define OF_XYZ(value) []([[maybe_unused]] float x, [[maybe_unused]] float y, [[maybe_unused]] float z) -> float { return value; }
#define APPROXIMATE(value) {kHalfAndFloat, true, OF_XYZ(value)}
#define EXACT(value) {kHalfAndFloat, false, OF_XYZ(value)}
const MathFunction kFunctions[] = {
    APPROXIMATE(sinf(x)),
    APPROXIMATE(cosf(x)),
    APPROXIMATE(sinf(within_reach(x))),
    APPROXIMATE(cosf(within_reach(x))),
    APPROXIMATE(tanf(x)),
    APPROXIMATE(asinf(x)),
    APPROXIMATE(acosf(x)),
    APPROXIMATE(atanf(x)),
    APPROXIMATE(sinhf(x)),
    APPROXIMATE(coshf(x)),
    APPROXIMATE(tanhf(x)),
    APPROXIMATE(asinhf(x)),
    APPROXIMATE(acoshf(x)),
    APPROXIMATE(atanhf(x)),
    APPROXIMATE(erff(x)),
    APPROXIMATE(erfcf(x)),
    APPROXIMATE(expf(x)),
    APPROXIMATE(logf(x)),
    APPROXIMATE(log2f(x)),
    APPROXIMATE(log10f(x)),
    APPROXIMATE(lgammaf(x)),
    APPROXIMATE(digamma(x)),
    APPROXIMATE(sigmoid(x)),
    APPROXIMATE(swish(x, y)),
    APPROXIMATE(gelu(x)),
    APPROXIMATE(swish(x, 1.702f)),
    APPROXIMATE(faster_gelu_v2(x)),
    APPROXIMATE(x * gelu(y)),
    APPROXIMATE(x * swish(y, z)),
    {kAllFloats | kIntegersTo32, true, OF_XYZ(powf(x, y))},
    {kAllFloats, true, OF_XYZ(hypotf(x, y))},
    APPROXIMATE(fmodf(x, y)),
    {kAllFloats, false, OF_XYZ(x * (y < 0 ? 0 : y))},
    EXACT(fmaf(x, y, z)),
    EXACT(floorf(x)),
    EXACT(ceilf(x)),
    EXACT(round_away(x)),
    EXACT(rintf(x)),
    EXACT(truncf(x)),
    EXACT(x - truncf(x)),
    {kHalfAndFloat | set_of(Type::int64), false, OF_XYZ((x > 0) - (x < 0))},
    {kAllFloats, false, OF_XYZ(bool(isfinite(x)))},
    EXACT(bool(isinf(x))),
    EXACT(bool(isnan(x))),
    {kNumbers, false, nullptr},  // Clamp
    EXACT(x < y ? y : x),
    EXACT(x > y ? y : x),
    {kAny, false, nullptr},  // Where
    {kAny, false, nullptr}, {kAny, false, nullptr}, {kAny, false, nullptr}, {kAny, false, nullptr},  // logical
    {kAllIntegers, false, nullptr}, {kAllIntegers, false, nullptr},  // bitwise
    {kAllIntegers, false, nullptr}, {kAllIntegers, false, nullptr},
    {set_of(Type::int16, Type::uint16), false, nullptr}};  // Xor
#undef EXACT
#undef APPROXIMATE
#undef OF_XYZ
// clang-format on
static_assert(sizeof kFunctions / sizeof *kFunctions == size_t(Math::short_xor) + 1);

// The part of a call that starts at one element.
struct Chunk {
  size_t count;
  Type type;
  char* to;
  Lanes from[3];
};

const char* lane(Lanes lanes, size_t index, size_t bytes) {
  return (const char*)lanes.data + (lanes.is_scalar ? 0 : index * bytes);
}

void apply_to_floats(const MathCall& call, const Chunk& chunk) {
  static float values[3][kChunk];
  for (int i = 0; i < 3 && chunk.from[i].data; ++i) {
    const bool is_scalar = chunk.from[i].is_scalar;
    widen(call.from[i].type, is_scalar ? 1 : chunk.count, values[i], chunk.from[i].data);
    for (size_t j = 1; is_scalar && j < chunk.count; ++j) values[i][j] = values[i][0];
  }
  const auto function = kFunctions[int(call.function)].on_floats;
  for (size_t i = 0; i < chunk.count; ++i) values[0][i] = function(values[0][i], values[1][i], values[2][i]);
  if (call.to.type != Type::boolean) return narrow(call.to.type, chunk.count, chunk.to, values[0]);
  for (size_t i = 0; i < chunk.count; ++i) chunk.to[i] = values[0][i] != 0;
}

int64_t integer_at(Lanes lanes, size_t index, Type type) {
  uint64_t bits = 0;
  memcpy(&bits, lane(lanes, index, bytes_of(type)), bytes_of(type));
  const int unused = 64 - bits_of(type);
  const bool is_signed = has(set_of(Type::int8, Type::int16, Type::int32, Type::int64), type);
  return is_signed ? int64_t(bits << unused) >> unused : bits;
}

uint64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  uint64_t result = 1, square = base;
  for (uint64_t rest = exponent < 0 ? -exponent : exponent; rest; rest >>= 1, square *= square)
    if (rest & 1) result *= square;
  return result;
}

void apply_to_integers(Math function, const Chunk& chunk) {
  const size_t bytes = bytes_of(chunk.type);
  for (size_t i = 0; i < chunk.count; ++i) {
    const int64_t x = integer_at(chunk.from[0], i, chunk.type);
    const uint64_t result =
        function == Math::sign ? (x > 0) - (x < 0) : integer_power(x, integer_at(chunk.from[1], i, chunk.type));
    memcpy(chunk.to + i * bytes, &result, bytes);
  }
}

void choose(const Chunk& chunk, const bool* condition, Lanes if_true, Lanes if_false) {
  const size_t bytes = bytes_of(chunk.type);
  for (size_t i = 0; i < chunk.count; ++i)
    memmove(chunk.to + i * bytes, lane(*(const char*)&condition[i] ? if_true : if_false, i, bytes), bytes);
}

// NaN stays, and the maximum wins over the minimum.
void clamp(const Chunk& chunk) {
  bool is_beyond[kChunk];
  uint64_t raised[kChunk];
  compare(Comparison::less, chunk.type, chunk.count, is_beyond, chunk.from[0], chunk.from[1]);
  choose({chunk.count, chunk.type, (char*)raised, {}}, is_beyond, chunk.from[1], chunk.from[0]);
  compare(Comparison::greater, chunk.type, chunk.count, is_beyond, {raised}, chunk.from[2]);
  choose(chunk, is_beyond, chunk.from[2], {raised});
}

void apply_logic(Math function, const Chunk& chunk) {
  const uint64_t zero = 0;
  const Type type = chunk.type == Type::boolean ? Type::uint8 : chunk.type;
  bool is_true[2][kChunk] = {};
  for (int i = 0; i < 2 && chunk.from[i].data; ++i)
    compare(Comparison::not_equal, type, chunk.count, is_true[i], chunk.from[i], {&zero, true});
  for (size_t i = 0; i < chunk.count; ++i) {
    const bool x = is_true[0][i], y = is_true[1][i];
    const bool results[] = {!x, x && y, x || y, x != y};
    chunk.to[i] = results[int(function) - int(Math::logical_not)];
  }
}

// Some of these calls need only one instruction for each register.
Instruction instruction_of(Math function) {
  switch (function) {
    case Math::floor:
    case Math::ceil:
    case Math::round:
    case Math::rint:
    case Math::trunc: return Instruction::truncate;
    case Math::fma: return Instruction::multiply_add;
    case Math::clamp_min: return Instruction::max;
    case Math::clamp_max: return Instruction::min;
    case Math::bit_not: return Instruction::bit_not;
    case Math::bit_and: return Instruction::bit_and;
    case Math::bit_or: return Instruction::bit_or;
    case Math::bit_xor:
    case Math::short_xor: return Instruction::bit_xor;
    default: return Instruction::composite;
  }
}

void apply_to_chunk(const MathCall& call, const Chunk& chunk) {
  if (call.function >= Math::bit_not) {
    compute(instruction_of(call.function), chunk.type, chunk.count, chunk.to, chunk.from[0], chunk.from[1]);
  } else if (call.function >= Math::logical_not) {
    apply_logic(call.function, chunk);
  } else if (call.function == Math::where) {
    choose(chunk, (const bool*)chunk.from[2].data, chunk.from[0], chunk.from[1]);
  } else if (call.function == Math::clamp) {
    clamp(chunk);
  } else if (has(kAllFloats, chunk.type)) {
    apply_to_floats(call, chunk);
  } else {
    apply_to_integers(call.function, chunk);
  }
}

// A scalar is the kernel's own variable, unless it is one element of a tensor.
Bytes bytes_in_ub(const MathOperand& operand, size_t count) {
  if (operand.type == Type::other || (operand.is_scalar && !is_local(operand.data))) return {};
  return {operand.data, bytes_of(operand.type, operand.is_scalar ? 1 : count)};
}

bool overlap(Bytes one, Bytes other) {
  if (!one.count || !other.count) return false;
  const int64_t distance = int64_t(offset_of(one.start)) - offset_of(other.start);
  return distance < int64_t(other.count) && -distance < int64_t(one.count);
}

}  // namespace

void add_scratch(Operation& operation, Stretch scratch, Bytes to, std::initializer_list<Bytes> from,
                 bool works_in_place) {
  // The call uses no more than CANN's largest size, which is not published. That is seldom less than the result.
  const Bytes used = {scratch.data, !scratch.data ? 0 : scratch.bytes < to.count ? scratch.bytes : to.count};
  bool shares_scratch = overlap(used, to);
  for (const Bytes source : from) {
    shares_scratch |= overlap(used, source);
    if (!overlap(to, source)) continue;
    if (offset_of(to.start) != offset_of(source.start))
      fault("%s%s has a dst that partly overlaps a source: give dst a buffer of its own", operation.name,
            place(operation.site).text);
    if (!works_in_place)
      note("%s%s writes over its source, which its reference forbids. It works here, and may not on the hardware",
           operation.name, place(operation.site).text);
  }
  if (shares_scratch)
    fault("%s%s has a sharedTmpBuffer that overlaps an operand: give it a buffer of its own", operation.name,
          place(operation.site).text);
  if (used.count) operation.needs("sharedTmpBuffer", used.start, Space::ub).touches(Use::spoil, used.start, used.count);
}

void spoil_source(const char* call, Bytes source) {
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work.repeats = 0;
  operation.touches(Use::spoil, source.start, source.count).issue();
}

void note_exactness() {
  note(
      "high-level math, such as Tanh or ReduceSum, is computed in float32 by the CPU here. The hardware's algorithms "
      "are less exact, above all near the ends of their ranges");
}

void widen(Type type, size_t count, float* to, const void* from) {
  if (type == Type::float32) memmove(to, from, count * sizeof(float));
  else convert(Type::float32, type, count, to, from, Rounding::nearest_even);
}

void narrow(Type type, size_t count, void* to, const float* from) {
  if (type == Type::float32) memmove(to, from, count * sizeof(float));
  else convert(type, Type::float32, count, to, from, Rounding::nearest_even);
}

void apply(const MathCall& call) {
  const MathFunction& function = kFunctions[int(call.function)];
  const Type type = call.from[0].type;
  require_type(call.name, type, function.types);
  if (function.is_approximate && has(kAllFloats, type)) note_exactness();

  Operation operation(call.name, Pipe::V, Form::tensor);
  const Bytes to = bytes_in_ub(call.to, call.count);
  Bytes from[3];
  int sources = 0;
  for (int i = 0; i < 3; ++i) {
    from[i] = bytes_in_ub(call.from[i], call.count);
    if (!from[i].count) continue;
    operation.needs("src", from[i].start, Space::ub, call.from[i].is_scalar ? 1 : kBlockBytes);
    operation.reads(from[i].start, from[i].count);
    ++sources;
  }
  operation.work = work_of(instruction_of(call.function), type, call.count, sources);
  operation.needs("dst", to.start, Space::ub).writes(to.start, to.count);
  const bool is_gelu = call.function >= Math::gelu && call.function <= Math::faster_gelu_v2;
  const bool works_in_place = is_gelu || call.function == Math::round || call.function == Math::trunc;
  add_scratch(operation, call.scratch, to, {from[0], from[1], from[2]}, works_in_place);
  operation.issue();

  for (size_t done = 0; done < call.count; done += kChunk) {
    const size_t rest = call.count - done;
    Chunk chunk = {rest < kChunk ? rest : kChunk, type, (char*)call.to.data + bytes_of(call.to.type, done), {}};
    for (int i = 0; i < 3 && call.from[i].data; ++i) {
      const MathOperand& source = call.from[i];
      chunk.from[i] = {lane({source.data, source.is_scalar}, done, bytes_of(source.type)), source.is_scalar};
    }
    apply_to_chunk(call, chunk);
  }
  if (call.may_spoil_source && type == Type::float32 && !overlap(to, from[0])) spoil_source(call.name, from[0]);
}

}  // namespace npubench_cpu::ascend
