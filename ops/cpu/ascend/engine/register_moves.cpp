// The instructions that fill registers, or move their lanes about.
#include "register_lanes.h"

namespace npubench_cpu::ascend {

PerCore<Squeezed> squeezed;

namespace {

void require_widths(const char* call, Vector narrow, Vector wide) {
  require_type(call, wide.type, kIntegers & ~kInt8s);
  require_type(call, narrow.type, bits_of(wide.type) == 16 ? kInt8s : bits_of(wide.type) == 32 ? kInt16s : kInt32s);
}

// Where the narrow lanes of a wide vector lie in their register.
unsigned start_of_half(const char* call, bool is_high, Vector wide) {
  if (is_high && wide.part_count == 2)
    error("%s%s takes only HighLowPart::LOWEST with RegTraitNumTwo", call, place(site_here()).text);
  return is_high ? kRegisterBytes / 2 : 0;
}

}  // namespace

void select_registers(const char* call, Vector to, Vector if_set, Vector if_clear, const MaskRegister& mask) {
  const Selection active(&mask, lane_count(to));
  RegisterOperation(call, Instruction::select, to.type).in(if_set).in(if_clear).in(&mask).out(to).issue();
  const unsigned bytes = kRegisterBytes / active.lanes;  // of a lane in each part
  for (unsigned part = 0; part < to.part_count; ++part) {
    uint8_t picked[kRegisterBytes], results[kRegisterBytes];
    memcpy(results, if_clear.parts[part].bytes, sizeof results);
    active.put(results, bytes, bytes, active.pick(if_set.parts[part].bytes, bytes, bytes, picked));
    memcpy(to.parts[part].bytes, results, sizeof results);
  }
}

void fill_register(const char* call, bool is_merging, Vector to, Source from, const MaskRegister* mask) {
  const Selection active(mask, lane_count(to));
  RegisterOperation operation(call, Instruction::duplicate, to.type);
  operation.work.is_merging = is_merging;
  if (is_merging && !active.is_all()) operation.in(to);
  operation.in(from.parts).in(mask).out(to).issue();
  const unsigned bytes = kRegisterBytes / active.lanes;
  for (unsigned part = 0; part < to.part_count; ++part) {
    uint8_t values[kRegisterBytes];
    const void* value = from.parts ? from.parts[part].bytes : static_cast<const uint8_t*>(from.scalar) + part * bytes;
    move_lanes(values, bytes, value, 0, bytes, active.count);
    if (!is_merging) memset(to.parts[part].bytes, 0, kRegisterBytes);
    active.put(to.parts[part].bytes, bytes, bytes, values);
  }
}

void count_lanes(const char* call, Vector to, const void* lowest, bool is_descending) {
  require_type(call, to.type, set_of(Type::int8, Type::int16, Type::int32, Type::int64) | kHalfAndFloat);
  RegisterOperation(call, Instruction::arange, to.type).out(to).issue();
  const unsigned count = lane_count(to);
  int64_t steps[kRegisterBytes];
  for (unsigned lane = 0; lane < count; ++lane) steps[lane] = is_descending ? count - 1 - lane : lane;
  uint8_t results[kMostBytes];
  if (is_integer(to.type)) {
    int64_t start[kChunk];
    load_integers(to.type, {lowest}, 0, 1, start);
    for (unsigned lane = 0; lane < count; ++lane) steps[lane] += uint64_t(start[0]);
    store_integers(to.type, results, 0, count, steps);
  } else {
    convert(to.type, Type::int64, count, results, steps, Rounding::nearest_even);
    compute(Instruction::add, to.type, count, results, {results}, {lowest, true});
  }
  set_lanes(to, results);
}

void interleave_registers(const char* call, bool is_reverse, Vector low, Vector high, Vector a, Vector b) {
  if (low.parts == high.parts)
    fault("%s%s has one register for both results. Give it two", call, place(site_here()).text);
  if (lane_bytes(a) == 8 && a.part_count == 1)
    error("%s%s takes a type of 64 bits only with RegTraitNumTwo", call, place(site_here()).text);
  const unsigned count = lane_count(a), bytes = kRegisterBytes / count;
  for (unsigned part = 0; part < a.part_count; ++part) {
    VectorRegister &first = low.parts[part], &second = high.parts[part];
    const VectorRegister* const sources[] = {&a.parts[part], &b.parts[part]};
    RegisterOperation operation(call, Instruction::interleave, a.type);
    operation.in(sources[0]).in(sources[1]).gives(first.value).gives(second.value).issue();
    uint8_t results[kMostBytes];
    for (unsigned side = 0; side < 2; ++side) {
      const uint8_t* from = sources[side]->bytes;
      if (!is_reverse) move_lanes(results + side * bytes, 2 * bytes, from, bytes, bytes, count);
      else
        for (unsigned odd = 0; odd < 2; ++odd)
          move_lanes(results + odd * kRegisterBytes + side * kRegisterBytes / 2, bytes, from + odd * bytes, 2 * bytes,
                     bytes, count / 2);
    }
    memcpy(first.bytes, results, kRegisterBytes);
    memcpy(second.bytes, results + kRegisterBytes, kRegisterBytes);
  }
}

void pack_register(const char* call, bool is_high, Vector to, Vector from) {
  require_widths(call, to, from);
  const unsigned start = start_of_half(call, is_high, from);
  RegisterOperation(call, Instruction::pack, from.type).in(from).out(to).issue();
  uint8_t spare[kMostBytes], results[kRegisterBytes] = {};
  move_lanes(results + start, lane_bytes(to), lanes_of(from, spare), lane_bytes(from), lane_bytes(to),
             lane_count(from));
  set_lanes(to, results);
}

void unpack_register(const char* call, bool is_high, Vector to, Vector from) {
  require_widths(call, from, to);
  const unsigned start = start_of_half(call, is_high, to);
  RegisterOperation(call, Instruction::pack, from.type).in(from).out(to).issue();
  int64_t values[kRegisterBytes];
  uint8_t results[kMostBytes];
  load_integers(from.type, {from.parts->bytes + start}, 0, lane_count(to), values);
  store_integers(to.type, results, 0, lane_count(to), values);
  set_lanes(to, results);
}

void squeeze_register(const char* call, bool keeps_size, Vector to, Vector from, const MaskRegister& mask) {
  require_type(call, to.type, ~(kInt64s | kComplex));
  const Selection active(&mask, lane_count(to));
  RegisterOperation(call, Instruction::squeeze, to.type).in(from).in(&mask).out(to).issue();
  const unsigned bytes = lane_bytes(to), kept = active.count * bytes;
  uint8_t picked[kRegisterBytes];
  memmove(to.parts->bytes, active.pick(from.parts->bytes, bytes, bytes, picked), kept);
  memset(to.parts->bytes + kept, 0, kRegisterBytes - kept);
  if (!keeps_size) return;
  if (squeezed->waiting_bytes >= 0)
    fault(
        "%s%s keeps its size for a store, but the size of the one before it was not used. They must take turns with "
        "the unaligned store that has no count",
        call, place(site_here()).text);
  squeezed->waiting_bytes = kept;
}

void count_active_before(const char* call, Vector to, const MaskRegister& mask) {
  require_type(call, to.type, kIntegers & ~kInt64s);
  RegisterOperation(call, Instruction::squeeze, to.type).in(&mask).out(to).issue();
  int64_t counts[kRegisterBytes] = {};
  for (unsigned lane = 1; lane < lane_count(to); ++lane)
    counts[lane] = counts[lane - 1] + bit_of(mask.words, (lane - 1) * lane_bytes(to));
  store_integers(to.type, to.parts->bytes, 0, lane_count(to), counts);
}

void permute_register(const char* call, Vector to, Vector from, Vector indices) {
  const unsigned bytes = lane_bytes(to), count = lane_count(to);
  require_type(call, indices.type, set_of(bytes == 1 ? Type::uint8 : bytes == 2 ? Type::uint16 : Type::uint32));
  require_type(call, to.type, ~(kInt64s | kComplex));
  RegisterOperation(call, Instruction::permute, to.type).in(from).in(indices).out(to).issue();
  uint8_t results[kRegisterBytes];
  for (unsigned lane = 0; lane < count; ++lane)
    memcpy(results + lane * bytes, from.parts->bytes + index_at(indices.parts->bytes, bytes, lane) % count * bytes,
           bytes);
  set_lanes(to, results);
}

void add_to_histogram(const char* call, bool is_high, bool is_cumulative, Vector to, Vector from,
                      const MaskRegister& mask) {
  require_type(call, to.type, set_of(Type::uint16));
  require_type(call, from.type, set_of(Type::uint8));
  const Selection active(&mask, kRegisterBytes);
  RegisterOperation(call, Instruction::histogram, from.type).in(to).in(from).in(&mask).out(to).issue();
  uint16_t counts[256] = {}, bins[128];
  for (unsigned i = 0; i < active.count; ++i) ++counts[from.parts->bytes[active[i]]];
  for (unsigned value = 1; is_cumulative && value < 256; ++value) counts[value] += counts[value - 1];
  memcpy(bins, to.parts->bytes, sizeof bins);
  for (unsigned bin = 0; bin < 128; ++bin) bins[bin] += counts[is_high ? 128 + bin : bin];
  set_lanes(to, bins);
}

}  // namespace npubench_cpu::ascend
