// Cast and its relatives, with the pairs of types and the rounding modes that each chip takes.
#include "casts.h"

#include <string.h>

#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

// A bit for each RoundMode.
constexpr const char* kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                      "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
constexpr unsigned kNone = 1, kRint = 2, kRound = 16, kTrunc = 32, kOdd = 64, kHybrid = 128, kRounded = 0x3e;
constexpr unsigned kAnyMode = 0xff;

struct Casts {
  TypeSet from, to;
  unsigned modes;
};

template <class... Types>
constexpr TypeSet of(Types... types) {
  return set_of(types...);
}

using T = Type;

constexpr Casts kOnBothChips[] = {
    {kInt8s | of(T::int4), of(T::float16), kNone},
    {of(T::int16, T::float16, T::bfloat16), of(T::float32), kNone},
    {of(T::int32), of(T::int16, T::int64), kNone},
    {of(T::int64), of(T::int32), kNone},
    {of(T::int32), of(T::float16), kAnyMode},
    {of(T::int16), of(T::float16), kRounded},
    {of(T::int32, T::int64), of(T::float32), kRounded},
    {of(T::float16), kInt8s | of(T::int4, T::int16, T::int32), kRounded},
    {of(T::bfloat16), of(T::int32), kRounded},
    {of(T::float32), of(T::int16, T::int32, T::int64, T::bfloat16, T::float32), kRounded},
    {of(T::float32), of(T::float16), kRounded | kNone | kOdd},
};

// The reference lists these for the 910B alone.
constexpr Casts kOn910b[] = {
    {of(T::int16), of(T::float16), kNone},
    {of(T::int32), of(T::float32), kNone},
    {of(T::float16), kInt8s | of(T::int4), kNone},
};

constexpr Casts kOn950[] = {
    {of(T::int4), of(T::int16, T::bfloat16), kNone},
    {of(T::int8), of(T::int16, T::int32), kNone},
    {of(T::uint8), of(T::uint16, T::uint32), kNone},
    {of(T::int16), kInt32s | of(T::int4, T::uint8), kNone},
    {of(T::uint16), of(T::uint8, T::uint32), kNone},
    {kInt32s, kInt16s | of(T::uint8), kNone},
    {of(T::fp4_e2m1, T::fp4_e1m2), of(T::bfloat16), kNone},
    {of(T::hifloat8), kHalfAndFloat, kNone},
    {of(T::fp8_e4m3, T::fp8_e5m2), of(T::float32), kNone},
    {kHalfAndFloat, of(T::hifloat8), kRound | kHybrid},
    {of(T::float16), of(T::bfloat16), kRounded},
    {of(T::bfloat16), of(T::float16, T::fp4_e2m1, T::fp4_e1m2), kRounded},
    {of(T::float32), of(T::fp8_e4m3, T::fp8_e5m2), kRint},
    {of(T::int64), of(T::float64), kRounded},
    {of(T::float64), of(T::bfloat16, T::float32), kRounded},
    {of(T::float64), of(T::int32, T::int64), kTrunc},
};

template <size_t kSize>
unsigned modes_in(const Casts (&table)[kSize], Type to, Type from) {
  unsigned modes = 0;
  for (const Casts& casts : table)
    if (has(casts.from, from) && has(casts.to, to)) modes |= casts.modes;
  return modes;
}

void require_mode(Type to, Type from, int mode) {
  const unsigned old_modes = modes_in(kOn910b, to, from), wanted = mode < 8 ? 1u << mode : 0;
  const unsigned modes = modes_in(kOnBothChips, to, from) | (is_910b() ? old_modes : modes_in(kOn950, to, from));
  if (modes & wanted) return;
  const Text where = place(site_here());
  if (old_modes & wanted)
    return note("Cast%s goes from %s to %s with CAST_NONE, which the reference lists only for the 910B. Use CAST_RINT",
                where.text, name_of(from), name_of(to));
  if (!modes)
    error("Cast%s cannot go from %s to %s on the %s. %s", where.text, name_of(from), name_of(to), chip().name,
          from == to ? "Copy the tensor" : "Cast in two steps, through half or float");
  Text list{};
  for (int each = 0; each < 8; ++each)
    if (modes >> each & 1) list = format("%s%s%s", list.text, *list.text ? ", " : "", kModeNames[each]);
  error("Cast%s from %s to %s does not take %s on the %s. It takes %s", where.text, name_of(from), name_of(to),
        wanted ? kModeNames[mode] : "this mode", chip().name, list.text);
}

constexpr int kLanesOfABlock = 16;

struct Dequantizers {
  Dequantizer of_lane[kLanesOfABlock];
};
PerCore<Dequantizers> dequantizers;

struct Conversion : Kernel {
  Type to_type, from_type;
  Rounding rounding;

  Conversion(Type to, Type from, Rounding rounding) : to_type(to), from_type(from), rounding(rounding) {}

  void run(size_t count, void* to, Lanes from, Lanes, int64_t) const override {
    if (to_type == T::float16 && from_type == T::int32) dequantize_to_half(count, to, from.data);
    else convert(to_type, from_type, count, to, from.data, rounding);
  }
};

Type part_of(Type type) { return type == T::complex32 ? T::float16 : T::float32; }

// The hardware keeps 10 bits of a scale's fraction, and 9 bits of the scaled value before it adds the offset.
uint8_t quantize(int16_t value, const Dequantizer& by) {
  const float scale = bits_as<float>(bits_as<uint32_t>(by.scale) & 0xffffe000u);
  const auto clamp = [](float x, float low, float high) { return x < low ? low : x > high ? high : x; };
  const float shifted = clamp(__builtin_rintf(value * scale), -256, 255) + (int16_t(by.offset << 7) >> 7);
  return int(by.is_signed ? clamp(shifted, -128, 127) : clamp(shifted, 0, 255));
}

}  // namespace

void dequantize_to_half(size_t count, void* to, const void* from) {
  const float scale = dequantizers->of_lane->scale;
  float scaled[kMostLanesAtOnce];
  convert(T::float32, T::int32, count, scaled, from, Rounding::nearest_even);
  compute(Instruction::mul, T::float32, count, scaled, {scaled}, {&scale, true});
  convert(T::float16, T::float32, count, to, scaled, Rounding::nearest_even);
}

void cast(const Extent& extent, const Operand& dst, const Operand& src, int mode, Rounding rounding) {
  if (has(kComplex, dst.type) && has(kComplex, src.type) && extent.has_count)
    return cast(first_elements(2 * extent.count), {dst.kind, part_of(dst.type), dst.data},
                {src.kind, part_of(src.type), src.data}, mode, rounding);
  require_mode(dst.type, src.type, mode);
  if (extent.has_count && (bits_of(dst.type) == 4 || bits_of(src.type) == 4))
    require_multiple("Cast", "the count of a type of 4 bits", extent.count, 2);
  const Instruction instruction = dst.type == src.type ? Instruction::truncate : Instruction::convert;
  LaneCall{"Cast", instruction, extent, dst, src, {}}.run(Conversion(dst.type, src.type, rounding));
}

void truncate(int64_t count, const Operand& dst, const Operand& src, Rounding rounding) {
  require_type("Truncate", dst.type, kHalfAndFloat | kBFloat, 0);
  LaneCall{"Truncate", Instruction::truncate, first_elements(count), dst, src, {}}.run(
      Conversion(dst.type, src.type, rounding));
}

void set_dequantizers(const Dequantizer* given, int count) {
  for (int lane = 0; lane < kLanesOfABlock; ++lane) dequantizers->of_lane[lane] = given[lane % count];
}

void cast_dequantized(const Extent& extent, const Operand& dst, const Operand& src, bool is_by_lane,
                      bool is_high_half) {
  const char* call = "CastDequant";
  require_type(call, src.type, of(T::int16, T::int32));
  require_type("CastDequant, for its dst,", dst.type, src.type == T::int32 ? of(T::float16) : kInt8s);
  if (src.type == T::int32)
    return LaneCall{call, Instruction::convert, extent, dst, src, {}}.run(Conversion(dst.type, src.type, {}));

  // Each block of the source gives one half of a block of dst.
  const Repeats repeats(call, extent, 16);
  if (repeats.size() == 0) return;
  const Dequantizer* by = dequantizers->of_lane;
  const Layout from = repeats.layout(src, 1), blocks = repeats.layout({dst.kind, src.type, dst.data}, 0);
  const auto for_each_lane = [&](auto visit) {
    for (int64_t repeat = 0; repeat < repeats.size(); ++repeat)
      for (int lane = 0; lane < repeats.lanes(); ++lane) {
        const int inner = lane % kLanesOfABlock;
        char* to = blocks.at(repeat, lane - inner) + is_high_half * kLanesOfABlock + inner;
        if (repeats.is_on(repeat, lane)) visit(to, from.at(repeat, lane), by[is_by_lane ? inner : 0]);
      }
  };
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::convert, src.type, uint32_t(repeats.size())};
  read_source(operation.needs("dst", dst.data, Space::ub), repeats, src, 1);
  for_each_lane([&](char* to, const char*, const Dequantizer&) { operation.writes(to, 1); });
  operation.issue();
  for_each_lane([](char* to, const char* value, const Dequantizer& dequantizer) {
    *to = quantize(*reinterpret_cast<const int16_t*>(value), dequantizer);
  });
}

}  // namespace npubench_cpu::ascend
