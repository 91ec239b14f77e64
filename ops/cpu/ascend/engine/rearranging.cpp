#include "../include/calls/rearranging.h"

#include <string.h>

#include <vector>

#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

constexpr TypeSet kMovable = kIntegers | kHalfAndFloat | kBFloat;

// The places in one tensor that a tensor of offsets names.
class Places {
 public:
  Places(const char* call, const Operand& tensor, const Operand& offsets, int64_t base, int64_t bytes)
      : call_(call),
        start_(tensor.data),
        offsets_(reinterpret_cast<const uint32_t*>(offsets.data)),
        base_(base),
        bytes_(bytes),
        room_(int64_t(capacity_of(Space::ub)) - offset_of(start_) - bytes) {}

  char* checked(int64_t index) const {
    const int64_t offset = uint32_t(base_ + offsets_[index]);
    if (offset > room_ || offset & (bytes_ - 1))
      fault("%s%s gets the offset %ld for element %ld, which %s. Offsets count bytes, and each must be set", call_,
            place(site_here()).text, offset, index,
            offset > room_ ? "lies beyond UB" : format("is no multiple of %ld", bytes_).text);
    return start_ + offset;
  }

  // A replay may have changed the offsets after they were checked.
  char* at(int64_t index) const { return start_ + least(uint32_t(base_ + offsets_[index]), room_); }

 private:
  const char* call_;
  char* start_;
  const uint32_t* offsets_;
  int64_t base_, bytes_, room_;
};

// visit(lane, index of its offset) for the lanes of one repeat that are on.
template <class Visit>
void for_each_lane(const Repeats& repeats, int64_t repeat, Visit visit) {
  for (int lane = 0; lane < repeats.lanes_of(repeat); ++lane)
    if (repeats.is_on(repeat, lane)) visit(lane, repeat * repeats.lanes() + lane);
}

void read_offsets(Operation& operation, const Repeats& repeats, const Operand& dst, const Operand& src,
                  const Operand& offsets) {
  operation.needs("dst", dst.data, Space::ub).needs("src", src.data, Space::ub);
  operation.needs("tensor of offsets", offsets.data, Space::ub);
  require_in_ub(operation.name, "the offsets", offsets.data, (repeats.size() - 1) * repeats.lanes() * 4);
  repeats.touch(operation, Use::read, {offsets.data, 32, kBlockBytes, 4 * repeats.lanes()});
}

// The elements that a Gather reads. They are named in the order of their addresses, so that neighbours are joined.
class Picked {
 public:
  void add(size_t element) {
    if (element / 64 >= words_.size()) words_.resize(element / 64 + 1);
    words_[element / 64] |= 1ull << element % 64;
  }

  void name_in(Operation& operation, const char* start, size_t element_bytes) {
    for (size_t word = 0; word < words_.size(); ++word)
      for (uint64_t bits = words_[word]; bits; bits &= bits - 1)
        operation.reads(start + (word * 64 + __builtin_ctzll(bits)) * element_bytes, element_bytes);
    words_.clear();
  }

 private:
  std::vector<uint64_t> words_;
} picked;

// Block i of dst, where a repeat has eight.
struct Blocks {
  Layout layout;
  int64_t count;

  Blocks(const char* call, const Operand& dst, int64_t repeats, Strides strides) : count(8 * repeats) {
    const int64_t block = strides.block.checked(call, "dstBlkStride");
    const int64_t repeat = repeats > 1 ? strides.repeat.checked(call, "dstRepStride") : 0;
    layout = {dst.data, 8 * kBlockBytes, (block ? block : 1) * kBlockBytes, repeat * kBlockBytes};
  }

  char* operator[](int64_t index) const { return layout.at(index / 8, index % 8); }
};

constexpr int kListSize = 16;

char* listed_block(uint64_t address) {
  return is_local(reinterpret_cast<void*>(address)) ? reinterpret_cast<char*>(address)
                                                    : local_pointer(Space::ub, uint32_t(address));
}

}  // namespace

void gather_elements(const Extent& extent, const Operand& dst, const Operand& src, const Operand& offsets,
                     int64_t base) {
  require_type("Gather", dst.type, kMovable, k16And32Bits);
  const Repeats repeats("Gather", extent, bits_of(dst.type));
  if (repeats.size() == 0 || repeats.is_doubtful()) return;
  const size_t element = bytes_of(dst.type);
  Operation operation("Gather", Pipe::V, Form::tensor);
  operation.work = {Instruction::gather, dst.type, uint32_t(repeats.size()), 1};
  read_offsets(operation, repeats, dst, src, offsets);
  const Places places("Gather", src, offsets, base, element);
  for (int64_t repeat = 0; repeat < repeats.size(); ++repeat)
    for_each_lane(repeats, repeat, [&](int, int64_t index) {
      picked.add((places.checked(index) - src.data) >> __builtin_ctz(element));
    });
  picked.name_in(operation, src.data, element);
  const Layout to = repeats.layout(dst, 0);
  repeats.touch(operation, Use::write, to);
  operation.issue();

  Register values;
  for (int64_t repeat = 0; repeat < repeats.size(); ++repeat) {
    for_each_lane(repeats, repeat,
                  [&](int lane, int64_t index) { memcpy(values.bytes + lane * element, places.at(index), element); });
    repeats.store(to, repeat, values);
  }
}

void scatter_elements(const Extent& extent, const Operand& dst, const Operand& src, const Operand& offsets,
                      int64_t base) {
  require_type("Scatter", dst.type, kMovable, 0);
  const Repeats repeats("Scatter", extent, bits_of(dst.type));
  if (repeats.size() == 0 || repeats.is_doubtful()) return;
  const size_t element = bytes_of(dst.type);
  Operation operation("Scatter", Pipe::V, Form::tensor);
  operation.work = {Instruction::scatter, dst.type, uint32_t(repeats.size()), 2};
  read_offsets(operation, repeats, dst, src, offsets);
  const Layout from = repeats.layout(src, 0);
  require_in_ub("Scatter", "src", src.data, from.at(repeats.size() - 1, 0) - src.data);
  repeats.touch(operation, Use::read, from);
  const Places places("Scatter", dst, offsets, base, element);
  const auto for_each_move = [&](auto visit) {
    for (int64_t repeat = 0; repeat < repeats.size(); ++repeat)
      for_each_lane(repeats, repeat, [&](int lane, int64_t index) { visit(index, from.at(repeat, lane)); });
  };

  // Where two different values go to one place, the hardware may keep either.
  struct Claim {
    const char* value;
    bool is_contested;
  };
  static std::vector<Claim> claims(chip().capacity[int(Space::ub)]);
  const auto claim_at = [&](const char* to) -> Claim& { return claims[offset_of(to) / element]; };
  for_each_move([&](int64_t index, const char*) { claim_at(places.checked(index)) = {}; });
  for_each_move([&](int64_t index, const char* value) {
    Claim& claim = claim_at(places.at(index));
    claim = {value, claim.is_contested || (claim.value && memcmp(claim.value, value, element))};
  });
  for_each_move([&](int64_t index, const char*) {
    operation.touches(claim_at(places.at(index)).is_contested ? Use::spoil : Use::write, places.at(index), element);
  });
  operation.issue();
  for_each_move([&](int64_t index, const char* value) {
    if (!claim_at(places.at(index)).is_contested) memmove(places.at(index), value, element);
  });
}

void gather_blocks(const Operand& dst, const Operand& src, const Operand& offsets, Bounded repeats, Strides strides) {
  const char* call = "Gatherb";
  require_type(call, dst.type, kMovable, set_of(Type::uint16, Type::uint32));
  if (is_idle(call, repeats.checked(call, "repeatTime"))) return;
  const Blocks blocks(call, dst, repeats.given, strides);
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::gather, dst.type, uint32_t(repeats.given), 1};
  operation.needs("dst", dst.data, Space::ub).needs("src", src.data, Space::ub);
  operation.needs("offset", offsets.data, Space::ub).reads(offsets.data, 4 * blocks.count);
  const Places places(call, src, offsets, 0, kBlockBytes);
  for (int64_t i = 0; i < blocks.count; ++i) operation.reads(places.checked(i), kBlockBytes);
  for (int64_t i = 0; i < blocks.count; ++i) operation.writes(blocks[i], kBlockBytes);
  operation.issue();
  for (int64_t i = 0; i < blocks.count; ++i) memmove(blocks[i], places.at(i), kBlockBytes);
}

void broadcast_to_blocks(const Operand& dst, const Operand& src, Bounded repeats, Strides strides) {
  const char* call = "Brcb";
  require_type(call, dst.type, kMovable, k16And32Bits);
  if (is_idle(call, repeats.checked(call, "repeatTime"))) return;
  const Blocks blocks(call, dst, repeats.given, strides);
  const size_t element = bytes_of(dst.type);
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::move, dst.type, uint32_t(repeats.given), 1};
  operation.needs("dst", dst.data, Space::ub).needs("src", src.data, Space::ub).reads(src.data, blocks.count * element);
  // With one repeat, all is read before anything is written.
  for (int64_t i = 0; i < blocks.count; ++i) {
    const int64_t read = (i / 8 + 1) * 8;
    require_apart(call, blocks[i], kBlockBytes, src.data + read * element, (blocks.count - read) * element);
    operation.writes(blocks[i], kBlockBytes);
  }
  operation.issue();
  char values[8 * sizeof(uint64_t)];
  for (int64_t i = 0; i < blocks.count; ++i) {
    if (i % 8 == 0) memcpy(values, src.data + i * element, 8 * element);
    fill_with(blocks[i], kBlockBytes / element, values + i % 8 * element, element);
  }
}

void interleave(bool is_inverse, const Operand (&targets)[2], const Operand (&sources)[2], int64_t count) {
  const char* call = is_inverse ? "DeInterleave" : "Interleave";
  const Type type = targets[0].type;
  require_type(call, type, kMovable, 0);
  if (is_idle(call, count)) return;
  const bool has_one_source = sources[1].kind == Operand::Kind::absent;
  if (!has_one_source) require_multiple(call, "count", count, 2);
  const int64_t element = bytes_of(type), bytes = count * element;
  const char* const from[] = {sources[0].data, has_one_source ? sources[0].data + bytes : sources[1].data};
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::interleave, type, registers_for(bytes), 2};
  for (int i = 0; i < 2; ++i) {
    operation.needs("src", sources[has_one_source ? 0 : i].data, Space::ub).reads(from[i], bytes);
    operation.needs("dst", targets[i].data, Space::ub);
    for (const char* source : from) require_apart(call, targets[i].data, bytes, source, bytes);
  }
  operation.writes(targets[0].data, bytes).writes(targets[1].data, bytes).issue();
  for (int64_t i = 0; i < 2 * count; ++i) {
    const int64_t in_row = i % count * element, in_column = i / 2 * element;
    if (is_inverse) memcpy(targets[i % 2].data + in_column, from[i / count] + in_row, element);
    else memcpy(targets[i / count].data + in_row, from[i % 2] + in_column, element);
  }
}

void transpose(const Operand& dst, const Operand& src, int64_t matrices, int64_t rows, int64_t columns,
               const Operand& scratch, int64_t scratch_bytes) {
  const char* call = "Transpose";
  const bool is_plain = scratch.kind == Operand::Kind::absent;
  const TypeSet sixteen_bits = kInt16s | set_of(Type::float16), old_types = kInt8s | kInt16s | kInt32s | kHalfAndFloat;
  if (is_plain) require_type(call, dst.type, sixteen_bits | kBFloat, sixteen_bits);
  else require_type(call, dst.type, old_types | kBFloat | kSmallFloats | set_of(Type::complex32), old_types);
  const int64_t element = bytes_of(dst.type), bytes = matrices * rows * columns * element;
  if (bytes == 0 || running_core(call).is_cube) return;
  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::gather, dst.type, registers_for(bytes), 1};
  operation.needs("dst", dst.data, Space::ub).needs("src", src.data, Space::ub);
  if (!is_plain || dst.data != src.data) require_apart(call, dst.data, bytes, src.data, bytes);
  operation.reads(src.data, bytes).writes(dst.data, bytes);
  if (!is_plain && !is_910b())
    operation.needs("sharedTmpBuffer", scratch.data, Space::ub).touches(Use::spoil, scratch.data, scratch_bytes);
  operation.issue();
  const std::vector<char> values(src.data, src.data + bytes);
  const char* from = values.data();
  for (int64_t matrix = 0; matrix < matrices; ++matrix)
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < columns; ++column, from += element)
        memcpy(dst.data + ((matrix * columns + column) * rows + row) * element, from, element);
}

void transpose_blocks(Type type, const uint64_t* targets, const uint64_t* sources, const BlockTransposition& shape) {
  const char* call = "TransDataTo5HD";
  require_type(call, type, k16And32Bits | kInt8s, (k16And32Bits | kInt8s) & ~kBFloat);
  const int64_t repeats = shape.repeats.checked(call, "repeatTimes"), element = bytes_of(type);
  if (repeats == 0 || running_core(call).is_cube) return;
  const int64_t to_pitch = shape.to_stride.checked(call, "dstRepStride") * kBlockBytes;
  const int64_t from_pitch = shape.from_stride.checked(call, "srcRepStride") * kBlockBytes;
  // Types of 8 bits use one half of each block. A lone repeat starts one stride after the listed addresses.
  const int64_t bytes = element == 1 ? kBlockBytes / 2 : kBlockBytes, first = repeats == 1;
  const int64_t to_start = first * to_pitch + (element == 1 && shape.is_to_high_half) * bytes;
  const int64_t from_start = first * from_pitch + (element == 1 && shape.is_from_high_half) * bytes;

  Operation operation(call, Pipe::V, Form::tensor);
  operation.work = {Instruction::gather, type, uint32_t(2 * repeats), 1};
  for (const uint64_t* list : {targets, sources})
    if (is_local(list)) operation.reads(list, kListSize * sizeof *list);
  char *to[kListSize], *from[kListSize];
  for (int i = 0; i < kListSize; ++i) {
    operation.needs("dstList", listed_block(targets[i]), Space::ub)
        .needs("srcList", listed_block(sources[i]), Space::ub);
    to[i] = listed_block(targets[i]) + to_start;
    from[i] = listed_block(sources[i]) + from_start;
  }
  for (const char* block : from) operation.reads(block, bytes, repeats, from_pitch);
  for (const char* block : to) operation.writes(block, bytes, repeats, to_pitch);
  operation.issue();

  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    char columns[kListSize * kBlockBytes];
    for (int row = 0; row < kListSize; ++row)
      for (int64_t at = 0; at < bytes; at += element)
        memcpy(columns + at * kListSize + row * element, from[row] + repeat * from_pitch + at, element);
    for (int i = 0; i < kListSize; ++i) memcpy(to[i] + repeat * to_pitch, columns + i * bytes, bytes);
  }
}

}  // namespace npubench_cpu::ascend
