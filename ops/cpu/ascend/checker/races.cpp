// Finds two accesses of one byte, at least one of them a write, that nothing orders.
#include <stdlib.h>
#include <string.h>

#include <map>

#include "checker.h"
#include "thread_races.h"

namespace npubench_cpu::ascend {
namespace {

// A write over an earlier one that may still be on its way. It is harmless if both hold the same bytes.
struct Overwrite {
  Touch touch;
  Stamp stamp, earlier;
  size_t old_bytes;  // where in `saved` they are
};

std::vector<Overwrite> overwrites;
std::vector<char> saved;
bool has_lost_global_write;

bool is_own(Stamp stamp) { return stamp.core_serial == present_core->serial; }

// bisheng can put the 910B's barriers between tensor calls. An operator folder says whether it does.
bool has_automatic_barriers() {
  static const char* const choice = getenv("NPUBENCH_AUTO_SYNC");
  static const bool is_on = choice && !strcmp(choice, "1");
  return is_on;
}

// Copies on one pipe overlap. The other pipes work in order, but a 910B's vector unit does not wait for its results.
bool follows_in_pipe(const Actor& earlier, const Actor& later) {
  if (later.pipe == Pipe::S || later.pipe == Pipe::M) return true;
  if (later.pipe != Pipe::V) return false;
  if (chip().architecture != 2201 || earlier.use == Use::read || later.use != Use::read) return true;
  return has_automatic_barriers() && earlier.form == Form::tensor && later.form == Form::tensor;
}

bool is_ordered_by_compiler(const Actor& earlier, const Actor& later) {
  if (present_core->is_cube || (earlier.pipe == Pipe::S) == (later.pipe == Pipe::S)) return false;
  const Actor &scalar = later.pipe == Pipe::S ? later : earlier, &call = later.pipe == Pipe::S ? earlier : later;
  if (call.form != Form::tensor) return false;
  if (scalar.form == Form::tensor) return true;
  // The reference promises nothing for a raw pointer. Yet Huawei's softmax_regbase_story loads a result through one.
  if (has_harness() || scalar.use != Use::read || &scalar != &later) return false;
  note_once([&] {
    return format(
        "%s reads through a raw pointer what %s wrote. The compiler is not promised to order them: use GetValue, or "
        "%s_S",
        describe(scalar).text, describe(call).text, name_of(call.pipe));
  });
  return true;
}

// The scalar pipe waits for a load whose value it uses, and Huawei's samples rely on that.
bool is_finished_load(const Actor& earlier, const Actor& later) {
  if (earlier.pipe != Pipe::S || earlier.use != Use::read) return false;
  note_once([&] {
    return format("%s overwrites what %s read. The reference asks for S_%s between them", describe(later).text,
                  describe(earlier).text, name_of(later.pipe));
  });
  return true;
}

// With no barrier, Huawei's samples copy a short matrix over a Fill of L1, and use scales that they have just copied to
// the Fixpipe buffer. One, a program with its own main, loads L0 over the spare fractal of its previous load.
bool is_taken_as_ordered(const Actor& earlier, const Actor& later) {
  const bool is_fill = earlier.pipe == Pipe::MTE2 && strcmp(earlier.name, "Fill") == 0;
  const bool is_of_scales = earlier.pipe == Pipe::FIX && earlier.use == Use::write && later.use == Use::read;
  const bool is_reload = earlier.pipe == Pipe::MTE1 && earlier.site == later.site && !has_harness();
  if (earlier.pipe != later.pipe || !(is_fill || is_of_scales || is_reload)) return false;
  note_once([&] {
    return format("%s uses the bytes that %s wrote. PipeBarrier<PIPE_%s>() makes their order certain",
                  describe(later).text, describe(earlier).text, name_of(later.pipe));
  });
  return true;
}

bool races(Stamp stamp, const Actor& later) {
  if (precedes(stamp, later)) return false;
  const Actor& earlier = actor_of(stamp.actor);
  if (earlier.form == Form::uncached && later.form == Form::uncached) return false;
  if (earlier.is_thread && later.is_thread && may_follow_a_fence(stamp.core_serial)) return false;
  if (!is_own(stamp)) return true;
  if (!is_ordered_by_compiler(earlier, later))
    return !is_finished_load(earlier, later) && !is_taken_as_ordered(earlier, later);
  order(earlier.pipe, later.pipe);
  return false;
}

Text fix_for(Stamp stamp, const Touch& touch) {
  const Actor &earlier = actor_of(stamp.actor), &later = touch.who();
  if (!is_own(stamp)) return format("Give each core its own bytes, or put SyncAll or a cross-core flag between them");
  if (earlier.pipe == later.pipe) return format("Put PipeBarrier<PIPE_%s>() between them", name_of(later.pipe));
  const bool is_queued =
      !touch.allocation && buffer_of(touch.base).is_of_a_queue && earlier.pipe != Pipe::S && later.pipe != Pipe::S;
  const Text flag = format("Set and wait for %s_%s between them", name_of(earlier.pipe), name_of(later.pipe));
  if (!is_queued || earlier.use == Use::read) return flag;
  return format("%s, or keep %s before EnQue and %s after DeQue", flag.text, earlier.name, later.name);
}

Text describe_race(const Touch& touch, size_t begin, size_t end, Stamp earlier) {
  // The history cuts spans at its pages.
  touch.history->each(
      actor_of(earlier.actor).use == Use::read ? read_track(actor_of(earlier.actor).pipe) : Track::writes, end,
      touch.end, [&](size_t from, size_t to, Stamp stamp) {
        if (from == end && stamp == earlier) end = to;
      });
  return format("%s %s %s, which %s may still be %s. %s", describe(touch.who()).text,
                touch.who().use == Use::read ? "reads" : "writes", describe_bytes(touch, begin, end).text,
                describe(earlier).text, actor_of(earlier.actor).use == Use::read ? "reading" : "writing",
                fix_for(earlier, touch).text);
}

Cause cause_of(const Touch& touch, Stamp earlier) {
  return {is_own(earlier) ? Doubt::race : Doubt::core_race, touch.who().site->key, actor_of(earlier.actor).site->key};
}

void check_read(const Touch& touch, Track track) {
  touch.history->each(track, touch.begin, touch.end, [&](size_t begin, size_t end, Stamp earlier) {
    if (!races(earlier, touch.who())) return;
    if (!suspect(cause_of(touch, earlier), [&] { return describe_race(touch, begin, end, earlier); })) return;
    hide(touch.base + begin, end - begin);
    if (!is_own(earlier)) note_hidden_core_race();
  });
}

void check_earlier_reads(const Touch& touch, Track track) {
  touch.history->each(track, touch.begin, touch.end, [&](size_t begin, size_t end, Stamp earlier) {
    // A plain read beside atomics is how a compare-and-swap loop starts.
    if (touch.who().use == Use::update && actor_of(earlier.actor).is_thread) return;
    if (!races(earlier, touch.who()) || replay.is_running) return;
    const Cause cause = cause_of(touch, earlier);
    suspect(cause, [&] { return describe_race(touch, begin, end, earlier); });
    add_early_read(cause, touch, begin, end, earlier);
  });
}

void check_earlier_writes(const Touch& touch, Track track) {
  touch.history->each(track, touch.begin, touch.end, [&](size_t begin, size_t end, Stamp earlier) {
    if (!races(earlier, touch.who()) || touch.who().use == Use::spoil) return;
    Touch part = touch;
    part.begin = begin;
    part.end = end;
    overwrites.push_back({part, touch.stamp(), earlier, saved.size()});
    saved.insert(saved.end(), touch.base + begin, touch.base + end);
  });
}

// From here on the bytes are undefined, until a write that is in order replaces them.
void mark_lost(const Overwrite& overwrite, size_t begin, size_t end) {
  static std::map<std::pair<uint32_t, uint32_t>, Text> descriptions;
  const Touch& touch = overwrite.touch;
  const Actor& earlier = actor_of(overwrite.earlier.actor);
  const auto [description, is_first] = descriptions.try_emplace({touch.actor, overwrite.earlier.actor});
  if (is_first)
    description->second =
        format("%s%s", culprit().text, describe_race(touch, touch.begin, touch.end, overwrite.earlier).text);
  Actor loser = touch.who();
  loser.lost_write = earlier.lost_write ? earlier.lost_write : &description->second;
  touch.history->assign(Track::writes, begin, end,
                        {number_of(loser), overwrite.stamp.core_serial, overwrite.stamp.time});
  if (touch.allocation) has_lost_global_write = true;
}

}  // namespace

Track read_track(Pipe pipe) {
  if (pipe == Pipe::S || pipe == Pipe::MTE1) return Track::scalar_reads;
  return pipe == Pipe::V || pipe == Pipe::M ? Track::compute_reads : Track::copy_reads;
}

bool precedes(Stamp earlier, const Actor& later) {
  const Actor& actor = actor_of(earlier.actor);
  if (actor.pipe == later.pipe && is_own(earlier) && follows_in_pipe(actor, later)) return true;
  return earlier.time <= known_time(later.pipe, earlier.core_serial, actor.pipe);
}

void check_order(const Touch& touch) {
  const Actor& actor = touch.who();
  if (actor.use == Use::read) {
    check_read(touch, Track::writes);
    if (!actor.is_thread) check_read(touch, Track::updates);
    return;
  }
  check_earlier_writes(touch, Track::writes);
  if (actor.use != Use::update) check_earlier_writes(touch, Track::updates);
  for (Track track : {Track::scalar_reads, Track::compute_reads, Track::copy_reads}) check_earlier_reads(touch, track);
}

void record(const Touch& touch) {
  const Actor& actor = touch.who();
  if (actor.use != Use::read)
    return touch.history->assign(actor.use == Use::update ? Track::updates : Track::writes, touch.begin, touch.end,
                                 touch.stamp());
  // Of several cores that read, the first is kept: the write that races with it is then another core's.
  const Track track = read_track(actor.pipe);
  bool has_other_reader = false;
  if (touch.allocation)
    touch.history->each(track, touch.begin, touch.end, [&](size_t begin, size_t end, Stamp earlier) {
      has_other_reader |= begin == touch.begin && end == touch.end && !is_own(earlier) && !precedes(earlier, actor);
    });
  if (!has_other_reader) touch.history->assign(track, touch.begin, touch.end, touch.stamp());
}

void finish_writes() {
  for (const Overwrite& overwrite : overwrites) {
    const Touch& touch = overwrite.touch;
    const Actor& earlier = actor_of(overwrite.earlier.actor);
    const char* old_bytes = saved.data() + overwrite.old_bytes;
    size_t begin = touch.begin, end = touch.end;
    if (touch.who().use == Use::write && earlier.use == Use::write && !earlier.lost_write) {
      while (begin < end && touch.base[begin] == old_bytes[begin - touch.begin]) ++begin;
      while (begin < end && touch.base[end - 1] == old_bytes[end - 1 - touch.begin]) --end;
    }
    if (begin < end) mark_lost(overwrite, begin, end);
  }
  overwrites.clear();
  saved.clear();
}

void refuse_lost_writes(const Allocation& allocation, const void* start, size_t bytes) {
  const uintptr_t from = uintptr_t(start), base = allocation.tensor_start;
  if (!has_lost_global_write || replay.is_running || !allocation.history || from < base) return;
  static_cast<const History*>(allocation.history)
      ->each(Track::writes, from - base, from - base + bytes, [](size_t, size_t, Stamp stamp) {
        if (const Text* description = actor_of(stamp.actor).lost_write) fault("%s", description->text);
      });
}

}  // namespace npubench_cpu::ascend
