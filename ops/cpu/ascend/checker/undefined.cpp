// Reads of bytes and registers that hold nothing certain. They get a filler, so no kernel passes because they were
// zero.
#include <string.h>

#include "checker.h"

namespace npubench_cpu::ascend {
namespace {

void fill(const Touch& touch, size_t begin, size_t end, bool is_tried) {
  if (touch.who().use == Use::update) memset(touch.base + begin, byte_for(is_tried), end - begin);
  else hide_with(byte_for(is_tried), touch.base + begin, end - begin);
}

void suspect_unwritten(const Touch& touch, size_t begin, size_t end) {
  const uint64_t memory = touch.allocation ? 0 : buffer_of(touch.base).made ? buffer_of(touch.base).made->key : 0;
  const bool is_tried = suspect({Doubt::unwritten, touch.who().site->key, memory}, [&] {
    return format("%s %s %s, which nothing has written, and a result depends on them. %s", describe(touch.who()).text,
                  touch.who().use == Use::update ? "updates" : "reads", describe_bytes(touch, begin, end).text,
                  touch.allocation ? "Global memory does not start as zero: set it first"
                                   : "Fill them first, or leave them out with the count or the mask");
  });
  fill(touch, begin, end, is_tried);
}

void suspect_spoiled(const Touch& touch, size_t begin, size_t end, Stamp stamp) {
  const Actor& writer = actor_of(stamp.actor);
  const Cause cause = {writer.lost_write ? Doubt::race : Doubt::padding, touch.who().site->key, writer.site->key};
  if (!replay.is_running && writer.lost_write && is_new(cause)) remember_as_it_is(cause, *writer.lost_write);
  const bool is_tried = suspect(cause, [&] {
    return format(
        "%s reads %s, which %s left undefined as padding or scratch, and a result depends on them. "
        "Give them a value, or leave them out with the count or the mask",
        describe(touch.who()).text, describe_bytes(touch, begin, end).text, describe(stamp).text);
  });
  // The bytes of two writes that race are at least one writer's, so the first run keeps them.
  if (is_tried || !writer.lost_write) fill(touch, begin, end, is_tried);
}

// Calls written(begin, end, stamp) for each plain write in the range, and unwritten(begin, end) for each gap. An atomic
// leaves no gap: it has already taken in the filler, and left its result.
template <class Written, class Unwritten>
void each_stretch(const History& history, size_t first, size_t last, Written written, Unwritten unwritten) {
  size_t done = first;
  const auto pass_gap = [&](size_t gap_end) {
    history.each(Track::updates, done, gap_end, [&](size_t begin, size_t end, Stamp) {
      if (done < begin) unwritten(done, begin);
      done = end;
    });
    if (done < gap_end) unwritten(done, gap_end);
  };
  history.each(Track::writes, first, last, [&](size_t begin, size_t end, Stamp stamp) {
    if (done < begin) pass_gap(begin);
    done = end;
    written(begin, end, stamp);
  });
  if (done < last) pass_gap(last);
}

}  // namespace

void check_defined(const Touch& touch) {
  each_stretch(
      *touch.history, touch.begin, touch.end,
      [&](size_t begin, size_t end, Stamp stamp) {
        const Actor& writer = actor_of(stamp.actor);
        if (writer.use == Use::spoil || writer.lost_write) suspect_spoiled(touch, begin, end, stamp);
      },
      [&](size_t begin, size_t end) { suspect_unwritten(touch, begin, end); });
}

void clear_unwritten(const Allocation& allocation, const void* start, size_t bytes) {
  static const History untouched;
  const History& history = allocation.history ? *static_cast<const History*>(allocation.history) : untouched;
  const size_t first = uintptr_t(start) - allocation.tensor_start;
  each_stretch(
      history, first, first + bytes, [](size_t, size_t, Stamp) {},
      [&](size_t begin, size_t end) {
        memset((char*)allocation.tensor_start + begin, 0, end - begin);
        note(
            "the host fetches bytes %s to %s of %s, which nothing has written. It gets zeros here, and on a card "
            "anything",
            grouped(begin).text, grouped(end - 1).text, allocation.name);
      });
}

unsigned char unset_register_byte() { return byte_for(tries(Doubt::unset_register)); }

void check_registers(const Operation& operation) {
  for (int i = 0; i < operation.operand_count; ++i)
    if (!operation.operands[i]->is_set)
      suspect({Doubt::unset_register, 0}, [&] {
        return format(
            "%s%s uses a register that nothing has set, and a result depends on it. Set it first, as with Duplicate",
            operation.name, place(operation.site).text);
      });
}

}  // namespace npubench_cpu::ascend
