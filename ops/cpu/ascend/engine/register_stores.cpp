// Stores from registers to UB, and the barriers between stores and loads.
#include "../checker/store_order.h"
#include "../checker/suspicions.h"
#include "../include/calls/register_memory.h"
#include "register_lanes.h"

namespace npubench_cpu::ascend {
namespace {

// Every `stride`-th bit of a mask, side by side.
void pack_bits(uint8_t* to, const MaskRegister& from, unsigned stride) {
  memset(to, 0, sizeof from.words / stride);
  for (unsigned i = 0; i < kRegisterBytes / stride; ++i) set_bit(to, i, bit_of(from.words, i * stride));
}

// Only whole blocks reach UB. The rest waits for the next store, or for the call that finishes them.
void store_through(RegisterOperation& operation, char* to, const uint8_t* from, unsigned bytes, UnalignedBlock& block) {
  if (block.waiting && offset_of(block.start + block.waiting) != offset_of(to))
    fault(
        "%s%s starts at byte %d of UB, but %u bytes of the store%s, which ended at byte %d, still wait in its "
        "unaligned register. Call StoreUnAlignPost before storing elsewhere, or use a register for each place",
        operation.name, place(operation.site).text, offset_of(to), block.waiting, place(block.site).text,
        offset_of(block.start + block.waiting));
  uint8_t joined[kBlockBytes + kMostBytes];
  memcpy(joined, block.bytes, block.waiting);
  memcpy(joined + block.waiting, from, bytes);
  char* const start = to - block.waiting;
  const unsigned total = block.waiting + bytes, past_block = offset_of(to + bytes) % kBlockBytes;
  const unsigned stored = total > past_block ? total - past_block : 0;
  if (block.waiting) operation.takes(block.value);
  if (stored) operation.writes(start, stored);
  operation.gives(block.value).issue();
  memcpy(start, joined, stored);
  block.start = start + stored;
  block.waiting = total - stored;
  block.site = operation.site;
  memcpy(block.bytes, joined + stored, block.waiting);
}

bool has_repeats(char* const* elements, unsigned count) {
  static bool is_taken[256 * 1024];
  bool found = false;
  for (unsigned i = 0; i < count; ++i)
    found |= is_taken[offset_of(elements[i])], is_taken[offset_of(elements[i])] = true;
  for (unsigned i = 0; i < count; ++i) is_taken[offset_of(elements[i])] = false;
  return found;
}

}  // namespace

UnalignedBlock::~UnalignedBlock() {
  if (waiting)
    note("the last %u bytes of the unaligned store%s never reach UB. Call StoreUnAlignPost after it", waiting,
         place(site).text);
}

void store_register(const char* call, Distribution distribution, void* to, Vector from, const MaskRegister* mask,
                    const VectorRegister* second) {
  const Spread spread = distribution.spread;
  if ((spread == Spread::interleaved) != (second != nullptr) || (spread != Spread::plain && from.part_count == 2))
    error(
        "%s%s has a distribution that does not suit its registers. DIST_INTLV stores two, and RegTraitNumTwo takes "
        "only DIST_NORM",
        call, place(site_here()).text);
  char* const memory = static_cast<char*>(to);
  const unsigned bytes = distribution.element_bytes;
  RegisterOperation operation(call, Instruction::store, from.type);
  operation.work.repeats = from.part_count;
  operation.at("dst", to, spread == Spread::first ? bytes : kBlockBytes).in(from).in(second).in(mask);
  if (spread == Spread::first) {
    operation.writes(to, bytes).issue();
    memcpy(to, from.parts->bytes, bytes);
  } else if (second) {
    operation.writes(to, 2 * kRegisterBytes).issue();
    move_lanes(memory, 2 * bytes, from.parts->bytes, bytes, bytes, kRegisterBytes / bytes);
    move_lanes(memory + bytes, 2 * bytes, second->bytes, bytes, bytes, kRegisterBytes / bytes);
  } else {
    const unsigned pitch = bytes * (spread == Spread::half_lanes ? 2 : spread == Spread::quarter_lanes ? 4 : 1);
    const Selection active(mask, total_bytes(from) >> __builtin_ctz(pitch));
    if (!active.is_leading)
      for (unsigned i = 0; i < active.count; ++i) operation.writes(memory + active[i] * bytes, bytes);
    else if (active.count) operation.writes(to, active.count * bytes);
    operation.issue();
    uint8_t joined[kMostBytes], picked[kMostBytes];
    active.put(to, bytes, bytes, active.pick(lanes_of(from, joined), bytes, pitch, picked));
  }
}

void store_blocks(const char* call, void* to, Vector from, int64_t block_stride, const MaskRegister& mask) {
  require_range(call, "dataBlockStride", block_stride, 0, UINT16_MAX);
  const unsigned bytes = lane_bytes(from);
  const Selection active(&mask, lane_count(from));
  const auto address = [&](unsigned i) {
    const unsigned byte = active[i] * bytes;
    return static_cast<char*>(to) + byte / kBlockBytes * block_stride * kBlockBytes + byte % kBlockBytes;
  };
  // Leading lanes go a block at a time.
  const unsigned step = active.is_leading ? kBlockBytes / bytes : 1;
  const auto length = [&](unsigned i) { return least(active.count - i, step) * bytes; };
  RegisterOperation operation(call, Instruction::store, from.type);
  operation.at("dst", to, kBlockBytes).in(from).in(&mask);
  for (unsigned i = 0; i < active.count; i += step) operation.writes(address(i), length(i));
  operation.issue();
  for (unsigned i = 0; i < active.count; i += step)
    memcpy(address(i), from.parts->bytes + active[i] * bytes, length(i));
}

void store_mask(const char* call, Spread spread, void* to, const MaskRegister& from) {
  if (spread != Spread::plain && spread != Spread::half_lanes)
    error("%s%s stores a mask, so it takes only DIST_NORM or DIST_PACK", call, place(site_here()).text);
  const unsigned stride = spread == Spread::plain ? 1 : 2, bytes = sizeof from.words / stride;
  RegisterOperation(call, Instruction::store).at("dst", to, bytes).in(&from).writes(to, bytes).issue();
  pack_bits(static_cast<uint8_t*>(to), from, stride);
}

void store_unaligned(const char* call, void* to, Vector from, UnalignedBlock* block, uint64_t count) {
  require_range(call, "the number of elements", count, 0, lane_count(from));
  UnalignedBlock own;
  uint8_t joined[kMostBytes];
  {
    RegisterOperation operation(call, Instruction::store, from.type);
    operation.at("dst", to, lane_bytes(from)).in(from);
    store_through(operation, static_cast<char*>(to), lanes_of(from, joined), count * lane_bytes(from),
                  block ? *block : own);
  }
  if (!block) finish_unaligned_store(call, own, nullptr);
}

void store_squeezed(const char* call, void* base, Vector from, UnalignedBlock& block, bool advances) {
  Squeezed& state = *squeezed;
  if (state.waiting_bytes < 0)
    fault(
        "%s%s has no count, so it stores what the Squeeze before it kept. Call Squeeze with STORE_REG before each "
        "such store",
        call, place(site_here()).text);
  store_unaligned(call, static_cast<char*>(base) + state.stored_bytes, from, &block,
                  state.waiting_bytes / lane_bytes(from));
  if (advances) state.stored_bytes += state.waiting_bytes;
  state.waiting_bytes = -1;
}

unsigned store_mask_unaligned(const char* call, void* to, unsigned lane_bytes, const MaskRegister& from,
                              UnalignedBlock& block) {
  uint8_t bits[sizeof from.words];
  const unsigned bytes = sizeof bits / lane_bytes;
  pack_bits(bits, from, lane_bytes);
  store_through(RegisterOperation(call, Instruction::store).at("dst", to, bytes).in(&from), static_cast<char*>(to),
                bits, bytes, block);
  return bytes;
}

void finish_unaligned_store(const char* call, UnalignedBlock& block, const void* end) {
  RegisterOperation operation(call, Instruction::store);
  char* const start = const_cast<char*>(block.start);
  if (block.waiting) {
    if (end && offset_of(end) != offset_of(start + block.waiting))
      fault(
          "%s%s is given byte %d of UB, but the unaligned store%s ended at byte %d. Give it the address at which the "
          "stores ended",
          call, place(operation.site).text, offset_of(end), place(block.site).text, offset_of(start + block.waiting));
    operation.takes(block.value).writes(start, block.waiting);
  }
  operation.issue();
  if (block.waiting) memcpy(start, block.bytes, block.waiting);
  block.waiting = 0;
}

void scatter_elements(const char* call, void* base, Vector from, Vector indices, const MaskRegister& mask) {
  const unsigned bytes = lane_bytes(from), index_bytes = lane_bytes(indices);
  require_type(call, indices.type,
               bytes == 8 ? set_of(Type::uint32, Type::uint64) : set_of(bytes == 4 ? Type::uint32 : Type::uint16));
  // Of 8-bit lanes, only every other one has an index.
  const unsigned count = least(lane_count(from), lane_count(indices));
  const Selection active(&mask, count);
  RegisterOperation operation(call, Instruction::scatter, from.type);
  note_unaligned_base(operation.at("the base address", base, bytes), base);
  uint8_t spare[2][kMostBytes];
  const uint8_t *const lanes = lanes_of(from, spare[0]), *const index_lanes = lanes_of(indices, spare[1]);
  char* elements[kRegisterBytes];
  for (unsigned i = 0; i < active.count; ++i) {
    elements[i] = indexed_address(call, base, index_at(index_lanes, index_bytes, active[i]), bytes, active[i]);
    operation.writes(elements[i], bytes);
  }
  operation.in(from).in(indices).in(&mask).issue();
  const auto describe = [&] {
    return format(
        "%s%s has one index in several lanes, and the hardware may keep any of their values. Make the "
        "indices differ, or leave lanes out of the mask",
        call, place(operation.site).text);
  };
  const bool is_reversed = has_repeats(elements, active.count) && suspect({Doubt::race, operation.site->key}, describe);
  for (unsigned turn = 0; turn < active.count; ++turn) {
    const unsigned i = is_reversed ? active.count - 1 - turn : turn;
    memcpy(elements[i], lanes + active[i] * (total_bytes(from) / count), bytes);
  }
}

void memory_barrier(const char* call, unsigned earlier, unsigned later) {
  RegisterOperation(call, Instruction::memory_barrier).issue();
  order_traffic(earlier, later);
}

}  // namespace npubench_cpu::ascend
