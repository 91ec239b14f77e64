// What compiled kernels ask of the engine, which is built once and linked to each of them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../../core/context.h"
#include "../../../core/guarded_memory.h"
#include "vectors.h"

namespace npubench_cpu {

// The threads from `first` up to `end`, in each dimension, of one block.
struct ThreadRange {
  dim3 grid, block;
  uint3 block_index, first, end;
};

struct Launch {
  const char* kernel;
  dim3 grid, block;
  size_t dynamic_shared_bytes;
  // Runs the threads one after another, and stops after the first that had to wait.
  void (*run_threads)(const void* call, const ThreadRange&);
  const void* call;  // the kernel with its arguments
  size_t call_bytes;
};

void run_grid(const Launch& launch);

enum class Wait : unsigned char {
  returned,
  barrier,
  counting_barrier,
  sync_warp,
  shuffle,
  ballot,
  match,
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  active_mask
};

// Where a thread waits. Threads that wait together have equal ones, so one comparison finds the usual case.
struct alignas(8) Stop {
  Wait wait : 8;
  unsigned line : 24;
  unsigned mask;
};

// A thread that has to wait fills this in and goes straight to `next`. The last of a chain goes to the scheduler.
struct alignas(64) Thread {
  Context context;
  Thread* next;
  Stop stop;
  uint64_t value, answer;
  unsigned short rank;  // in its block
  unsigned char source_lane;
};
extern Thread* present_thread;

__attribute__((always_inline)) inline void pass_on(Thread* thread) {
  Thread* next = present_thread = thread->next;
  switch_context(&thread->context, &next->context);
}

enum class Atomic : unsigned char { no, update, exchange };
extern Atomic atomic_access;  // what the loads and stores in progress are part of
void fence();

void* shared_variable(const char* name, size_t bytes);
void* dynamic_shared_memory();

[[noreturn]] void trap();
[[noreturn]] void unsupported(const char* feature);

}  // namespace npubench_cpu
