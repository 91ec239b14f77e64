// What the parts of the engine and of the checker know of each other.
#pragma once

#include "../../core/guarded_memory.h"
#include "../../core/replays.h"
#include "../../core/stacks.h"
#include "../include/cuda_runtime.h"

namespace npubench_cpu {

constexpr unsigned kMostThreads = 1024;
constexpr size_t kDefaultSharedBytes = 48 << 10, kMostSharedBytes = 227 << 10;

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
  unsigned present, live, at_barrier, waiting, polling;
  bool has_strayed;  // some lanes met others that were at another line of the source
};
unsigned settle(Warp& warp, unsigned paused);

inline unsigned lowest(unsigned lanes) { return __builtin_ctz(lanes); }
inline bool operator==(Stop x, Stop y) { return bits_as<uint64_t>(x) == bits_as<uint64_t>(y); }
#define FOR_EACH_LANE(lane, lanes) \
  for (unsigned rest = lanes, lane; rest && (lane = lowest(rest), true); rest &= rest - 1)

// casts.cpp
void forget_casts();

// barriers.cpp
void forget_barriers();
void compare_barriers(const Thread& thread, const Thread& other);
bool pass_barrier(Warp* warps, unsigned warp_count);

// streams.cpp. Work is a launch, a copy or a memset. It is done at once, and these say what a GPU would order.
struct Work {
  unsigned stream, number;  // the first work of a stream has number 1
};
Work start_work(cudaStream_t stream);
bool precedes_present_work(Work earlier);
bool host_has_waited_for(Work work);

// variables.cpp
struct Variable {
  const char* name;
  uintptr_t start;
  size_t bytes;
  Space space;
  bool is_exported;  // cudaGetSymbolAddress gave its address to the host
  bool has_changed;  // it no longer holds what the host's copy does
  void* history;     // the checker's
};
extern bool has_variables;
Variable* variable_at(uintptr_t address);
const char* name_of(Space space);

// global_memory.cpp
extern cudaError_t last_error;
void copy_in_stream(void* to, const void* from, size_t bytes, cudaStream_t stream);

// shared_memory.cpp. Each variable lies in the middle of a slot of its own, so an address tells its variable.
constexpr size_t kSharedSlotBytes = 1 << 20, kMostSharedVariables = 1024;
struct SharedVariable {
  const char* name;
  uintptr_t start;
  size_t bytes;
};
extern SharedVariable shared_variables[kMostSharedVariables];  // the first is the dynamic shared memory
extern unsigned shared_variable_count;
void set_dynamic_shared(const Launch& launch);
SharedVariable* shared_variable_near(uintptr_t address);

// faults.cpp
Text thread_name(unsigned rank);
Text shared_name(const SharedVariable& variable);
[[noreturn]] __attribute__((format(printf, 1, 2))) void fault(const char* pattern, ...);
[[noreturn]] void fault_outside(const char* verb, uintptr_t address, size_t bytes, const void* code);
void name_crashes();

// The checker follows the program through these. The program whose outputs are compared has none.
struct Observer {
  void (*launch_started)(Work work);
  void (*copying)(Work work, const char* call, const void* to, const void* from, size_t bytes);
  void (*handed_to_device)(const void* memory, size_t bytes);
  void (*block_started)();
  void (*thread_paused)();
  void (*barrier_passed)();
  void (*lanes_met)(unsigned warp, unsigned lanes, bool orders_memory);
  void (*fenced)(AccessKind scope);
  unsigned char (*absent_lane_read)(unsigned rank, unsigned lane, const void* code);
  unsigned char (*undefined_value_made)(const char* what, const void* code);
  void (*call_ended)();
  void (*freed)(Allocation&);
  Text (*earlier_suspicion)();
};
extern const Observer* observer;

}  // namespace npubench_cpu
