#include "repeats.h"

#include <string.h>

#include "../include/calls/ordering.h"

namespace npubench_cpu::ascend {
namespace {

constexpr const char* kOperandNames[] = {"dst", "src0", "src1"};
constexpr const char* kBlockStrides[] = {"dst's block stride", "src0's block stride", "src1's block stride"};
constexpr const char* kRepeatStrides[] = {"dst's repeat stride", "src0's repeat stride", "src1's repeat stride"};

struct Mask {
  bool is_counter = false;
  uint64_t words[kMostLanes / 64] = {~0ull, ~0ull, ~0ull, ~0ull};
};
PerCore<Mask> mask;

void take_mask(const char* call, const MaskArgument& argument, int lanes) {
  if (argument.words) {
    mask->words[0] = argument.words[0];
    mask->words[1] = lanes > 64 && !mask->is_counter ? argument.words[1] : 0;
    mask->words[2] = mask->words[3] = 0;
    return;
  }
  require_range(call, "mask", argument.length, 0, INT32_MAX);
  if (argument.length > lanes && !mask->is_counter)
    note("%s%s has a mask of %ld, but a repeat of its type has %d lanes, and it computes no more", call,
         place(site_here()).text, argument.length, lanes);
  set_mask_length(argument.length);
}

struct Span {
  int64_t start, end;

  bool meets(Span other) const { return start < other.end && other.start < end; }
};

// For each block of UB, the last repeat that wrote it, and where that block lay in the repeat.
struct Writer {
  uint64_t repeat;
  int position;
};
constexpr int64_t kMostBlocks = 256 * 1024 / kBlockBytes;
Writer writers[kMostBlocks];
uint64_t repeats_so_far = 1;

}  // namespace

void require_type(const char* call, Type type, TypeSet on_950, TypeSet on_910b) {
  if (is_910b() && !on_910b) error("calls %s%s, which a 910B does not have", call, place(site_here()).text);
  require_type(call, type, is_910b() ? on_910b : on_950);
}

void require_multiple(const char* call, const char* field, int64_t value, int64_t unit) {
  if (value % unit)
    fault("%s%s needs %s to be a multiple of %ld, but it is %ld", call, place(site_here()).text, field, unit, value);
}

void fault_for_overlap(const char* call, const char* source) {
  fault(
      "%s%s has a dst that partly overlaps %s, so it may read what it has just written. Let them start at the same "
      "address, or give dst a buffer of its own",
      call, place(site_here()).text, source);
}

void require_apart(const char* call, const void* dst, size_t dst_bytes, const void* src, size_t src_bytes) {
  const int64_t to = offset_of(dst), from = offset_of(src);
  if (src_bytes && Span{to, to + int64_t(dst_bytes)}.meets({from, from + int64_t(src_bytes)}))
    fault("%s%s has a dst that overlaps a source, which this call does not allow. Give dst a buffer of its own", call,
          place(site_here()).text);
}

void require_in_ub(const char* call, const char* operand, const void* start, int64_t bytes) {
  if (offset_of(start) < 0 || offset_of(start) + bytes > capacity_of(Space::ub))
    fault("%s%s reads %s beyond the end of UB. Check its count and its strides", call, place(site_here()).text,
          operand);
}

void spoil_scratch(const char* call, void* start, size_t bytes) {
  if (is_910b()) pipe_barrier(Pipe::V);
  Operation(call, Pipe::V, Form::tensor)
      .needs("scratch tensor", start, Space::ub)
      .touches(Use::spoil, start, bytes)
      .issue();
}

bool is_idle(const char* call, int64_t count) {
  if (running_core(call).is_cube) return true;
  require_range(call, "count", count, 0, INT32_MAX);
  if (count == 0 && !is_910b())
    note("%s%s has a count or a repeatTime of 0, and the 950 does not promise that it then does nothing. Skip the call",
         call, place(site_here()).text);
  return count == 0;
}

void fill_with(void* to, size_t count, const void* element, size_t element_bytes) {
  if (count == 0) return;
  char* start = static_cast<char*>(to);
  memmove(start, element, element_bytes);
  const size_t bytes = count * element_bytes;
  for (size_t done = element_bytes; done < bytes; done *= 2) memcpy(start + done, start, least(done, bytes - done));
}

Extent first_elements(int64_t count, bool sets_mask) {
  // On a 950, a call with a count always uses it.
  if (sets_mask || !is_910b()) return {true, count, true, {}, {}, {}};
  return repeated(false, {}, {1, 1}, {});
}

Extent repeated(bool sets_mask, MaskArgument mask, Bounded repeats, Strides dst, Strides src0, Strides src1) {
  return {false, 0, sets_mask, mask, repeats, {dst, src0, src1}};
}

void set_mask_mode(bool is_counter) { mask->is_counter = is_counter; }

void set_mask(uint64_t high, uint64_t low) { *mask = {mask->is_counter, {low, high, 0, 0}}; }

const uint64_t* mask_words() { return mask->words; }

void set_mask_length(int64_t length) {
  if (mask->is_counter) return set_mask(0, length);
  for (uint64_t& word : mask->words) {
    word = length >= 64 ? ~0ull : length > 0 ? (1ull << length) - 1 : 0;
    length -= 64;
  }
}

void reset_mask() { *mask = {mask->is_counter}; }

int64_t mask_count(const Extent& extent) {
  if (extent.has_count || !mask->is_counter) return -1;
  if (!extent.sets_mask) return mask->words[0];
  return extent.mask.words ? extent.mask.words[0] : extent.mask.length;
}

Repeats::Repeats(const char* call, const Extent& extent, unsigned widest_bits)
    : call_(call), extent_(extent), lanes_(kRegisterBytes * 8 / widest_bits) {
  if (extent.has_count) *mask = {};
  else if (extent.sets_mask) take_mask(call, extent.mask, lanes_);

  if (extent.has_count || mask->is_counter) {
    const int64_t count = extent.has_count ? extent.count : int64_t(mask->words[0]);
    if (count < 0 && !extent.has_count)
      fault("%s%s runs in counter mode, but nothing has set the count. Call SetVectorMask, or SetMaskNorm", call,
            place(site_here()).text);
    count_ = is_idle(call, count) ? 0 : count;
    repeats_ = divide_up(count_, lanes_);
    return;
  }
  read_mask();
  repeats_ = extent.repeats.checked(call, "repeatTime");
  if (is_idle(call, repeats_)) {
    is_doubtful_ = !is_910b() && !present_core->is_cube;
    repeats_ = is_doubtful_;
  }
  if (reach_ == 0) repeats_ = 0;
}

void Repeats::read_mask() {
  const uint64_t* words = mask->words;
  int on = 0;
  for (int lane = 0; lane < lanes_; ++lane) {
    is_on_[lane] = words[lane / 64] >> lane % 64 & 1;
    on += is_on_[lane];
    if (is_on_[lane]) reach_ = lane + 1;
  }
  is_prefix_ = on == reach_;
}

Layout Repeats::layout(const Operand& operand, int position) const {
  const unsigned bits = bits_of(operand.type);
  if (extent_.has_count) return {operand.data, bits, kBlockBytes, lanes_ * bits / 8};
  // A stride that is never taken may hold anything.
  const Strides& strides = extent_.strides[position];
  const bool has_blocks = repeats_ > 0 && lanes_of(0) * bits > kBlockBytes * 8;
  const int64_t block = has_blocks ? strides.block.checked(call_, kBlockStrides[position]) : 1;
  const int64_t repeat = repeats_ > 1 ? strides.repeat.checked(call_, kRepeatStrides[position]) : 0;
  return {operand.data, bits, block * kBlockBytes, repeat * kBlockBytes};
}

int64_t Repeats::dense_count(const Layout& layout) const {
  if (!is_prefix_ || layout.block_pitch != kBlockBytes) return -1;
  if (repeats_ == 1) return lanes_of(0);
  if (layout.repeat_pitch != lanes_ * layout.bits / 8 || lanes_of(0) != lanes_) return -1;
  return is_counted() ? count_ : repeats_ * lanes_;
}

void Repeats::touch(Operation& operation, Use use, const Layout& layout) const {
  const int64_t count = dense_count(layout);
  if (count >= 0) {
    operation.touches(use, layout.data, (count * layout.bits + 7) / 8);
    return;
  }
  const int64_t distinct = layout.repeat_pitch ? repeats_ : 1;
  for (int64_t repeat = 0; repeat < distinct; ++repeat)
    for_each_stretch(layout, repeat, [&](char* memory, int, size_t bytes) { operation.touches(use, memory, bytes); });
}

void Repeats::load(Register& to, const Layout& layout, int64_t repeat) const {
  if (!is_prefix_ || lanes_of(repeat) < lanes_) to = {};
  for_each_stretch(layout, repeat, [&](char* memory, int at, size_t bytes) { memcpy(to.bytes + at, memory, bytes); });
}

void Repeats::store(const Layout& layout, int64_t repeat, const Register& from) const {
  for_each_stretch(layout, repeat, [&](char* memory, int at, size_t bytes) { memcpy(memory, from.bytes + at, bytes); });
}

void Repeats::refuse_overlap(const Layout& dst, const Layout& source, const char* name, bool may_accumulate) const {
  const auto span_of = [&](const Layout& layout) {
    const int64_t start = offset_of(layout.data);
    return Span{start, start + (layout.at(repeats_ - 1, lanes_of(0) - 1) - layout.data) + 1};
  };
  if (!span_of(dst).meets(span_of(source))) return;
  const bool is_as_wide = dst.bits == source.bits;
  if (is_as_wide && offset_of(dst.data) == offset_of(source.data) && dense_count(dst) >= 0 && dense_count(source) >= 0)
    return;
  may_accumulate = may_accumulate && (dst.repeat_pitch == 0 || source.repeat_pitch == 0);

  const auto for_each_block = [&](const Layout& layout, int64_t repeat, auto visit) {
    for_each_stretch(layout, repeat, [&](char* memory, int at, int64_t bytes) {
      const int64_t start = offset_of(memory), first = start / kBlockBytes;
      for (int64_t block = first; block * kBlockBytes < start + bytes; ++block)
        if (block >= 0 && block < kMostBlocks) visit(writers[block], int(at / kBlockBytes + block - first));
    });
  };
  const uint64_t first_repeat = repeats_so_far;
  for (int64_t repeat = 0; repeat < repeats_; ++repeat) {
    const uint64_t now = repeats_so_far++;
    for_each_block(source, repeat, [&](const Writer& writer, int) {
      if (writer.repeat >= first_repeat && !may_accumulate)
        fault(
            "%s%s reads bytes of %s that an earlier repeat of the same call writes through dst. Give dst a buffer of "
            "its own. To sum over repeats, pass dst as src1 with a repeat stride of 0",
            call_, place(site_here()).text, name);
    });
    for_each_block(dst, repeat, [&](Writer& writer, int position) { writer = {now, position}; });
    // A cast may work in place, since a repeat reads all its lanes before it writes one.
    if (is_as_wide)
      for_each_block(source, repeat, [&](const Writer& writer, int position) {
        if (writer.repeat == now && writer.position != position) fault_for_overlap(call_, name);
      });
  }
}

void read_source(Operation& operation, const Repeats& repeats, const Operand& source, int position) {
  if (source.kind == Operand::Kind::element) {
    operation.needs(kOperandNames[position], source.data, Space::ub, bytes_of(source.type));
    operation.reads(source.data, bytes_of(source.type));
  } else if (source.kind == Operand::Kind::tensor) {
    operation.needs(kOperandNames[position], source.data, Space::ub);
    repeats.touch(operation, Use::read, repeats.layout(source, position));
    ++operation.work.sources;
  }
}

Lanes scalar_of(const Operand& source) {
  if (source.kind == Operand::Kind::absent) return {};
  return {source.kind == Operand::Kind::number ? static_cast<const void*>(&source.bits) : source.data, true};
}

void LaneCall::run(const Kernel& kernel) const {
  const Operand* const sources[] = {&a, &b};
  const Type widest = bits_of(a.type) > bits_of(dst.type) ? a.type : dst.type;
  const Repeats repeats(name, extent, bits_of(widest));
  if (repeats.size() == 0) return;

  Operation operation(name, Pipe::V, Form::tensor);
  operation.work = {instruction, widest, uint32_t(repeats.size()), reads_dst};
  operation.needs("dst", dst.data, Space::ub);
  const Layout to = repeats.layout(dst, 0);
  if (to.block_pitch == 0)
    fault("%s%s has a block stride of 0 for dst, whose result is not defined", name, place(operation.site).text);
  if (repeats.is_doubtful()) {
    repeats.touch(operation, Use::spoil, to);
    return operation.issue();
  }

  Layout from[2] = {};
  Operand numbers[2];
  int64_t count = repeats.dense_count(to);
  for (int i = 0; i < 2; ++i) {
    read_source(operation, repeats, *sources[i], i + 1);
    if (sources[i]->kind != Operand::Kind::tensor) continue;
    from[i] = repeats.layout(*sources[i], i + 1);
    repeats.refuse_overlap(to, from[i], kOperandNames[i + 1], may_accumulate && i == 1);
    // Operands that overlap in part go through registers, as on the hardware.
    const int64_t distance = offset_of(to.data) - offset_of(from[i].data);
    const bool is_apart = distance >= count * from[i].bits / 8 || -distance >= count * to.bits / 8;
    if (repeats.dense_count(from[i]) < 0 || !(is_apart || (to.data == from[i].data && to.bits == from[i].bits)))
      count = -1;
  }
  kernel.name_other_operands(operation, repeats);
  if (reads_dst) repeats.touch(operation, Use::read, to);
  repeats.touch(operation, Use::write, to);
  operation.issue();

  Lanes lanes[2];
  for (int i = 0; i < 2; ++i) {
    numbers[i] = *sources[i];
    if (numbers[i].kind == Operand::Kind::element) {
      memcpy(&numbers[i].bits, numbers[i].data, bytes_of(numbers[i].type));
      numbers[i].kind = Operand::Kind::number;
    }
    lanes[i] = scalar_of(numbers[i]);
  }
  if (count >= 0) {
    for (int64_t first = 0; first < count; first += kMostLanesAtOnce) {
      for (int i = 0; i < 2; ++i)
        if (from[i].data) lanes[i] = {from[i].data + first * from[i].bits / 8};
      kernel.run(least(kMostLanesAtOnce, count - first), to.data + first * to.bits / 8, lanes[0], lanes[1], first);
    }
    return;
  }
  Register result, operands[2];
  for (int64_t repeat = 0; repeat < repeats.size(); ++repeat) {
    for (int i = 0; i < 2; ++i) {
      if (!from[i].data) continue;
      repeats.load(operands[i], from[i], repeat);
      lanes[i] = {operands[i].bytes};
    }
    if (reads_dst) repeats.load(result, to, repeat);
    kernel.run(repeats.lanes_of(repeat), result.bytes, lanes[0], lanes[1], repeat * repeats.lanes());
    repeats.store(to, repeat, result);
  }
}

}  // namespace npubench_cpu::ascend
