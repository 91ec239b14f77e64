// The instructions that compute with the lanes of registers. Only active lanes are computed.
#include "register_lanes.h"

namespace npubench_cpu::ascend {
namespace {

constexpr TypeSet kSigned = set_of(Type::int8, Type::int16, Type::int32, Type::int64);
constexpr TypeSet kWideIntegers = kIntegers & ~kInt8s;

TypeSet types_of(Instruction instruction, bool has_scalar) {
  switch (instruction) {
    case Instruction::abs:
    case Instruction::neg: return kSigned | kHalfAndFloat;
    case Instruction::relu: return set_of(Type::int32, Type::int64) | kHalfAndFloat;
    case Instruction::add:
    case Instruction::sub: return kIntegers | kFloats | kComplex;
    case Instruction::mul: return kWideIntegers | (has_scalar ? kHalfAndFloat : kFloats) | kComplex;
    case Instruction::div: return kWideIntegers | kHalfAndFloat | kComplex;
    case Instruction::max:
    case Instruction::min: return kIntegers | kFloats;
    case Instruction::shift_left:
    case Instruction::shift_right: return kIntegers;
    case Instruction::abs_sub: return set_of(Type::int64) | kHalfAndFloat;
    case Instruction::multiply_add: return has_scalar ? kInt64s | kHalfAndFloat : kWideIntegers | kFloats;
    case Instruction::bit_not:
    case Instruction::bit_and:
    case Instruction::bit_or:
    case Instruction::bit_xor:
    case Instruction::move: return ~set_of(Type::float64, Type::other);
    default: return kHalfAndFloat;
  }
}

TypeSet casts_from(Type type) {
  using T = Type;
  switch (type) {
    case T::int4: return set_of(T::int16, T::float16, T::bfloat16);
    case T::int8: return set_of(T::int16, T::int32, T::float16);
    case T::uint8: return set_of(T::uint16, T::uint32, T::float16);
    case T::int16: return set_of(T::int4, T::uint8) | kInt32s | kHalfAndFloat;
    case T::uint16: return set_of(T::uint8, T::uint32);
    case T::int32: return set_of(T::uint8, T::int64, T::float32) | kInt16s;
    case T::uint32: return set_of(T::uint8) | kInt16s;
    case T::int64: return set_of(T::int32, T::float32);
    case T::fp4_e2m1:
    case T::fp4_e1m2:
    case T::fp8_e8m0: return set_of(T::bfloat16);
    case T::fp8_e4m3:
    case T::fp8_e5m2: return set_of(T::float32);
    case T::hifloat8: return kHalfAndFloat;
    case T::float16: return set_of(T::int4, T::int16, T::int32, T::hifloat8, T::bfloat16, T::float32) | kInt8s;
    case T::bfloat16: return set_of(T::int32, T::fp4_e2m1, T::fp4_e1m2, T::fp8_e8m0) | kHalfAndFloat;
    case T::float32:
      return set_of(T::int16, T::int32, T::int64, T::fp8_e4m3, T::fp8_e5m2, T::hifloat8, T::float16, T::bfloat16);
    default: return 0;
  }
}

[[noreturn]] void refuse_merging(const char* call) {
  error("%s%s does not take MaskMergeMode::MERGING. Use ZEROING, and then Select or Move", call,
        place(site_here()).text);
}

// The active lanes of a source.
class Picked {
 public:
  Picked(Source source, Vector like, const Selection& active) : lanes{source.scalar, true} {
    if (!source.parts) return;
    like.parts = const_cast<VectorRegister*>(source.parts);
    lanes = {active.pick(lanes_of(like, joined_), lane_bytes(like), lane_bytes(like), picked_)};
  }
  Picked(Vector vector, const Selection& active) : Picked({vector.parts, nullptr}, vector, active) {}

  Lanes lanes;

 private:
  uint8_t joined_[kMostBytes], picked_[kMostBytes];
};

// Each result goes to `offset` within its lane of `pitch` bytes. All else becomes zero, unless it merges.
void set_active(Vector to, const Selection& active, const void* results, unsigned bytes, unsigned offset = 0,
                bool is_merging = false) {
  uint8_t joined[kMostBytes];
  uint8_t* const lanes = to.part_count == 1 ? to.parts->bytes : joined;
  if (is_merging) lanes_of(to, joined);
  else memset(lanes, 0, total_bytes(to));
  active.put(lanes + offset, bytes, total_bytes(to) / active.lanes, results);
  if (to.part_count == 2) set_lanes(to, joined);
}

void set_active_bits(MaskRegister& to, const Selection& active, const bool* bits) {
  const unsigned stride = kRegisterBytes / active.lanes;
  uint64_t words[4] = {};
  for (unsigned i = 0; i < active.count; ++i)
    words[active[i] * stride / 64] |= uint64_t(bits[i]) << active[i] * stride % 64;
  memcpy(to.words, words, sizeof words);
}

// How the lanes of two widths meet: each narrow one lies at a position inside a wide one. The mask is the source's.
struct Widths {
  Widths(const char* call, int position, Vector to, Vector from, const MaskRegister& mask)
      : per_lane(bits_of(to.type) == 4 || bits_of(from.type) == 4 ? 2 : 1),
        to_bytes(bytes_of(to.type, per_lane)),
        from_bytes(bytes_of(from.type, per_lane)),
        lanes(least(total_bytes(to) / to_bytes, total_bytes(from) / from_bytes)),
        from_pitch(total_bytes(from) / lanes),
        to_offset(offset_at(call, position, to_bytes, total_bytes(to) / lanes)),
        from_offset(offset_at(call, position, from_bytes, from_pitch)),
        active(&mask, lanes, from_offset) {}

  static unsigned offset_at(const char* call, int position, unsigned bytes, unsigned pitch) {
    if (bytes == pitch || (position < 0 && pitch == 8)) return 0;
    if (position < 0 || position * bytes >= pitch)
      error("%s%s works on types of two widths, so it needs a RegLayout from ZERO to %s", call, place(site_here()).text,
            pitch == 2 * bytes ? "ONE" : "THREE");
    return position * bytes;
  }

  const void* pick(Vector from, uint8_t* spare) const {
    uint8_t* const joined = spare + kMostBytes;
    return active.pick(lanes_of(from, joined) + from_offset, from_bytes, from_pitch, spare);
  }

  unsigned per_lane, to_bytes, from_bytes, lanes, from_pitch, to_offset, from_offset;
  Selection active;
};

void require_cast(const char* call, Type to, Type from) {
  if (!has(casts_from(from), to))
    error("%s%s: no instruction casts a register of %s to %s. Go through a type between them", call,
          place(site_here()).text, name_of(from), name_of(to));
}

}  // namespace

void compute_register(const char* call, Instruction instruction, Mode mode, Vector to, const MaskRegister* mask,
                      Source a, Source b, Source c) {
  if (const TypeSet types = types_of(instruction, b.scalar); !has(types, to.type)) require_type(call, to.type, types);
  const bool can_merge = instruction == Instruction::add || instruction == Instruction::max ||
                         instruction == Instruction::min || instruction == Instruction::move;
  if (mode.is_merging && (!can_merge || b.scalar)) refuse_merging(call);
  const Selection active(mask, lane_count(to));
  RegisterOperation operation(call, instruction, to.type);
  operation.work.is_merging = mode.is_merging;
  if (mode.is_merging && !active.is_all()) operation.in(to);
  operation.in(a.parts).in(b.parts).in(c.parts).in(mask).out(to).issue();

  const Picked x(a, to, active), y(b, to, active), z(c, to, active);
  uint8_t spare[kMostBytes];
  const bool is_direct = active.is_all() && to.part_count == 1;
  void* const results = is_direct ? to.parts->bytes : spare;
  if (instruction == Instruction::move) memmove(results, x.lanes.data, active.count * lane_bytes(to));
  else compute(instruction, to.type, active.count, results, x.lanes, y.lanes, z.lanes, mode.keeps_subnormals);
  if (!is_direct) set_active(to, active, results, lane_bytes(to), 0, mode.is_merging);
}

void compare_registers(const char* call, Comparison comparison, MaskRegister& to, Vector a, Source b,
                       const MaskRegister& mask) {
  require_type(call, a.type, kIntegers | kFloats);
  const Selection active(&mask, lane_count(a));
  RegisterOperation(call, Instruction::compare, a.type).in(a).in(b.parts).in(&mask).out(to).issue();
  bool results[kRegisterBytes];
  compare(comparison, a.type, active.count, results, Picked(a, active).lanes, Picked(b, a, active).lanes);
  set_active_bits(to, active, results);
}

void cast_register(const char* call, CastMode mode, Vector to, Vector from, const MaskRegister& mask) {
  require_cast(call, to.type, from.type);
  if (mode.is_merging) refuse_merging(call);
  const Widths widths(call, mode.position, to, from, mask);
  RegisterOperation(call, Instruction::convert, from.type).in(from).in(&mask).out(to).issue();
  uint8_t spare[2 * kMostBytes], results[kMostBytes];
  convert(to.type, from.type, widths.active.count * widths.per_lane, results, widths.pick(from, spare), mode.rounding,
          mode.saturation);
  set_active(to, widths.active, results, widths.to_bytes, widths.to_offset);
}

void round_register(const char* call, Rounding rounding, Vector to, Vector from, const MaskRegister& mask) {
  require_type(call, to.type, kFloats);
  const Selection active(&mask, lane_count(to));
  RegisterOperation(call, Instruction::truncate, to.type).in(from).in(&mask).out(to).issue();
  uint8_t results[kRegisterBytes];
  convert(to.type, to.type, active.count, results, Picked(from, active).lanes.data, rounding);
  set_active(to, active, results, lane_bytes(to));
}

void exp_of_difference(const char* call, int position, Vector to, Vector a, Vector b, const MaskRegister& mask) {
  require_type(call, to.type, set_of(Type::float32));
  require_type(call, a.type, kHalfAndFloat);
  const Widths widths(call, position, to, a, mask);
  RegisterOperation(call, Instruction::exp_sub, a.type).in(a).in(b).in(&mask).out(to).issue();
  uint8_t spare[2][2 * kMostBytes];
  float wide[2][kChunk], results[kChunk];
  const unsigned count = widths.active.count;
  compute(Instruction::exp_sub, Type::float32, count, results,
          {float_chunk(a.type, {widths.pick(a, spare[0])}, 0, count, wide[0])},
          {float_chunk(a.type, {widths.pick(b, spare[1])}, 0, count, wide[1])});
  set_active(to, widths.active, results, sizeof(float));
}

void scale_and_cast(const char* call, int position, Vector to, Vector from, float scale, const MaskRegister& mask) {
  require_type(call, to.type, set_of(Type::float16));
  require_type(call, from.type, set_of(Type::float32));
  const Widths widths(call, position, to, from, mask);
  RegisterOperation(call, Instruction::convert, from.type).in(from).in(&mask).out(to).issue();
  uint8_t products[kRegisterBytes], results[kRegisterBytes];
  const Selection& active = widths.active;
  compute(Instruction::mul, from.type, active.count, products, Picked(from, active).lanes, {&scale, true});
  convert(to.type, from.type, active.count, results, products, Rounding::nearest_away);
  set_active(to, active, results, widths.to_bytes, widths.to_offset);
}

void complex_magnitude(const char* call, Vector to, Vector from, const MaskRegister& mask) {
  require_type(call, from.type, kComplex);
  require_type(call, to.type, set_of(from.type == Type::complex32 ? Type::float16 : Type::float32));
  if (from.part_count != 2) lacks("Abs of a complex register with RegTraitNumOne");
  VectorRegister squares[2];
  for (int part = 0; part < 2; ++part)
    compute_register(call, Instruction::mul, {}, {&squares[part], to.type, 1}, &mask, {&from.parts[part], nullptr},
                     {&from.parts[part], nullptr});
  compute_register(call, Instruction::add, {}, to, &mask, {&squares[0], nullptr}, {&squares[1], nullptr});
  compute_register(call, Instruction::sqrt, {}, to, &mask, {to.parts, nullptr});
}

void add_with_carry(const char* call, Instruction instruction, MaskRegister& carry, Vector to, Vector a, Vector b,
                    const MaskRegister* carry_in, const MaskRegister& mask) {
  require_type(call, to.type, kInt32s);
  const Selection active(&mask, lane_count(to));
  RegisterOperation(call, instruction, to.type).in(a).in(b).in(carry_in).in(&mask).out(to).out(carry).issue();
  const bool subtracts = instruction == Instruction::sub;
  uint32_t sums[kChunk];
  bool carries[kChunk];
  for (unsigned i = 0; i < active.count; ++i) {
    const uint32_t x = index_at(a.parts->bytes, 4, active[i]), y = index_at(b.parts->bytes, 4, active[i]);
    const bool carried = carry_in ? bit_of(carry_in->words, 4 * active[i]) : subtracts;
    const uint64_t sum = uint64_t(x) + (subtracts ? ~y : y) + carried;
    sums[i] = sum;
    carries[i] = sum >> 32;
  }
  set_active(to, active, sums, sizeof(uint32_t));
  set_active_bits(carry, active, carries);
}

void multiply_long(const char* call, Vector low, Vector high, Vector a, Vector b, const MaskRegister& mask) {
  require_type(call, a.type, kInt32s);
  const Selection active(&mask, lane_count(a));
  RegisterOperation(call, Instruction::mul, a.type).in(a).in(b).in(&mask).out(low).out(high).issue();
  int64_t x[kChunk], y[kChunk];
  load_integers(a.type, Picked(a, active).lanes, 0, active.count, x);
  load_integers(a.type, Picked(b, active).lanes, 0, active.count, y);
  uint32_t lows[kChunk], highs[kChunk];
  for (unsigned i = 0; i < active.count; ++i) {
    const uint64_t product = uint64_t(x[i]) * y[i];
    lows[i] = product;
    highs[i] = product >> 32;
  }
  set_active(low, active, lows, sizeof(uint32_t));
  set_active(high, active, highs, sizeof(uint32_t));
}

void reduce_register(const char* call, Instruction instruction, Group group, Vector to, Vector from,
                     const MaskRegister& mask) {
  const TypeSet integers = group == Group::whole ? kWideIntegers : kInt16s | kInt32s;
  require_type(call, from.type, group == Group::pair ? kHalfAndFloat : kHalfAndFloat | integers);
  Type type = from.type;
  if (instruction == Instruction::reduce_sum && has(kInt16s, type))
    type = type == Type::int16 ? Type::int32 : Type::uint32;
  require_type(call, to.type, set_of(type));
  const Instruction cost = group == Group::whole   ? instruction
                           : group == Group::block ? Instruction::reduce_blocks
                                                   : Instruction::reduce_pairs;
  RegisterOperation(call, cost, from.type).in(from).in(&mask).out(to).issue();

  const unsigned count = lane_count(from), bytes = lane_bytes(to);
  const Selection active(&mask, count);
  bool is_active[kRegisterBytes] = {};
  if (!active.is_all())
    for (unsigned i = 0; i < active.count; ++i) is_active[active[i]] = true;
  uint8_t spare[kMostBytes], results[kMostBytes] = {};
  const uint8_t* lanes = lanes_of(from, spare);
  if (type != from.type) convert(type, from.type, count, spare, lanes, Rounding::nearest_even), lanes = spare;
  const unsigned size = group == Group::whole ? count : group == Group::block ? count / 8 : 2;
  for (unsigned first = 0; first < count; first += size) {
    const uint64_t index = reduce(instruction, type, size, results + first / size * bytes, lanes + first * bytes,
                                  active.is_all() ? nullptr : is_active + first);
    if (group == Group::whole) memcpy(results + bytes, &index, bytes);
  }
  set_lanes(to, results);
}

}  // namespace npubench_cpu::ascend
