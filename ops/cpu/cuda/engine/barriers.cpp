// A GPU only counts the threads that reach a barrier, so two branches may each hold one half of it.
// But if some of those threads return while others wait again, one branch had a barrier more.
#include "engine.h"

namespace npubench_cpu {
namespace {

// The first two threads of the block that met at different lines, and how many threads that barrier had.
struct {
  const Thread *thread, *other;
  const void *code, *other_code;
  unsigned count;
} strayed;

[[noreturn]] void fault_strayed() {
  blame(*strayed.thread);
  fault(
      "divergent barrier: it was at the __syncthreads()%s, while thread %s was at the one%s. "
      "Every thread of a block must reach each one: move it out of the branch",
      place(strayed.code).text, thread_name(strayed.other - threads).text, place(strayed.other_code).text);
}

void count_votes(Warp* warps, unsigned warp_count) {
  unsigned votes = 0;
  for (unsigned w = 0; w < warp_count; ++w)
    FOR_EACH_LANE(lane, warps[w].at_barrier) votes += warps[w].lanes[lane].value;
  for (unsigned w = 0; w < warp_count; ++w)
    FOR_EACH_LANE(lane, warps[w].at_barrier) warps[w].lanes[lane].answer = votes;
}

}  // namespace

void forget_barriers() { strayed = {}; }

void compare_barriers(const Thread& thread, const Thread& other) {
  if (thread.stop == other.stop) return;
  const bool is_same_kind = thread.stop.wait == other.stop.wait;
  if (!strayed.thread || !is_same_kind) strayed = {&thread, &other, thread.context.code, other.context.code, 0};
  if (!is_same_kind) fault_strayed();
}

// Every thread that has not returned is at a barrier. False if there is none.
bool pass_barrier(Warp* warps, unsigned warp_count) {
  const Thread* first = nullptr;
  for (unsigned w = 0; w < warp_count; ++w) {
    if (!warps[w].at_barrier) continue;
    const Thread& one = warps[w].lanes[lowest(warps[w].at_barrier)];
    if (first) compare_barriers(one, *first);
    else first = &one;
  }
  if (!first) return false;
  if (strayed.thread) {
    unsigned count = 0;
    for (unsigned w = 0; w < warp_count; ++w) count += __popc(warps[w].at_barrier);
    if (count < strayed.count) fault_strayed();
    strayed.count = count;
  }
  if (first->stop.wait == Wait::counting_barrier) count_votes(warps, warp_count);
  if (observer) observer->barrier_passed();
  return true;
}

}  // namespace npubench_cpu
