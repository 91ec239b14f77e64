// The threads of SIMT: what starts them, and what they ask of each other.
#pragma once

#include "instructions.h"
#include "launch.h"

// As constants, their loads get no hook. The engine changes them under other names.
extern const dim3 threadIdx asm("npubench_thread_index"), blockIdx asm("npubench_block_index");
extern const dim3 blockDim asm("npubench_block_size"), gridDim asm("npubench_grid_size");

namespace npubench_cpu::ascend {

constexpr unsigned kWarpSize = 32, kMostThreads = 2048;

// Runs `run(call)` once for each thread, on the present core.
void run_threads(dim3 threads, void (*run)(const void* call), const void* call);

// The first statement of a function with __launch_bounds__.
void limit_threads(unsigned most);

unsigned lane_of_thread();
void wait_for_all_threads();
void fence_threads(bool is_across_blocks);

// What the active lanes of a warp do when they meet. The first four are shuffles.
enum class Meeting : uint8_t { from_lane, from_below, from_above, from_partner, ballot, sum, max, min, only_wait };

// A value is the bits of its type. Only a shuffle has an operand and a width.
uint64_t meet_lanes(Meeting meeting, uint64_t value, Type type = Type::other, uint32_t operand = 0,
                    int32_t width = kWarpSize);

enum class AtomicOperation : uint8_t {
  add,
  sub,
  max,
  min,
  bit_and,
  bit_or,
  bit_xor,
  inc,
  dec,
  exchange,
  swap_if_equal
};

struct AtomicCall {
  const char* name;
  AtomicOperation operation;
  Type type;
  unsigned bytes;  // twice the type's, for a pair
  const void* code;
};

// It returns the old value. Scalar code may call it too.
uint64_t update_atomically(const AtomicCall& call, void* address, uint64_t value, uint64_t expected);

long double to_whole(long double value, Rounding rounding);
// The bits of the value in that type. Integers always saturate, and floats only while CTRL's bit 60 is 0.
uint64_t round_to(Type type, long double value, Rounding rounding, bool saturates);

}  // namespace npubench_cpu::ascend
