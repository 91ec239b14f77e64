// Shuffles, votes and reductions take no mask: they work on the lanes that the hardware has on the same path.
// Those are found by letting the lanes go first that are earliest in the code, so that paths join where branches end.
// Without optimisation, the code's order is the source's. Lanes also wait for each other at the end of a loop's body.

#include "../checker/thread_races.h"
#include "simt.h"

namespace npubench_cpu::ascend {
namespace {

bool is_shuffle(Meeting meeting) { return meeting <= Meeting::from_partner; }

unsigned source_of(Meeting meeting, unsigned lane, uint32_t operand, unsigned width) {
  const unsigned first = lane / width * width, within = lane % width;
  switch (meeting) {
    case Meeting::from_lane: return first + operand % width;
    case Meeting::from_below: return operand <= within ? lane - operand : lane;
    case Meeting::from_above: return operand < width - within ? lane + operand : lane;
    default: return (lane ^ operand) < first + width ? lane ^ operand : lane;
  }
}

void answer_shuffle(Thread* lanes, uint32_t group, unsigned first_rank) {
  for_each_lane(group, [&](unsigned lane) {
    Thread& thread = lanes[lane];
    const unsigned source = thread.source_lane;
    thread.answer = group >> source & 1 ? lanes[source].value : read_absent_lane(thread, first_rank + lane, source);
  });
}

// As a binary tree.
uint64_t reduce_lanes(Thread* lanes, uint32_t group, AtomicOperation operation, Type type) {
  for (unsigned step = 1; step < kWarpSize; step *= 2)
    for (unsigned lane = 0; lane < kWarpSize; lane += 2 * step) {
      if (!(group >> (lane + step) & 1)) continue;
      const uint64_t other = lanes[lane + step].answer;
      lanes[lane].answer = group >> lane & 1 ? combine(operation, type, lanes[lane].answer, other) : other;
      group |= 1u << lane;
    }
  return lanes[0].answer;
}

void answer_all_alike(Thread* lanes, uint32_t group, Meeting meeting, Type type) {
  uint64_t answer = 0;
  if (meeting == Meeting::ballot) {
    for_each_lane(group, [&](unsigned lane) { answer |= lanes[lane].value << lane; });
  } else {
    const AtomicOperation operations[] = {AtomicOperation::add, AtomicOperation::max, AtomicOperation::min};
    for_each_lane(group, [&](unsigned lane) { lanes[lane].answer = lanes[lane].value; });
    answer = reduce_lanes(lanes, group, operations[int(meeting) - int(Meeting::sum)], type);
  }
  for_each_lane(group, [&](unsigned lane) { lanes[lane].answer = answer; });
}

// A lane runs ahead through a loop for as long as it needs no other lane. Then it waits for them at the loop's end.
void catch_up(Thread& thread) {
  if (!thread.iterations_ahead) return;
  thread.position = thread.loop_end;

  wait_for_warp();
}

__attribute__((noinline)) void end_iteration(Thread& thread, const void* frame, uint32_t last_block) {
  Position here;
  here.mark(frame);
  here.frames[0] = last_block;
  if (thread.iterations_ahead && !(here == thread.loop_end)) catch_up(thread);
  if (!thread.iterations_ahead++) thread.loop_end = here;
}

// Of lanes at the end of one loop, those go on that are least far ahead.
uint32_t finish_iterations(Thread* lanes, uint32_t group) {
  uint64_t least = UINT64_MAX;
  for_each_lane(group, [&](unsigned lane) {
    if (lanes[lane].iterations_ahead < least) least = lanes[lane].iterations_ahead;
  });
  for_each_lane(group, [&](unsigned lane) {
    if ((lanes[lane].iterations_ahead -= least) != 0) group &= ~(1u << lane);
  });
  return group;
}

}  // namespace

bool Position::precedes(const Position& other) const {
  for (int i = depth, j = other.depth; i-- && j--;)
    if (frames[i] != other.frames[j]) return frames[i] < other.frames[j];
  return false;
}

Text Position::place() const {
  const void* addresses[kMostFrames];
  for (int i = 0; i < depth; ++i) addresses[i] = (const void*)uintptr_t(frames[i]);
  return npubench_cpu::place(addresses, depth);
}

uint32_t release_first_lanes(const Warp& warp, unsigned first_rank) {
  const Thread* first = warp.lanes + __builtin_ctz(warp.waiting);
  uint32_t group = 0;
  for_each_lane(warp.waiting, [&](unsigned lane) {
    const Thread& thread = warp.lanes[lane];
    if (thread.position == first->position) {
      group |= 1u << lane;
    } else if (thread.position.precedes(first->position)) {
      first = &thread;
      group = 1u << lane;
    }
  });
  if (first->iterations_ahead) return finish_iterations(warp.lanes, group);
  if (is_shuffle(first->meeting)) answer_shuffle(warp.lanes, group, first_rank);
  else if (first->meeting != Meeting::only_wait) answer_all_alike(warp.lanes, group, first->meeting, first->type);
  order_lanes(first_rank, group);
  return group;
}

uint64_t meet_lanes(Meeting meeting, uint64_t value, Type type, uint32_t operand, int32_t width) {
  Thread& thread = running_thread("a call on a warp");
  if (width < 1 || width > int(kWarpSize) || width & (width - 1))
    fault("the shuffle%s has a width of %d: use a power of two up to 32", place(site_here()).text, width);
  catch_up(thread);
  thread.meeting = meeting;
  thread.type = type;
  thread.value = value;
  if (is_shuffle(meeting)) thread.source_lane = source_of(meeting, present_rank % kWarpSize, operand, width);
  thread.position.mark(__builtin_frame_address(0));
  wait_for_warp();
  return thread.answer;
}

void keep_in_step() {
  Thread& thread = *present_thread;
  catch_up(thread);
  thread.meeting = Meeting::only_wait;
  thread.position.mark(__builtin_frame_address(0));
  wait_for_warp();
}

// The lanes of a warp run in step on the hardware, so one lane's fence follows the stores of them all.
void fence_threads(bool is_across_blocks) {
  running_thread("asc_threadfence");
  keep_in_step();
  record_fence(is_across_blocks);
}

// -fsanitize-coverage=trace-pc puts this call in each basic block. A jump back starts a loop's next iteration.
extern "C" void __sanitizer_cov_trace_pc() {
  if (!present_thread) return;
  Trail& trail = present_thread->trail;
  const auto own_frame = (const uintptr_t*)__builtin_frame_address(0), frame = (const uintptr_t*)own_frame[0];
  const uint32_t caller = frame[1], block = own_frame[1];
  while (trail.depth && trail.steps[trail.depth - 1].frame < frame) --trail.depth;
  if (!trail.depth || trail.steps[trail.depth - 1].frame != frame) {
    if (trail.depth < Trail::kMostFrames) trail.steps[trail.depth++] = {frame, caller, block};
    return;
  }
  Trail::Step& step = trail.steps[trail.depth - 1];
  const uint32_t last_block = step.caller == caller ? step.block : 0;
  step.caller = caller;
  step.block = block;
  if (block <= last_block) end_iteration(*present_thread, own_frame, last_block);
}

}  // namespace npubench_cpu::ascend
