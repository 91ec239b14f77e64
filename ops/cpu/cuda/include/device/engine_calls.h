// What compiled kernels ask of the engine, which is built once and linked to each of them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../../core/context.h"
#include "../../../core/guarded_memory.h"
#include "vectors.h"

typedef struct CUstream_st* cudaStream_t;

namespace npubench_cpu {

// The threads from `first` up to `end`, in each dimension, of one block.
struct ThreadRange {
  dim3 grid, block;
  uint3 block_index, first, end;
};

struct Configuration {
  const char* name;  // of the kernel, as the launch spells it
  dim3 grid, block;
  size_t dynamic_shared_bytes;
  cudaStream_t stream;
};

// One for each __global__ function, and for each instance of a template.
struct Kernel {
  const char* name;
  unsigned most_threads;  // from __launch_bounds__, or 0
  void (*launch_from_pointers)(const void* function, const Configuration&, void** arguments) = nullptr;
  int allowed_dynamic_bytes = -1;  // from cudaFuncSetAttribute
};

struct Launch : Configuration {
  const Kernel* kernel;
  // Runs the threads one after another, and stops after the first that had to wait.
  void (*run_threads)(const void* call, const ThreadRange&);
  const void* call;  // the kernel with its arguments
  size_t call_bytes;
};

void run_grid(const Launch& launch);
bool is_in_kernel();  // the core asks too

// These bytes are about to reach a kernel. The checker looks for addresses of the host's among them.
void hand_to_device(const void* memory, size_t bytes);

// The outputs are complete: the checker judges whether they depend on an undefined value.
void end_call();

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
  active_mask,
  polling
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

enum class AccessKind : unsigned char { plain, is_volatile, atomic, block_atomic };
extern AccessKind access_kind;  // what the loads and stores in progress are part of
void fence(AccessKind scope);   // it reaches as far as an atomic of this kind

// Fills a value that a GPU does not define. `what` completes "its results depend on".
void make_undefined(void* value, size_t bytes, const char* what);

// The rewriter calls this after each __device__, __constant__ and __managed__ variable. Without a name, it stands for
// variables that the rewriter cannot name, such as those of a template.
enum class Space { device, constant, managed };
bool add_variable(const char* name, const volatile void* start, size_t bytes, Space space);

void* shared_variable(const char* name, size_t bytes);
void* dynamic_shared_memory();
extern uintptr_t shared_window;  // PTX counts shared addresses from here
bool is_shared(const void* memory);

[[noreturn]] void trap();
[[noreturn]] void refuse(const char* reason);
[[noreturn]] void unsupported(const char* feature);

}  // namespace npubench_cpu
