// What the parts of the engine and of the checker know of each other.
#pragma once

#include "../../core/guarded_memory.h"
#include "../../core/replays.h"
#include "../../core/stacks.h"
#include "../include/cuda_runtime.h"

namespace npubench_cpu {

constexpr unsigned kMostThreads = 1024;
constexpr size_t kDefaultSharedBytes = 48 << 10, kMostSharedBytes = 227 << 10;

// The linker's bounds of the program's own variables, which __device__ and __constant__ ones are among.
extern "C" char __executable_start[], _end[];
inline bool is_in_program(uintptr_t address) {
  return address >= uintptr_t(__executable_start) && address < uintptr_t(_end);
}

// grid.cpp
struct Running {
  const Launch* launch;  // null outside a kernel
  ThreadRange range;
  unsigned rank;  // of the thread in its block; known only if `has_rank`
  bool has_rank;
};
extern Running running;
extern Thread threads[kMostThreads];
extern Stacks stacks;
uint3 index_of(unsigned rank);
void blame(const Thread& thread);

// warps.cpp. Each field but the last has a bit for each lane.
struct Warp {
  Thread* lanes;
  unsigned present, live, at_barrier, waiting;
  bool has_strayed;  // some lanes met others that were at another line of the source
};
unsigned settle(Warp& warp, unsigned paused);

inline unsigned lowest(unsigned lanes) { return __builtin_ctz(lanes); }
inline bool operator==(Stop x, Stop y) { return bits_as<uint64_t>(x) == bits_as<uint64_t>(y); }
#define FOR_EACH_LANE(lane, lanes) for (unsigned rest = lanes, lane; rest && (lane = lowest(rest), true); rest &= rest - 1)

// barriers.cpp
void forget_barriers();
void compare_barriers(const Thread& thread, const Thread& other);
bool pass_barrier(Warp* warps, unsigned warp_count);

// shared_memory.cpp. Each variable lies in the middle of a slot of its own, so an address tells its variable.
constexpr size_t kSharedSlotBytes = 1 << 20, kMostSharedVariables = 1024;
struct SharedVariable {
  const char* name;
  uintptr_t start;
  size_t bytes;
};
extern SharedVariable shared_variables[kMostSharedVariables];  // the first is the dynamic shared memory
extern unsigned shared_variable_count;
void set_dynamic_shared(size_t bytes);
SharedVariable* shared_variable_near(uintptr_t address);

// faults.cpp
Text thread_name(unsigned rank);
Text shared_name(const SharedVariable& variable);
[[noreturn]] __attribute__((format(printf, 1, 2))) void fault(const char* pattern, ...);
[[noreturn]] void fault_outside(const char* verb, uintptr_t address, size_t bytes, const void* code);
void name_crashes();

// The checker follows a launch through these. A program that is timed has none.
struct Observer {
  void (*launch_started)();
  void (*block_started)();
  void (*thread_paused)();
  void (*barrier_passed)();
  void (*lanes_met)(unsigned warp, unsigned lanes);
  void (*fenced)();
  uint64_t (*absent_lane_read)(unsigned rank, unsigned lane, const void* code);
  void (*launch_ended)();
  void (*freed)(Allocation&);
  Text (*earlier_suspicion)();
};
extern const Observer* observer;

}  // namespace npubench_cpu
