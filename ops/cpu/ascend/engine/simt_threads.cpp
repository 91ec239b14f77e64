// Runs the threads of one block: warp after warp, and each lane until it has to wait.
// A thread has a stack only from its start to its end, so threads that never wait all use the same one.
#include <string.h>

#include "../../core/stacks.h"
#include "../checker/suspicions.h"
#include "../checker/thread_races.h"
#include "engine.h"
#include "simt.h"

dim3 thread_index asm("npubench_thread_index"), block_index asm("npubench_block_index");
dim3 block_size asm("npubench_block_size"), grid_size asm("npubench_grid_size");

namespace npubench_cpu::ascend {

Thread* present_thread;
unsigned present_rank;

namespace {

constexpr unsigned kDefaultThreadLimit = 1024;
constexpr unsigned kMostStacks = 24 << 10;  // each takes two of the 65,530 mappings that Linux gives a process
constexpr unsigned kAccessesOfATurn = 64, kReadsOfAWait = 32, kIdleRoundsOnGarbage = 100, kIdleRoundsOfAHang = 2000;

struct Block {
  dim3 size, index, grid_size;
  void (*run)(const void*);
  const void* call;
  unsigned thread_count, warp_count, thread_limit;
  Context scheduler;
  bool has_polled, polls_global_memory;
  const void* polled_garbage;
  Warp warps[kMostThreads / kWarpSize];
  Thread threads[kMostThreads];
};

Block* blocks[kMostCores];
Block* block;
Stacks stacks(kMostStacks, 256 << 10);
unsigned stack_count, free_stacks[kMostStacks], free_stack_count;
uint64_t progress;  // it grows while threads do more than poll

uint32_t present_bit() { return 1u << present_rank % kWarpSize; }
Warp& present_warp() { return block->warps[present_rank / kWarpSize]; }

void pause() { switch_context(&present_thread->context, &block->scheduler); }

[[noreturn]] void run_thread() {
  block->run(block->call);
  free_stacks[free_stack_count++] = present_thread->stack;
  ++progress;
  pause();
  __builtin_unreachable();
}

void start(Thread& thread) {
  if (!free_stack_count && stack_count == kMostStacks) lacks("a wait of more than 24,576 SIMT threads at once");
  thread.stack = free_stack_count ? free_stacks[--free_stack_count] : stack_count++;
  thread.context = stacks.fresh_context(thread.stack, run_thread);
  thread.iterations_ahead = thread.repeated_reads = thread.trail.depth = 0;
}

__attribute__((noinline)) void resume(Warp& warp, unsigned lane) {
  Thread& thread = warp.lanes[lane];
  if (warp.fresh >> lane & 1) start(thread);
  warp.fresh &= ~(1u << lane);
  warp.ready &= ~(1u << lane);
  thread.accesses_in_turn = 0;
  present_thread = &thread;
  present_rank = &thread - block->threads;
  thread_index = thread.index;
  switch_context(&block->scheduler, &thread.context);
  finish_thread_write();
  present_thread = nullptr;
}

// Until each lane has returned or is at a barrier, or one polls.
void run_warp(Warp& warp) {
  block->has_polled = false;
  while (warp.ready && !block->has_polled) {
    for (uint32_t rest = warp.ready; rest;) {
      const unsigned lane = replay.is_reversed ? 31 - __builtin_clz(rest) : __builtin_ctz(rest);
      rest &= ~(1u << lane);
      resume(warp, lane);
    }
    if (warp.ready || !warp.waiting) continue;
    warp.ready = release_first_lanes(warp, warp.lanes - block->threads);
    warp.waiting &= ~warp.ready;
  }
}

bool is_at_barrier(unsigned rank) { return block->warps[rank / kWarpSize].at_barrier >> rank % kWarpSize & 1; }

// No thread can run. False if all have returned.
bool pass_barrier() {
  unsigned first = 0;
  while (first < block->warp_count && !block->warps[first].at_barrier) ++first;
  if (first == block->warp_count) return false;
  first = first * kWarpSize + __builtin_ctz(block->warps[first].at_barrier);
  const Position& position = block->threads[first].position;
  for (unsigned rank = 0; rank < block->thread_count; ++rank) {
    const Position& other = block->threads[rank].position;
    if (is_at_barrier(rank) && other == position) continue;
    fault(
        "divergent barrier: thread %s would hang in asc_syncthreads%s, since thread %s %s%s. Every thread of a block "
        "must reach each one: move it out of the branch, and let no thread return before it",
        thread_name(first).text, position.place().text, thread_name(rank).text,
        is_at_barrier(rank) ? "waits in the one" : "has returned", is_at_barrier(rank) ? other.place().text : "");
  }
  for (unsigned w = 0; w < block->warp_count; ++w) {
    block->warps[w].ready = block->warps[w].at_barrier;
    block->warps[w].at_barrier = 0;
  }
  order_all_threads();
  ++progress;
  return true;
}

void enter(Block& entered) {
  block = &entered;
  block_size = entered.size;
  block_index = entered.index;
  grid_size = entered.grid_size;
  order_all_threads();
}

// Every thread that can run has only polled in the last round.
void wait_for_a_store(const Warp& polling, unsigned idle_rounds) {
  const Thread& thread = polling.lanes[__builtin_ctz(polling.ready)];
  if (block->polled_garbage && idle_rounds < kIdleRoundsOnGarbage) return;
  if (block->polled_garbage)
    fault("a thread's loop%s waits on %s, which nothing has written. Memory does not start as zero: set it first",
          thread.position.place().text, describe_byte(block->polled_garbage).text);
  if (block->polls_global_memory) {
    Block& own = *block;

    let_other_cores_run();
    enter(own);
  } else if (idle_rounds == kIdleRoundsOfAHang) {
    error(
        "thread %s waits%s for a store to UB that no thread makes. The lanes of a warp cannot wait for each other, "
        "and in this engine the code after asc_vf_call starts only when all threads have returned",
        thread_name(&thread - block->threads).text, thread.position.place().text);
  }
}

void run_warps() {
  for (unsigned idle_rounds = 0;;) {
    const uint64_t earlier_progress = progress;
    const Warp* polling = nullptr;
    block->polls_global_memory = false;
    block->polled_garbage = nullptr;
    for (unsigned turn = 0; turn < block->warp_count; ++turn) {
      Warp& warp = block->warps[replay.is_reversed ? block->warp_count - 1 - turn : turn];
      run_warp(warp);
      if (warp.ready) polling = &warp;
    }
    if (!polling && !pass_barrier()) return;
    idle_rounds = progress == earlier_progress ? idle_rounds + 1 : 0;
    if (idle_rounds) wait_for_a_store(*polling, idle_rounds);
  }
}

void set_size(Block& fresh, dim3 size) {
  const double count = double(size.x) * size.y * size.z;
  if (count < 1 || count > kMostThreads)
    fault("%s has (%u, %u, %u) threads in a block%s, and the hardware takes 1 to 2,048", grid.kernel, size.x, size.y,
          size.z, place(site_here()).text);
  if (!fresh.thread_count || memcmp(&size, &fresh.size, sizeof size)) {
    Thread* thread = fresh.threads;
    for (unsigned z = 0; z < size.z; ++z)
      for (unsigned y = 0; y < size.y; ++y)
        for (unsigned x = 0; x < size.x; ++x) thread++->index = {x, y, z};
  }
  fresh.size = size;
  fresh.thread_count = count;
  fresh.warp_count = (fresh.thread_count + kWarpSize - 1) / kWarpSize;
  for (unsigned w = 0; w < fresh.warp_count; ++w) {
    const unsigned rest = fresh.thread_count - w * kWarpSize;
    const uint32_t lanes = rest >= kWarpSize ? ~0u : (1u << rest) - 1;
    fresh.warps[w] = {fresh.threads + w * kWarpSize, lanes, lanes, 0, 0};
  }
}

void run_block(dim3 size, dim3 index, dim3 blocks_in_grid, void (*run)(const void*), const void* call) {
  if (chip().architecture != 3510) error("%s uses SIMT, which the %s does not have", grid.kernel, chip().name);
  if (present_function() != Function::none || present_core->is_cube)
    error("asc_vf_call%s can start threads only from the scalar code of a vector core", place(site_here()).text);
  Block*& own = blocks[present_core->slot];
  if (!own) own = new Block();
  set_size(*own, size);
  own->index = index;
  own->grid_size = blocks_in_grid;
  own->run = run;
  own->call = call;
  reserve_simt_cache();
  const FunctionScope scope(Function::simt);
  enter(*own);
  own->thread_limit = kDefaultThreadLimit;
  run_warps();
  if (own->thread_count > own->thread_limit)
    fault(
        "%s has %u threads in a block%s, and its SIMT function is built for at most %u. Give it __launch_bounds__(%u)",
        grid.kernel, own->thread_count, place(site_here()).text, own->thread_limit, own->thread_count);
}

}  // namespace

void run_threads(dim3 threads, void (*run)(const void*), const void* call) {
  run_block(threads, running_core("asc_vf_call").block_index(), grid.blocks * grid.vectors, run, call);
}

void run_simt_block(const Launch& launch) {
  const unsigned number = present_core->block;
  const dim3 sizes = launch.blocks;
  const dim3 index = {number % sizes.x, number / sizes.x % sizes.y, number / sizes.x / sizes.y};
  run_block(launch.threads, index, sizes, launch.run, launch.call);
}

void limit_threads(unsigned most) {
  if (present_thread) block->thread_limit = most;
}

Thread& running_thread(const char* call) {
  if (!present_thread) error("%s%s works only in a SIMT function", call, place(site_here()).text);
  return *present_thread;
}

unsigned lane_of_thread() {
  running_thread("laneid");
  return present_rank % kWarpSize;
}

void wait_for_all_threads() {
  Thread& thread = running_thread("asc_syncthreads");
  thread.iterations_ahead = 0;
  thread.position.mark(__builtin_frame_address(0));
  present_warp().at_barrier |= present_bit();
  pause();
}

void wait_for_warp() {
  present_warp().waiting |= present_bit();
  pause();
}

void note_progress() {
  present_thread->repeated_reads = 0;
  ++progress;
}

// Lets the other threads run, if this one has read the same few addresses for long.
static void follow_reads(const void* address) {
  Thread& thread = *present_thread;
  const void* const* recent = thread.recent_addresses;
  if (address != recent[0] && address != recent[1] && address != recent[2] && address != recent[3]) {
    thread.recent_addresses[thread.address_count++ % 4] = address;
    return note_progress();
  }
  if (++thread.repeated_reads % kReadsOfAWait) return;
  if (is_never_written(address)) block->polled_garbage = address;
  else block->polls_global_memory |= !is_local(address);
  thread.position.mark(__builtin_frame_address(0));
  present_warp().ready |= present_bit();
  block->has_polled = true;
  pause();
}

// Lanes that stay close to each other use the same lines of memory, which makes the checker much faster.
static void share_time(bool is_write) {
  Thread& thread = *present_thread;
  // A copy of a struct announces its store, then its load, and only then does both.
  const bool may_be_in_copy = thread.has_announced_write && !is_write;
  thread.has_announced_write = is_write;
  if (++thread.accesses_in_turn < kAccessesOfATurn || may_be_in_copy) return;
  present_warp().ready |= present_bit();
  pause();
}

// Kernels rely on the lanes of a warp being in step: there is no barrier for a warp. So they meet at each access to UB.
void prepare_access(const void* address, bool is_store) {
  if (is_store) note_progress();
  else follow_reads(address);
  if (is_local(address)) keep_in_step();
}

void on_thread_access(void* memory, size_t bytes, bool is_write, const void* code) {
  const uintptr_t address = uintptr_t(memory);
  if (stacks.contains(address) || is_on_a_core_stack(address) || !bytes) return;
  if (address - uintptr_t(present_launch->call) < present_launch->call_bytes) return;
  if (!is_local(memory)) share_time(is_write);
  prepare_access(memory, is_write);
  check_thread(memory, bytes, is_write ? Use::write : Use::read, code);
}

// -fsanitize=alignment calls this for an access that is not aligned for its type.
extern "C" void __ubsan_handle_type_mismatch_v1(const void* facts, void* address) {
  if (!present_thread || (!is_local(address) && !allocation_near(uintptr_t(address)))) return;
  constexpr int kAlignmentField = 24;  // after the source location and the type
  fault(
      "a load or store%s needs an address that is a multiple of %u bytes, and is at %s. Round its offset, or use a "
      "narrower type",
      place(site_here()).text, 1u << static_cast<const uint8_t*>(facts)[kAlignmentField], describe_byte(address).text);
}

bool is_on_a_thread_stack(uintptr_t address) { return stacks.contains(address); }

Text thread_name(unsigned rank) {
  const dim3 index = block->threads[rank].index;
  if (block->size.y * block->size.z == 1) return format("%u", rank);
  return format("(%u, %u, %u)", index.x, index.y, index.z);
}

Text present_thread_name() { return present_thread ? format(", thread %s", thread_name(present_rank).text) : Text{}; }

}  // namespace npubench_cpu::ascend
