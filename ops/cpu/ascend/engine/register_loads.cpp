// Loads from UB into registers. But for gathers and blocks, a load knows no mask, and reads all its bytes.
#include "../checker/suspicions.h"
#include "../include/calls/register_memory.h"
#include "register_lanes.h"

namespace npubench_cpu::ascend {
namespace {

constexpr unsigned kBlocks = kRegisterBytes / kBlockBytes;

unsigned bytes_in_memory(Distribution distribution, Vector to) {
  switch (distribution.spread) {
    case Spread::plain: return total_bytes(to);
    case Spread::first: return distribution.element_bytes;
    case Spread::upsample:
    case Spread::half_lanes: return kRegisterBytes / 2;
    case Spread::quarter_lanes: return kRegisterBytes / 4;
    case Spread::block: return kBlockBytes;
    case Spread::element_per_block: return kBlocks * distribution.element_bytes;
    default: return 2 * kRegisterBytes;
  }
}

const char* block_of(const void* address) {
  return static_cast<const char*>(address) - offset_of(address) % kBlockBytes;
}

void load_from(RegisterOperation& operation, Vector to, const char* const* blocks) {
  for (unsigned i = 0; i < kBlocks; ++i)
    if (blocks[i]) operation.reads(blocks[i], kBlockBytes);
  operation.out(to).issue();
  for (unsigned i = 0; i < kBlocks; ++i) {
    if (blocks[i]) memcpy(to.parts->bytes + i * kBlockBytes, blocks[i], kBlockBytes);
    else memset(to.parts->bytes + i * kBlockBytes, 0, kBlockBytes);
  }
}

}  // namespace

void load_register(const char* call, Distribution distribution, Vector to, const void* from, VectorRegister* second) {
  const Spread spread = distribution.spread;
  if ((spread == Spread::interleaved) != (second != nullptr) || (spread != Spread::plain && to.part_count == 2))
    error(
        "%s%s has a distribution that does not suit its registers. DIST_DINTLV fills two, and RegTraitNumTwo takes "
        "only DIST_NORM",
        call, place(site_here()).text);
  const unsigned total = bytes_in_memory(distribution, to), bytes = distribution.element_bytes;
  RegisterOperation operation(call, Instruction::load, to.type);
  if (second) operation.gives(second->value);
  operation.at("src", from, least(total, kBlockBytes)).out(to).reads(from, total).issue();
  if (spread == Spread::plain) return set_lanes(to, from);

  uint8_t* const lanes = to.parts->bytes;
  const uint8_t* const memory = static_cast<const uint8_t*>(from);
  const unsigned count = kRegisterBytes / bytes;
  switch (spread) {
    case Spread::first: return move_lanes(lanes, bytes, memory, 0, bytes, count);
    case Spread::block: return move_lanes(lanes, kBlockBytes, memory, 0, kBlockBytes, kBlocks);
    case Spread::upsample:
      move_lanes(lanes, 2 * bytes, memory, bytes, bytes, count / 2);
      return move_lanes(lanes + bytes, 2 * bytes, memory, bytes, bytes, count / 2);
    case Spread::element_per_block:
      for (unsigned block = 0; block < kBlocks; ++block)
        move_lanes(lanes + block * kBlockBytes, bytes, memory + block * bytes, 0, bytes, kBlockBytes / bytes);
      return;
    case Spread::half_lanes:
    case Spread::quarter_lanes:
      memset(lanes, 0, kRegisterBytes);
      return move_lanes(lanes, kRegisterBytes / total * bytes, memory, bytes, bytes, total / bytes);
    default:
      move_lanes(lanes, bytes, memory, 2 * bytes, bytes, count);
      if (second) move_lanes(second->bytes, bytes, memory + bytes, 2 * bytes, bytes, count);
  }
}

int64_t repeat_bytes(const char* call, int64_t repeat_stride) {
  require_range(call, "repeatStride", repeat_stride, INT16_MIN, UINT16_MAX);
  return repeat_stride * kBlockBytes;
}

void load_blocks(const char* call, Vector to, const void* from, int64_t block_stride, const MaskRegister& mask) {
  require_range(call, "dataBlockStride", block_stride, 0, UINT16_MAX);
  const Selection active(&mask, lane_count(to));
  const char* blocks[kBlocks] = {};
  for (unsigned i = 0; i < active.count; ++i) {
    const unsigned block = active[i] * lane_bytes(to) / kBlockBytes;
    blocks[block] = static_cast<const char*>(from) + block * block_stride * kBlockBytes;
  }
  load_from(RegisterOperation(call, Instruction::load, to.type).at("src", from, kBlockBytes).in(&mask), to, blocks);
}

void load_mask(const char* call, Spread spread, MaskRegister& to, const void* from) {
  if (spread != Spread::plain && spread != Spread::upsample && spread != Spread::downsample)
    error("%s%s loads a mask, so it takes only DIST_NORM, DIST_US or DIST_DS", call, place(site_here()).text);
  const unsigned bytes = spread == Spread::upsample ? 16 : spread == Spread::downsample ? 64 : 32;
  RegisterOperation operation(call, Instruction::load);
  operation.at("src", from, least(bytes, kBlockBytes)).out(to).reads(from, bytes).issue();
  if (spread == Spread::plain) {
    memcpy(to.words, from, sizeof to.words);
    return;
  }
  memset(to.words, 0, sizeof to.words);
  for (unsigned i = 0; i < kRegisterBytes; ++i) set_bit(to.words, i, bit_of(from, i * bytes / sizeof to.words));
}

void prepare_unaligned_load(const char* call, UnalignedBlock& block, const void* from) {
  RegisterOperation(call, Instruction::load).at("src", from, 1).gives(block.value).issue();
  block.start = block_of(from);
}

void load_unaligned(const char* call, Vector to, UnalignedBlock* block, const void* from, int64_t step_bytes) {
  if (!block) RegisterOperation(call, Instruction::load).issue();
  const char* const start = static_cast<const char*>(from);
  const unsigned total = total_bytes(to);
  RegisterOperation operation(call, Instruction::load, to.type);
  if (block && block->value.is_set) operation.takes(block->value);
  operation.at("src", from, lane_bytes(to)).out(to).reads(from, total).issue();
  uint8_t lanes[kMostBytes];
  memcpy(lanes, from, total);
  if (block) {
    // The bytes up to the next multiple of 32 come from the block, and not from UB.
    const bool is_prepared = block->start && offset_of(block->start) == offset_of(block_of(from));
    const auto describe = [&] {
      return format(
          "%s%s starts at byte %d of UB, but its unaligned register does not hold the block of that byte. "
          "Call LoadUnAlignPre with this address first",
          call, place(operation.site).text, offset_of(from));
    };
    if (start != block_of(from) && !is_prepared && suspect({Doubt::unset_register, operation.site->key}, describe))
      memset(lanes, replay.filler, block_of(from) + kBlockBytes - start);
    block->start = block_of(start + least(step_bytes, total));
  }
  set_lanes(to, lanes);
}

void gather_elements(const char* call, Vector to, const void* base, unsigned element_bytes, Vector indices,
                     const MaskRegister& mask) {
  // A narrow element gets a lane as wide as its index.
  const unsigned index_bytes = lane_bytes(indices);
  const unsigned count = least(lane_count(to), lane_count(indices));
  const TypeSet wide_indices = set_of(Type::uint32, Type::uint64);
  require_type(call, indices.type,
               element_bytes == 8   ? wide_indices
               : element_bytes == 4 ? set_of(Type::uint32)
               : element_bytes == 2 ? set_of(Type::uint16, Type::uint32)
                                    : set_of(Type::uint16));
  const Selection active(&mask, count);
  RegisterOperation operation(call, Instruction::gather, to.type);
  note_unaligned_base(operation.at("the base address", base, element_bytes), base);
  uint8_t spare[kMostBytes], results[kMostBytes] = {};
  const uint8_t* const index_lanes = lanes_of(indices, spare);
  const char* elements[kRegisterBytes];
  for (unsigned i = 0; i < active.count; ++i) {
    elements[i] = indexed_address(call, base, index_at(index_lanes, index_bytes, active[i]), element_bytes, active[i]);
    operation.reads(elements[i], element_bytes);
  }
  operation.in(indices).in(&mask).out(to).issue();
  const unsigned pitch = total_bytes(to) / count;
  for (unsigned i = 0; i < active.count; ++i) memcpy(results + active[i] * pitch, elements[i], element_bytes);
  set_lanes(to, results);
}

void gather_blocks(const char* call, Vector to, const void* base, Vector offsets, const MaskRegister* mask) {
  require_type(call, offsets.type, set_of(Type::uint32));
  RegisterOperation operation(call, Instruction::gather, to.type);
  operation.at("the base address", base, kBlockBytes).in(offsets).in(mask);
  const char* blocks[kBlocks] = {};
  for (unsigned i = 0; i < kBlocks; ++i) {
    if (mask && !bit_of(mask->words, 4 * i)) continue;
    blocks[i] = indexed_address(call, base, index_at(offsets.parts->bytes, 4, i), 1, i);
    operation.needs("a block that an offset names", blocks[i], Space::ub);
  }
  load_from(operation, to, blocks);
}

}  // namespace npubench_cpu::ascend
