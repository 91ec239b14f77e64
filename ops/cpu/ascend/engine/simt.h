// What the parts of SIMT know of each other.
#pragma once

#include "../../core/context.h"
#include "../include/calls/operation.h"
#include "../include/calls/simt.h"
#include "simt_hooks.h"

namespace npubench_cpu::ascend {

// Where a thread waits: its return addresses, innermost first. The program is linked at low addresses.
struct Position {
  static constexpr int kMostFrames = 24;
  int depth;
  uint32_t frames[kMostFrames];

  // `frame` is that of the engine's function that the kernel called.
  void mark(const void* frame) {
    int count = 0;
    for (auto link = (const uintptr_t*)frame; link[0] && count < kMostFrames; link = (const uintptr_t*)link[0])
      frames[count++] = link[1];
    depth = count;
  }

  bool operator==(const Position& other) const {
    int same = 0;
    while (same < depth && frames[same] == other.frames[same]) ++same;
    return same == depth && same == other.depth;
  }

  bool precedes(const Position& other) const;
  Text place() const;
};

// The last basic block of each function that a thread is in, outermost first.
struct Trail {
  static constexpr int kMostFrames = 16;
  int depth;
  struct Step {
    const void* frame;
    uint32_t caller, block;
  } steps[kMostFrames];
};

struct Thread {
  Context context;
  unsigned stack;
  dim3 index;
  unsigned accesses_in_turn;
  bool has_announced_write;
  // To tell a loop that waits for another thread's store.
  const void* recent_addresses[4];
  unsigned address_count, repeated_reads;

  Meeting meeting;

  Type type;
  uint8_t source_lane;
  uint64_t value, answer;
  uint64_t iterations_ahead;  // how often it has passed `loop_end` without waiting
  Position position;
  Trail trail;
  Position loop_end;
};

// Each field but the first has a bit for each lane. A lane in none of them has returned.
struct Warp {
  Thread* lanes;
  uint32_t fresh, ready, waiting, at_barrier;
};

template <class Visit>
void for_each_lane(uint32_t lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(unsigned(__builtin_ctz(lanes)));
}

// simt_threads.cpp
extern Thread* present_thread;  // null outside SIMT
extern unsigned present_rank;
Thread& running_thread(const char* call);
Text thread_name(unsigned rank);

void wait_for_warp();
// Other threads may run in this call. An atomic counts as a load, and calls `note_progress` if it changed a value.
void prepare_access(const void* address, bool is_store);
void note_progress();

// simt_warps.cpp. It answers the waiting lanes that are first in the program, and returns them.
uint32_t release_first_lanes(const Warp& warp, unsigned first_rank);
void keep_in_step();

// simt_atomics.cpp. The bits of one step of an atomic or of a warp's reduction.
uint64_t combine(AtomicOperation operation, Type type, uint64_t old, uint64_t value);

}  // namespace npubench_cpu::ascend
