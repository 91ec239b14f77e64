// What compiled kernels ask of the engine, which is built once and linked to each of them.
#pragma once

#include <stddef.h>

#include "context.h"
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
  barrier, sync_warp, shuffle, ballot, match, add, min, max, bit_and, bit_or, bit_xor, active_mask
};

struct Switch {
  Context* from;
  Context* to;
};

// Each takes the thread's rank in its block and the source line, and chooses the thread to run next.
// A barrier answers with the number of true votes.
Switch arrive_at_barrier(unsigned rank, int line, bool vote);
Switch arrive_in_warp(unsigned rank, int line, Wait wait, unsigned mask, uint64_t value, unsigned source_lane);

enum class Atomic : unsigned char { no, update, exchange };
extern Atomic atomic_access;  // what the loads and stores in progress are part of
void fence();

void* shared_variable(const char* name, size_t bytes);
void* dynamic_shared_memory();

// Says that these bytes of a cudaMalloc are one tensor. The rest of it is the caller's guard.
void name_memory(const void* start, size_t bytes, const char* name, bool is_input_only);

[[noreturn]] void trap();
[[noreturn]] void unsupported(const char* feature);

}  // namespace npubench_cpu
