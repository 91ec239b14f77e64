// Runs a grid on one core: block after block, warp after warp, and each lane until it has to wait.
// A block starts as a plain loop over its threads. From the first wait on, each has its own stack.
#include "engine.h"

namespace npubench_cpu {

Running running;
Stacks stacks(kMostThreads, 576 << 10);  // a GPU gives a thread at most 512 KiB
Thread threads[kMostThreads];
Thread* present_thread;
const Observer* observer;
AccessKind access_kind;

namespace {

Thread scheduler, plain_loop;
uint3 indices[kMostThreads];
Warp warps[kMostThreads / 32];
unsigned chained[kMostThreads / 32];  // the lanes that each warp's `next` pointers lead through
unsigned thread_count, warp_count;

unsigned first_lanes(int count) { return count >= 32 ? ~0u : count <= 0 ? 0 : (1u << count) - 1; }

unsigned in_order(unsigned turn, unsigned count) { return replay.is_reversed ? count - 1 - turn : turn; }

[[noreturn]] void run_on_own_stack() {
  ThreadRange& range = running.range;
  const bool is_loop = present_thread == &plain_loop;
  const uint3 first = indices[is_loop ? 0 : present_thread - threads];
  range.first = first;
  range.end = is_loop ? uint3(range.block) : uint3{first.x + 1, first.y + 1, first.z + 1};
  running.launch->run_threads(running.launch->call, range);
  present_thread->stop = {Wait::returned, 0, 0};
  pass_on(present_thread);
  __builtin_unreachable();
}

Context fresh_context(unsigned rank) { return stacks.fresh_context(rank, run_on_own_stack); }

void run_chain(Thread* first) {
  scheduler.next = first;
  pass_on(&scheduler);
}

void run_lanes(unsigned w, unsigned ready) {
  Thread* lanes = warps[w].lanes;
  if (observer) {
    for (unsigned turn = 0; turn < 32; ++turn) {
      const unsigned lane = in_order(turn, 32);
      if (!(ready >> lane & 1)) continue;
      blame(lanes[lane]);
      lanes[lane].next = &scheduler;
      run_chain(lanes + lane);
      observer->thread_paused();
    }
    return;
  }
  if (chained[w] != ready)
    FOR_EACH_LANE(lane, ready) lanes[lane].next = rest & (rest - 1) ? lanes + lowest(rest & (rest - 1)) : &scheduler;
  chained[w] = ready;
  run_chain(lanes + lowest(ready));
}

// The threads before `first` have returned. `paused` has the lane of `first` if that is already waiting.
void run_warps(unsigned first, unsigned paused) {
  for (unsigned w = 0; w < warp_count; ++w) {
    const unsigned present = first_lanes(thread_count - 32 * w);
    warps[w] = {threads + 32 * w, present, present & ~first_lanes(first - 32 * w), 0, 0, 0, false};
  }
  for (unsigned rank = paused ? first + 1 : first; rank < thread_count; ++rank)
    threads[rank].context = fresh_context(rank);
  forget_barriers();
  for (bool is_polling = false;;) {
    unsigned polling = 0;
    for (unsigned turn = first / 32; turn < warp_count; ++turn) {
      Warp& warp = warps[in_order(turn, warp_count)];
      if (!is_polling) warp.at_barrier = 0;
      unsigned ready = is_polling ? warp.polling : warp.live;
      for (warp.polling = 0; ready; ready = settle(warp, ready), paused = 0)
        if (ready & ~paused) run_lanes(&warp - warps, ready & ~paused);
      polling |= warp.polling;
    }
    is_polling = polling;
    if (!is_polling && !pass_barrier(warps, warp_count)) return;
  }
}

void run_block() {
  if (observer) {
    observer->block_started();
    return run_warps(0, 0);
  }
  plain_loop.context = fresh_context(0);
  plain_loop.next = &scheduler;
  run_chain(&plain_loop);
  if (plain_loop.stop.wait == Wait::returned) return;
  // The thread that waits keeps the first stack, whose own thread has returned.
  const unsigned rank = plain_loop.rank;
  plain_loop.next = threads[rank].next;
  threads[rank] = plain_loop;
  run_warps(rank, 1u << rank % 32);
}

void refuse_bad_sizes(const Launch& launch) {
  const dim3 grid = launch.grid, block = launch.block;
  const double thread_total = double(block.x) * block.y * block.z;
  if (thread_total < 1 || thread_total > kMostThreads || block.z > 64)
    fault("a block of (%u, %u, %u) threads is invalid: CUDA allows 1 to 1024 threads, and at most 64 in z", block.x,
          block.y, block.z);
  if (const unsigned most = launch.kernel->most_threads; most && thread_total > most)
    fault("a block of %g threads is invalid: its __launch_bounds__ allow %u", thread_total, most);
  if (!grid.x || !grid.y || !grid.z || grid.x > INT_MAX || grid.y > 65535 || grid.z > 65535)
    fault("a grid of (%u, %u, %u) blocks is invalid: CUDA allows 1 to 2147483647 in x, and 1 to 65535 in y and z",
          grid.x, grid.y, grid.z);
}

}  // namespace

uint3 index_of(unsigned rank) { return indices[rank]; }

bool is_in_kernel() { return running.launch; }

void blame(const Thread& thread) {
  running.rank = &thread - threads;
  running.has_rank = true;
}

void fence(AccessKind scope) {
  if (observer) observer->fenced(scope);
}

void hand_to_device(const void* memory, size_t bytes) {
  if (observer) observer->handed_to_device(memory, bytes);
}

void make_undefined(void* value, size_t bytes, const char* what) {
  memset(value, observer ? observer->undefined_value_made(what, __builtin_return_address(0)) : fresh_byte, bytes);
}

void end_call() {
  if (observer) observer->call_ended();
}

void run_grid(const Launch& launch) {
  if (running.launch) unsupported("a launch from inside a kernel");
  name_crashes();
  const dim3 grid = launch.grid, block = launch.block;
  running = {&launch, {grid, block, {}, {}, {}}, 0, false};
  refuse_bad_sizes(launch);
  set_dynamic_shared(launch);
  thread_count = 0;
  for (unsigned z = 0; z < block.z; ++z)
    for (unsigned y = 0; y < block.y; ++y)
      for (unsigned x = 0; x < block.x; ++x) indices[thread_count++] = {x, y, z};
  warp_count = (thread_count + 31) / 32;
  const Work work = start_work(launch.stream);
  if (observer) observer->launch_started(work);
  for (unsigned z = 0; z < grid.z; ++z)
    for (unsigned y = 0; y < grid.y; ++y)
      for (unsigned x = 0; x < grid.x; ++x) {
        running.range.block_index = {in_order(x, grid.x), in_order(y, grid.y), in_order(z, grid.z)};
        run_block();
      }
  running.has_rank = false;
  forget_casts();
  running.launch = nullptr;
}

}  // namespace npubench_cpu
