// Comparisons, which give a bit for each lane, and the calls that pick lanes by such bits.
#include <string.h>

#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

struct CompareMask {
  uint8_t bytes[16] = {};
};
PerCore<CompareMask> compare_mask;

bool bit_at(const void* bits, int64_t index) { return static_cast<const uint8_t*>(bits)[index / 8] >> index % 8 & 1; }

// One repeat of a source of any kind.
Lanes lanes_of(const Repeats& repeats, const Operand& source, int position, int64_t repeat, Register& spare) {
  if (source.kind != Operand::Kind::tensor) return scalar_of(source);
  repeats.load(spare, repeats.layout(source, position), repeat);
  return {spare.bytes};
}

// Eight bools become one byte.
uint8_t packed(const bool* bools) {
  uint64_t word;
  memcpy(&word, bools, 8);
  return word * 0x0102040810204080ull >> 56;
}

template <class Lane>
void select_lanes(size_t count, void* to, const uint8_t* bits, int64_t first, int64_t period, Lanes a, Lanes b) {
  const Lane *ones = static_cast<const Lane*>(a.data), *zeros = static_cast<const Lane*>(b.data);
  const size_t a_step = !a.is_scalar, b_step = !b.is_scalar;
  for (size_t lane = 0; lane < count; ++lane) {
    const Lane taken = -Lane(bit_at(bits, (first + lane) & (period - 1)));
    static_cast<Lane*>(to)[lane] = (ones[lane * a_step] & taken) | (zeros[lane * b_step] & ~taken);
  }
}

struct Selection : Kernel {
  const uint8_t* bits;
  int64_t period;  // after so many lanes the bits start again. It is a power of two
  size_t lane_bytes;

  Selection(const void* bits, int64_t period, size_t lane_bytes)
      : bits(static_cast<const uint8_t*>(bits)), period(period), lane_bytes(lane_bytes) {}

  void run(size_t count, void* to, Lanes a, Lanes b, int64_t first) const override {
    const auto select = lane_bytes == 1   ? select_lanes<uint8_t>
                        : lane_bytes == 2 ? select_lanes<uint16_t>
                        : lane_bytes == 4 ? select_lanes<uint32_t>
                                          : select_lanes<uint64_t>;
    select(count, to, bits, first, period, a, b);
  }

  void name_other_operands(Operation& operation, const Repeats& repeats) const override {
    if (!is_local(bits) && bits) return;
    const int64_t lanes = (repeats.size() - 1) * repeats.lanes() + repeats.lanes_of(repeats.size() - 1);
    operation.needs("selMask", bits, Space::ub).reads(bits, divide_up(least(lanes, period), 8));
  }
};

// The patterns of GatherMask, for eight lanes.
constexpr uint8_t kPatterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};

}  // namespace

void compare_tensors(const char* call, Comparison comparison, const Extent& given, const Operand& dst, const Operand& a,
                     const Operand& b) {
  const bool is_to_register = dst.kind == Operand::Kind::absent;
  const TypeSet old_types = kHalfAndFloat | (comparison == Comparison::equal ? set_of(Type::int32) : 0);
  if (is_to_register) require_type(call, a.type, kHalfAndFloat);
  else require_type(call, a.type, kIntegers | kHalfAndFloat | kBFloat | set_of(Type::float64), old_types);

  Extent extent = given;
  const int64_t lanes = kRegisterBytes / bytes_of(a.type), tail = extent.has_count ? extent.count % lanes : 0;
  if (tail > 0) {
    note(
        "%s%s skips the last %ld of its %ld elements, since it compares whole repeats of 256 bytes. Round the count up",
        call, place(site_here()).text, tail, extent.count);
    extent.count -= tail;
    if (extent.count == 0) return;
  }
  // A 910B compares every lane of a repeat.
  if (is_910b() && !is_to_register && !extent.has_count && mask_count(extent) < 0)
    extent.sets_mask = true, extent.mask = lanes;
  const Repeats repeats(call, extent, bits_of(a.type));
  if (repeats.size() == 0) return;

  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::compare, a.type, uint32_t(repeats.size())};
  if (!is_to_register)
    operation.needs("dst", dst.data, Space::ub)
        .touches(repeats.is_doubtful() ? Use::spoil : Use::write, dst.data, repeats.size() * lanes / 8);
  if (repeats.is_doubtful()) return operation.issue();
  read_source(operation, repeats, a, 1);
  read_source(operation, repeats, b, 2);
  operation.issue();

  uint8_t* to = is_to_register ? compare_mask->bytes : reinterpret_cast<uint8_t*>(dst.data);
  Register first, second;
  bool results[kMostLanes];
  for (int64_t repeat = 0; repeat < (is_to_register ? 1 : repeats.size()); ++repeat) {
    compare(comparison, a.type, lanes, results, lanes_of(repeats, a, 1, repeat, first),
            lanes_of(repeats, b, 2, repeat, second));
    if (!extent.has_count)
      for (int lane = 0; lane < lanes; ++lane) results[lane] &= repeats.is_on(repeat, lane);
    for (int lane = 0; lane < lanes; lane += 8) *to++ = packed(results + lane);
  }
}

void move_compare_mask(const Operand& tensor, bool is_to_register) {
  const char* call = is_to_register ? "SetCmpMask" : "GetCmpMask";
  if (running_core(call).is_cube) return;
  CompareMask& mask = *compare_mask;
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::mask, tensor.type};
  operation.needs("tensor", tensor.data, Space::ub, sizeof mask);
  operation.touches(is_to_register ? Use::read : Use::write, tensor.data, sizeof mask).issue();
  if (is_to_register) memcpy(mask.bytes, tensor.data, sizeof mask);
  else memcpy(tensor.data, mask.bytes, sizeof mask);
}

void select(SelectMode mode, const Extent& extent, const Operand& dst, Operand bits, const Operand& a, Operand b) {
  require_type("Select", dst.type, kIntegers | kHalfAndFloat | kBFloat | kComplex, kHalfAndFloat);
  CompareMask held = *compare_mask;
  uint64_t word;
  memcpy(&word, held.bytes, sizeof word);
  if (b.kind == Operand::Kind::absent) b = {Operand::Kind::number, dst.type, nullptr, word};
  if (bits.kind == Operand::Kind::absent) {
    const bool holds_address = mode == SelectMode::two_tensors;
    bits.data = holds_address ? local_pointer(Space::ub, uint32_t(word)) : reinterpret_cast<char*>(held.bytes);
  }
  const bool has_scalar = a.kind != Operand::Kind::tensor || b.kind != Operand::Kind::tensor;
  if (has_scalar != (mode == SelectMode::tensor_and_scalar))
    fault("Select%s gets %s, which its selMode does not take. Use %s", place(site_here()).text,
          has_scalar ? "a scalar" : "two tensors", has_scalar ? "VSEL_TENSOR_SCALAR_MODE" : "VSEL_TENSOR_TENSOR_MODE");
  const size_t lane_bytes = bytes_of(dst.type);
  const int64_t period = mode == SelectMode::one_repeat_of_bits ? kRegisterBytes / lane_bytes : int64_t(1) << 62;
  LaneCall{"Select", Instruction::select, extent, dst, a, b}.run(Selection(bits.data, period, lane_bytes));
}

uint64_t gather_by_mask(const Operand& dst, const Operand& src, const Operand& bits, int pattern, bool is_counted,
                        int64_t count, Bounded repeat_count, Strides strides, Bounded pattern_stride) {
  const char* call = "GatherMask";
  require_type(call, src.type, k16And32Bits | kInt8s, k16And32Bits);
  set_mask_mode(false);
  const bool has_bits = bits.kind != Operand::Kind::absent;
  if (!has_bits) require_range(call, "src1Pattern", pattern, 1, 7);
  const int64_t element = bytes_of(src.type), repeats = repeat_count.checked(call, "repeatTimes");
  const int64_t lanes = is_counted ? count : kRegisterBytes / element;
  if (is_idle(call, lanes) || is_idle(call, repeats)) return 0;
  const Layout from{src.data, bits_of(src.type), strides.block.checked(call, "src0BlockStride") * kBlockBytes,
                    repeats > 1 ? strides.repeat.checked(call, "src0RepeatStride") * kBlockBytes : 0};
  const int64_t bits_pitch =
      has_bits && repeats > 1 ? pattern_stride.checked(call, "src1RepeatStride") * kBlockBytes : 0;
  const auto for_each_kept = [&](auto visit) {
    for (int64_t repeat = 0; repeat < repeats; ++repeat)
      for (int64_t lane = 0; lane < lanes; ++lane)
        if (has_bits ? bit_at(bits.data + repeat * bits_pitch, lane) : bit_at(&kPatterns[pattern], lane % 8))
          visit(from.at(repeat, lane));
  };

  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::squeeze, src.type, uint32_t(repeats * registers_for(lanes * element)), 1};
  operation.needs("dst", dst.data, Space::ub).needs("src0", src.data, Space::ub);
  if (has_bits) {
    operation.needs("src1Pattern", bits.data, Space::ub);
    require_in_ub(call, "src1Pattern", bits.data, (repeats - 1) * bits_pitch + divide_up(lanes, 8));
    operation.reads(bits.data, divide_up(lanes, 8), bits_pitch ? repeats : 1, bits_pitch);
  }
  for (int64_t repeat = 0; repeat < repeats; ++repeat)
    for (int64_t lane = 0; lane < lanes; lane += kBlockBytes / element)
      operation.reads(from.at(repeat, lane), least(kBlockBytes, (lanes - lane) * element));
  uint64_t kept = 0;
  for_each_kept([&](const char*) { ++kept; });
  operation.writes(dst.data, kept * element).issue();

  // A replay may have changed the bits.
  uint64_t found = 0;
  for_each_kept([&](const char* lane) {
    if (found < kept) memmove(dst.data + found * element, lane, element);
    ++found;
  });
  return found;
}

}  // namespace npubench_cpu::ascend
