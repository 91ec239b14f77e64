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

}  // namespace

void check_defined(const Touch& touch) {
  size_t defined_to = touch.begin;
  const auto check_gap = [&](size_t gap_end) {
    // An atomic has already taken in the filler, and left its result.
    touch.history->each(Track::updates, defined_to, gap_end, [&](size_t begin, size_t end, Stamp) {
      if (defined_to < begin) suspect_unwritten(touch, defined_to, begin);
      defined_to = end;
    });
    if (defined_to < gap_end) suspect_unwritten(touch, defined_to, gap_end);
  };
  touch.history->each(Track::writes, touch.begin, touch.end, [&](size_t begin, size_t end, Stamp stamp) {
    if (defined_to < begin) check_gap(begin);
    defined_to = end;
    const Actor& writer = actor_of(stamp.actor);
    if (writer.use == Use::spoil || writer.lost_write) suspect_spoiled(touch, begin, end, stamp);
  });
  if (defined_to < touch.end) check_gap(touch.end);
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
