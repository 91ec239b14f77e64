// A read of bytes that are undefined, racing or outside their buffer is a fault only if a result depends on them.
// So such a read is only a suspicion. Before the host sees results, replays try other bytes in their place.
#pragma once

#include "../../core/replays.h"
#include "../include/calls/reports.h"

namespace npubench_cpu::ascend {

// The most telling come first: a missing flag also makes a kernel read what is not yet written.
enum class Doubt : uint8_t {
  race,
  thread_race,
  core_race,
  stale,
  outside,
  padding,
  unwritten,
  absent_lane,
  unset_register
};

// Reads with one cause stand or fall together. It is the same in a replay.
struct Cause {
  Doubt doubt;
  uint64_t key;

  Cause(Doubt doubt, uint64_t one_place, uint64_t other_place = 0);
};

bool is_new(Cause cause);
void remember(Cause cause, const Text& description);
bool is_tried(Cause cause);

// True in a replay that tries this cause: then hide the bytes, or use `replay.filler` in their place.
// `describe` gives the whole fault, with both lines and the fix. It is called once.
template <class Describe>
bool suspect(Cause cause, Describe describe) {
  if (replay.is_running) return is_tried(cause);
  if (is_new(cause)) remember(cause, describe());
  return false;
}

// These bytes hold the filler until they are revealed, which the checker does before the next operation.
void hide(void* start, size_t bytes);
// The operation that found them hidden has written these.
void keep_new_bytes(const void* start, size_t bytes);
void reveal_hidden();

void start_suspecting();  // before a launch
// Some bytes of global memory, in a form that a replay understands too.
struct Outputs {
  uint64_t start, bytes;
  // A program with its own main may fetch more than it uses. So there, undefined bytes that are only copied are a note.
  bool may_hold_undefined;
};
uint64_t digest_of_outputs(Outputs outputs, bool skips_fillers);

// A fault if these depend on a suspicious read.
void judge_suspicions(Outputs outputs);
// The first suspicion, which may explain a crash.
Text earlier_suspicion();

}  // namespace npubench_cpu::ascend
