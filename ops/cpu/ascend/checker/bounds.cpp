// Finds the buffer or tensor of an access. A write outside it is a fault, and a read is a suspicion.
#include <stdlib.h>

#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

struct LocalHistories {
  History of[kLocalSpaces];
};
PerCore<LocalHistories> local_histories;

const char* verb_of(const Actor& actor) { return actor.use == Use::read ? "reads" : "writes"; }

// Calls outside(start, bytes) for the parts of the access before and after the range, and returns the rest.
template <class Outside>
Access cut(const Access& access, char* start, char* end, Outside outside) {
  char *from = access.start, *to = access.start + access.bytes;
  if (from < start) outside(from, (to < start ? to : start) - from);
  if (to > end) outside(from > end ? from : end, to - (from > end ? from : end));
  if (from < start) from = start;
  if (to > end) to = end;
  return from < to ? Access{from, size_t(to - from), access.use} : Access{start, 0, access.use};
}

template <class Describe>
void suspect_outside(const Actor& actor, char* start, size_t bytes, Describe where) {
  const bool is_tried = suspect({Doubt::outside, actor.site->key}, [&] {
    return format(
        "%s reads %s, and a result depends on them. Check its offset, its count and its mask, or make the memory "
        "larger",
        describe(actor).text, where().text);
  });
  hide_with(byte_for(is_tried), start, bytes);
}

// For a rule that one of Huawei's samples breaks, to no harm. They are programs with their own main.
template <class Describe>
void fault_or_note(Describe describe) {
  if (has_harness()) fault("%s", describe().text);
  note_once(describe);
}

// Returns the end of the memory that the access may use.
int64_t check_capacity(const Actor& actor, Space space, int64_t offset, int64_t end) {
  constexpr int64_t kReservedBytes = 8192;  // of a 950's UB, for the compiler and for Ascend C's own calls
  const int64_t limit = limit_at(space, offset);
  if (offset >= 0 && end <= limit) return limit;
  const bool is_reserved =
      offset >= 0 && end <= limit + kReservedBytes && space == Space::ub && chip().architecture == 3510;
  // A register's load takes 256 bytes whatever its mask.
  if (is_reserved && actor.use == Use::read && present_function() == Function::simd &&
      (offset < limit || has_harness()))
    return limit;
  const auto describe_excess = [&] {
    return format(
        "%s %s bytes %s to %s of %s, of which a kernel%s has %s on the %s. Use smaller tiles or fewer buffers, and "
        "check the offset",
        describe(actor).text, verb_of(actor), grouped(offset).text, grouped(end - 1).text, name_of(space),
        capacity_of(space) < chip().capacity[int(space)] ? " with SIMT" : "", grouped(capacity_of(space)).text,
        chip().name);
  };
  if (!is_reserved) fault("%s", describe_excess().text);
  fault_or_note(describe_excess);
  return limit + kReservedBytes;
}

Touch locate_local(uint32_t number, const Access& access) {
  const Actor& actor = actor_of(number);
  const Buffer& buffer = buffer_of(access.start);
  const int64_t offset = offset_of(access.start), end = offset + access.bytes;
  char* base = access.start - offset;
  if (buffer.freed)
    fault_or_note([&] {
      return format("%s %s %s after FreeTensor%s, so another tile may be in it. Free it after its last use",
                    describe(actor).text, verb_of(actor), describe(buffer).text, place(buffer.freed).text);
    });
  const int64_t limit = check_capacity(actor, buffer.space, offset, end);
  const int64_t buffer_end = int64_t(buffer.offset) + buffer.bytes, own_end = buffer_end < limit ? buffer_end : limit;
  const Access inside = cut(access, base + buffer.offset, base + own_end, [&](char* start, size_t bytes) {
    const auto where = [&] {
      return describe_overrun(offset, access.bytes, buffer.offset, own_end, describe(buffer).text);
    };
    // Huawei's own samples store a whole register into the end of their last buffer.
    const bool is_register_tail = present_function() == Function::simd && start > access.start;
    if (actor.use == Use::write && is_register_tail && !meets_a_buffer(start, bytes)) {
      note_once([&] {
        return format(
            "%s writes %s. No other buffer lies there now, so no value is lost. Give it a shorter mask, or make the "
            "buffer larger",
            describe(actor).text, where().text);
      });
      return;
    }
    if (actor.use == Use::read) return suspect_outside(actor, start, bytes, where);
    const auto describe_write = [&] {
      return format("%s writes %s. Check its offset, its count and its mask, or make the buffer larger",
                    describe(actor).text, where().text);
    };
    // They also let whole fractals run past the last tensor in L0.
    const bool is_in_l0 = buffer.space == Space::l0a || buffer.space == Space::l0b || buffer.space == Space::l0c;
    if (!is_in_l0 || start < base + own_end || meets_a_buffer(start, bytes)) fault("%s", describe_write().text);
    fault_or_note(describe_write);
  });
  // A cube core also writes to its vector cores' UB.
  History* history = &local_histories.of(*owner_of(access.start)).of[int(buffer.space)];
  return {number,  buffer.space, base, size_t(inside.start - base), size_t(inside.start - base) + inside.bytes,
          history, nullptr};
}

// ACL gives a tensor its bytes up to the next multiple of 32, and on some chips more. Under the harness, a kernel may
// write them only if NPUBENCH_PADDING is set, to that number of further bytes.
size_t writable_bytes(const Allocation& allocation) {
  static const char* const further = getenv("NPUBENCH_PADDING");
  const size_t bytes = allocation.tensor_end - allocation.tensor_start;
  if (further) return whole_blocks(bytes) + atoi(further);
  return is_declared(allocation) ? bytes : whole_blocks(bytes);
}

Touch locate_global(uint32_t number, const Access& access) {
  const Actor& actor = actor_of(number);
  const uintptr_t address = uintptr_t(access.start);
  Allocation* allocation = allocation_near(address);
  if (address < 1 << 20)
    fault("%s %s through a null pointer or a tensor that has no memory. Call SetGlobalBuffer or InitBuffer first",
          describe(actor).text, verb_of(actor));
  if (!allocation)
    fault("%s %s address %p, which is not device memory: it is far out of bounds, freed, or a host pointer",
          describe(actor).text, verb_of(actor), access.start);
  char *base = (char*)allocation->tensor_start, *end = (char*)allocation->tensor_end;
  const Access inside = cut(access, base, end, [&](char* start, size_t bytes) {
    const auto where = [&] {
      return describe_overrun(address, access.bytes, allocation->tensor_start, allocation->tensor_end,
                              allocation->name);
    };
    const bool is_mapped = uintptr_t(start) >= allocation->start && uintptr_t(start) + bytes <= allocation->end;
    if (actor.use == Use::read && is_mapped) return suspect_outside(actor, start, bytes, where);
    if (start < end || start + bytes > base + writable_bytes(*allocation))
      fault("%s %s %s. Check its offset and its count. A tail needs its exact length, which DataCopyPad can copy",
            describe(actor).text, verb_of(actor), where().text);
    note_once(
        [&] { return format("%s writes %s, into the padding that ACL adds", describe(actor).text, where().text); });
  });
  History* history = allocation->is_input_only ? nullptr : &history_of(*allocation);
  return {number,  Space::global, base, size_t(inside.start - base), size_t(inside.start - base) + inside.bytes,
          history, allocation};
}

}  // namespace

Touch locate(uint32_t actor, const Access& access) {
  return is_local(access.start) ? locate_local(actor, access) : locate_global(actor, access);
}

Text describe_bytes(const Touch& touch, size_t begin, size_t end) {
  const Buffer* buffer = touch.allocation ? nullptr : &buffer_of(touch.base);
  const size_t first = buffer ? buffer->offset : 0;
  return format("bytes %s to %s of %s", grouped(begin - first).text, grouped(end - 1 - first).text,
                buffer ? describe(*buffer).text : touch.allocation->name);
}

History& history_of(Allocation& allocation) {
  if (!allocation.history) allocation.history = new History;
  return *static_cast<History*>(allocation.history);
}

void forget_history(Allocation& allocation) {
  delete static_cast<History*>(allocation.history);
  allocation.history = nullptr;
}

void record_host_write(Allocation& allocation, const void* start, size_t bytes) {
  const uintptr_t from = uintptr_t(start), to = from + bytes, base = allocation.tensor_start;
  if (allocation.is_input_only || to <= base) return;
  history_of(allocation).assign(Track::writes, from < base ? 0 : from - base, to - base, {kHost, kHost, 0});
}

}  // namespace npubench_cpu::ascend
