// Decides which waiting lanes of a warp may go on, and answers their shuffles and votes.
#include "engine.h"

namespace npubench_cpu {
namespace {

constexpr char kHowToConverge[] = "Call it outside the branch, or give the mask of the lanes that take the branch";

constexpr uint64_t kEachByte = 0x0101010101010101;

bool is_barrier(Wait wait) { return wait == Wait::barrier || wait == Wait::counting_barrier; }

int64_t combine(Wait wait, int64_t x, int64_t y) {
  switch (wait) {
    case Wait::add: return x + y;
    case Wait::min: return x < y ? x : y;
    case Wait::max: return x > y ? x : y;
    case Wait::bit_and: return x & y;
    case Wait::bit_xor: return x ^ y;
    default: return x | y;
  }
}

void answer_shuffle(Thread* lanes, unsigned group) {
  FOR_EACH_LANE(lane, group) {
    Thread& thread = lanes[lane];
    if (group >> thread.source_lane & 1) thread.answer = lanes[thread.source_lane].value;
    else if (observer)
      thread.answer =
          kEachByte * observer->absent_lane_read(&thread - threads, thread.source_lane, thread.context.code);
    else thread.answer = kEachByte * fresh_byte;
  }
}

void answer_match(Thread* lanes, unsigned group) {
  FOR_EACH_LANE(lane, group) {
    lanes[lane].answer = 0;
    FOR_EACH_LANE(other, group) lanes[lane].answer |= uint64_t(lanes[other].value == lanes[lane].value) << other;
  }
}

void answer_all_alike(Thread* lanes, unsigned group, Wait wait) {
  if (wait == Wait::ballot) FOR_EACH_LANE(lane, group) lanes[lane].value <<= lane;
  int64_t total = lanes[lowest(group)].value;
  FOR_EACH_LANE(lane, group & (group - 1)) total = combine(wait, total, lanes[lane].value);
  FOR_EACH_LANE(lane, group) lanes[lane].answer = wait == Wait::active_mask ? group : total;
}

unsigned release(Warp& warp, unsigned group) {
  const Thread& one = warp.lanes[lowest(group)];
  const Wait wait = one.stop.wait;
  // Two branches may each hold one half of an exchange. But if lanes are missing later, one branch had one more.
  if (warp.has_strayed && one.stop.mask & warp.present & ~warp.live && wait != Wait::sync_warp &&
      wait != Wait::active_mask) {
    blame(one);
    fault("divergent shuffle or vote: the lanes of its mask 0x%08x made different numbers of them%s. %s", one.stop.mask,
          place(one.context.code).text, kHowToConverge);
  }
  if (wait == Wait::shuffle) answer_shuffle(warp.lanes, group);
  else if (wait == Wait::match) answer_match(warp.lanes, group);
  else answer_all_alike(warp.lanes, group, wait);
  warp.waiting &= ~group;
  if (observer && wait != Wait::active_mask)
    observer->lanes_met((warp.lanes - threads) / 32, group, wait == Wait::sync_warp);
  return group;
}

// The lane that keeps `one` waiting, if any. Lanes that have returned are not waited for, as on a GPU.
const Thread* missing_lane(const Warp& warp, const Thread& one) {
  FOR_EACH_LANE(lane, one.stop.mask & warp.live) {
    const Thread& other = warp.lanes[lane];
    if (!(warp.waiting >> lane & 1) || other.stop.wait != one.stop.wait ||
        (other.stop.mask ^ one.stop.mask) & warp.live)
      return &other;
  }
  return nullptr;
}

unsigned lanes_at(const Warp& warp, unsigned among, Stop stop) {
  unsigned found = 0;
  FOR_EACH_LANE(lane, among) found |= unsigned(warp.lanes[lane].stop == stop) << lane;
  return found;
}

[[noreturn]] void fault_stuck(const Warp& warp) {
  const Thread& one = warp.lanes[lowest(warp.waiting)];
  const Thread& other = *missing_lane(warp, one);
  blame(one);
  fault("divergent shuffle, vote or __syncwarp: it waits%s for the lanes of mask 0x%08x, but lane %td is at %s%s. %s",
        place(one.context.code).text, one.stop.mask, &other - warp.lanes,
        is_barrier(other.stop.wait) ? "__syncthreads()" : format("another one with mask 0x%08x", other.stop.mask).text,
        place(other.context.code).text, kHowToConverge);
}

void note_stop(Warp& warp, unsigned lanes) {
  const Thread& one = warp.lanes[lowest(lanes)];
  if (one.stop.wait == Wait::returned) {
    warp.live &= ~lanes;
  } else if (is_barrier(one.stop.wait)) {
    if (warp.at_barrier) compare_barriers(one, warp.lanes[lowest(warp.at_barrier)]);
    warp.at_barrier |= lanes;
  } else if (one.stop.wait == Wait::polling) {
    warp.polling |= lanes;
  } else if (const unsigned outside = lanes & ~one.stop.mask) {
    blame(warp.lanes[lowest(outside)]);
    fault("its lane %u is not in the mask 0x%08x of its shuffle, vote or __syncwarp%s", lowest(outside), one.stop.mask,
          place(one.context.code).text);
  } else {
    warp.waiting |= lanes;
  }
}

__attribute__((noinline)) unsigned settle_diverged(Warp& warp, unsigned paused) {
  for (unsigned together; paused; paused &= ~together)
    note_stop(warp, together = lanes_at(warp, paused, warp.lanes[lowest(paused)].stop));
  unsigned ready = 0;
  FOR_EACH_LANE(lane, warp.waiting) {
    const Thread& one = warp.lanes[lane];
    if (ready >> lane & 1 || one.stop.wait == Wait::active_mask || missing_lane(warp, one)) continue;
    const unsigned group = one.stop.mask & warp.live;
    ready |= release(warp, group);
    warp.has_strayed |= one.stop.wait != Wait::sync_warp && lanes_at(warp, group, one.stop) != group;
  }
  if (ready || !warp.waiting) return ready;
  // No other lane can run, so those at one __activemask() are all that will come.
  FOR_EACH_LANE(lane, warp.waiting)
  if (warp.lanes[lane].stop.wait == Wait::active_mask)
    return release(warp, lanes_at(warp, warp.waiting, warp.lanes[lane].stop));
  if (warp.polling) return 0;
  fault_stuck(warp);
}

}  // namespace

// The `paused` lanes have just stopped. Returns those that may go on: none when all must wait for other warps.
unsigned settle(Warp& warp, unsigned paused) {
  const Stop stop = warp.lanes[0].stop;
  if (paused != ~0u || (stop.mask != ~0u && stop.wait != Wait::returned)) return settle_diverged(warp, paused);
  uint64_t differences = 0;
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < 32; ++lane)
    differences |= bits_as<uint64_t>(warp.lanes[lane].stop) ^ bits_as<uint64_t>(stop);
  if (differences) return settle_diverged(warp, paused);
  note_stop(warp, paused);
  return warp.waiting ? release(warp, paused) : 0;
}

}  // namespace npubench_cpu
