// Runs a grid on one core: block after block, and in a block one thread until it has to wait.
// A block starts as a plain loop over its threads. From the first wait on, each has its own stack.
#include "engine.h"

namespace npubench_cpu {

Running running;
const Observer* observer;
Atomic atomic_access;

namespace {

struct alignas(64) Thread {
  Context context;
  // What it waits at.
  uint64_t value;
  const void* code;
  int line;
  unsigned mask;
  unsigned char source_lane;
  Wait wait;
};

// Each field has a bit for each lane.
struct Warp {
  unsigned live, started, ready, at_barrier, waiting;
  const Thread* strayed;  // it met other lanes at another line of the source
};

Thread threads[kMostThreads];
uint3 indices[kMostThreads];
Warp warps[kMostThreads / 32];
Context host, discarded;
unsigned thread_count, warp_count, live_count, barrier_count, barrier_votes;
unsigned present_warp;  // those before it have no thread that can run
const Thread* first_at_barrier;

unsigned lowest(unsigned lanes) { return __builtin_ctz(lanes); }
unsigned first_lanes(int count) { return count >= 32 ? ~0u : count <= 0 ? 0 : (1u << count) - 1; }
unsigned rank_of(const Thread* thread) { return thread - threads; }
#define FOR_EACH_LANE(lane, lanes) for (unsigned rest = lanes, lane; rest && (lane = lowest(rest), true); rest &= rest - 1)

// The threads before `rank` have returned.
void track_threads_from(unsigned rank) {
  for (unsigned w = 0; w < warp_count; ++w) {
    const unsigned live = first_lanes(thread_count - 32 * w) & ~first_lanes(rank - 32 * w);
    warps[w] = {live, 0, live};
  }
  present_warp = rank / 32;
  live_count = thread_count - rank;
  running.rank = rank;
  running.has_rank = true;
}

// The plain loop has reached a wait, and its thread keeps the stack that it is on.
__attribute__((noinline)) void leave_plain_loop(unsigned rank) {
  track_threads_from(rank);
  warps[rank / 32].started = 1u << rank % 32;
  warps[rank / 32].ready &= ~(1u << rank % 32);
}

void pass_barrier() {
  for (unsigned w = 0; w < warp_count; ++w) {
    if (barrier_votes) FOR_EACH_LANE(lane, warps[w].at_barrier) threads[32 * w + lane].context.answer = barrier_votes;
    warps[w].ready = warps[w].at_barrier;
    warps[w].at_barrier = 0;
  }
  barrier_count = barrier_votes = present_warp = 0;
  if (observer) observer->barrier_passed();
}

int64_t combine(Wait wait, int64_t x, int64_t y) {
  switch (wait) {
    case Wait::add: return x + y;
    case Wait::min: return x < y ? x : y;
    case Wait::max: return x > y ? x : y;
    case Wait::bit_and: return x & y;
    case Wait::bit_xor: return x ^ y;
    default: return x | y;
  }
}

void answer_lanes(Thread* lanes, unsigned group, Wait wait) {
  if (wait == Wait::shuffle) {
    FOR_EACH_LANE(lane, group) {
      Thread& thread = lanes[lane];
      if (group >> thread.source_lane & 1) thread.context.answer = lanes[thread.source_lane].value;
      else if (observer) thread.context.answer = observer->absent_lane_read(rank_of(&thread), thread.source_lane, thread.code);
      else thread.context.answer = ~0ull;
    }
  } else if (wait == Wait::match) {
    FOR_EACH_LANE(lane, group) {
      lanes[lane].context.answer = 0;
      FOR_EACH_LANE(other, group) lanes[lane].context.answer |= uint64_t(lanes[other].value == lanes[lane].value) << other;
    }
  } else {
    if (wait == Wait::ballot) FOR_EACH_LANE(lane, group) lanes[lane].value <<= lane;
    int64_t total = lanes[lowest(group)].value;
    FOR_EACH_LANE(lane, group & (group - 1)) total = combine(wait, total, lanes[lane].value);
    FOR_EACH_LANE(lane, group) lanes[lane].context.answer = wait == Wait::active_mask ? group : total;
  }
}

void release_lanes(unsigned w, unsigned group, Wait wait) {
  answer_lanes(threads + 32 * w, group, wait);
  warps[w].waiting &= ~group;
  warps[w].ready |= group;
  if (observer && wait != Wait::active_mask) observer->lanes_met(w, group);
}

// Lanes that have returned are not waited for, as on a GPU.
bool release_if_all_came(unsigned w, const Thread& one) {
  Warp& warp = warps[w];
  const unsigned group = one.mask & warp.live;
  if (group & ~warp.waiting || one.wait == Wait::active_mask) return false;
  const Thread* strayed = nullptr;
  FOR_EACH_LANE(lane, group) {
    const Thread& other = threads[32 * w + lane];
    if ((other.mask & warp.live) != group || other.wait != one.wait) return false;
    if (other.line != one.line) strayed = &other;
  }
  // Two branches may each hold one half of an exchange. But if lanes are missing later, one branch had one more.
  if (warp.strayed && warp.strayed != &one && one.mask & warp.started & ~warp.live && one.wait != Wait::sync_warp) {
    running.rank = rank_of(&one);
    fault("divergent shuffle or vote: the lanes of its mask 0x%08x made different numbers of them%s. "
          "Call it outside the branch, or give the mask of the lanes that take the branch", one.mask, place(one.code).text);
  }
  if (strayed && one.wait != Wait::sync_warp) warp.strayed = strayed;
  release_lanes(w, group, one.wait);
  return true;
}

// No lane of the warp can run. Those at one __activemask() are then all that will come.
bool release_some_lanes(unsigned w) {
  Thread* lanes = threads + 32 * w;
  FOR_EACH_LANE(lane, warps[w].waiting) if (release_if_all_came(w, lanes[lane])) return true;
  FOR_EACH_LANE(lane, warps[w].waiting) {
    if (lanes[lane].wait != Wait::active_mask) continue;
    unsigned group = 0;
    FOR_EACH_LANE(other, warps[w].waiting)
      if (lanes[other].wait == Wait::active_mask && lanes[other].line == lanes[lane].line) group |= 1u << other;
    release_lanes(w, group, Wait::active_mask);
    return true;
  }
  return false;
}

[[noreturn]] void fault_stuck(unsigned w) {
  const Thread& one = threads[32 * w + lowest(warps[w].waiting)];
  running.rank = rank_of(&one);
  FOR_EACH_LANE(lane, one.mask & warps[w].live) {
    const Thread& other = threads[32 * w + lane];
    const bool is_at_barrier = warps[w].at_barrier >> lane & 1;
    if (is_at_barrier || other.wait != one.wait || (other.mask ^ one.mask) & warps[w].live)
      fault("divergent shuffle, vote or __syncwarp: it waits%s for the lanes of mask 0x%08x, but lane %u is at %s%s. "
            "Call it outside the branch, or give the mask of the lanes that take the branch",
            place(one.code).text, one.mask, lane,
            is_at_barrier ? "__syncthreads()" : format("another one with mask 0x%08x", other.mask).text,
            place(other.code).text);
  }
  __builtin_unreachable();
}

[[noreturn]] void run_on_own_stack();

Context* start(Context* context, unsigned rank) {
#ifdef __x86_64__
  context->stack = (char*)stack_top(rank) - 8;  // where a call would have left it
#else
  context->stack = stack_top(rank);
#endif
  context->frame = nullptr;
  context->code = (void*)run_on_own_stack;
  return context;
}

// Moves on to a warp that has a thread to run. There is none when the block is done.
__attribute__((noinline)) bool find_ready_warp() {
  for (;; ++present_warp) {
    if (present_warp == warp_count) {
      if (!live_count) return false;
      pass_barrier();
    }
    const Warp& warp = warps[present_warp];
    if (warp.ready) return true;
    if (warp.waiting) {
      if (!release_some_lanes(present_warp)) fault_stuck(present_warp);
      return true;
    }
  }
}

__attribute__((always_inline)) inline Context* next_context() {
  if (__builtin_expect(observer != nullptr, 0)) observer->thread_paused();
  if (__builtin_expect(!warps[present_warp].ready, 0) && !find_ready_warp()) return &host;
  Warp& warp = warps[present_warp];
  const unsigned ready = warp.ready, rank = 32 * present_warp + lowest(ready), bit = ready & -ready;
  warp.ready = ready ^ bit;
  running.rank = rank;
  if (__builtin_expect(warp.started & bit, 1)) return &threads[rank].context;
  warp.started |= bit;
  return start(&threads[rank].context, rank);
}

void run_on_own_stack() {
  ThreadRange& range = running.range;
  range.first = running.has_rank ? indices[running.rank] : uint3{0, 0, 0};
  range.end = running.has_rank ? uint3{range.first.x + 1, range.first.y + 1, range.first.z + 1} : uint3(range.block);
  running.launch->run_threads(running.launch->call, range);
  if (running.has_rank) {
    warps[running.rank / 32].live &= ~(1u << running.rank % 32);
    --live_count;
  }
  switch_context(&discarded, running.has_rank ? next_context() : &host);
  __builtin_unreachable();
}

void run_block() {
  running.has_rank = false;
  if (!observer) return switch_context(&host, start(&discarded, 0));
  observer->block_started();
  track_threads_from(0);
  switch_context(&host, next_context());
}

void refuse_bad_sizes(const Launch& launch) {
  const dim3 grid = launch.grid, block = launch.block;
  const double thread_total = double(block.x) * block.y * block.z;
  if (thread_total < 1 || thread_total > kMostThreads || block.z > 64)
    fault("a block of (%u, %u, %u) threads is invalid: CUDA allows 1 to 1024 threads, and at most 64 in z",
          block.x, block.y, block.z);
  if (!grid.x || !grid.y || !grid.z || grid.x > INT_MAX || grid.y > 65535 || grid.z > 65535)
    fault("a grid of (%u, %u, %u) blocks is invalid: CUDA allows 1 to 2147483647 in x, and 1 to 65535 in y and z",
          grid.x, grid.y, grid.z);
}

}  // namespace

uint3 index_of(unsigned rank) { return indices[rank]; }

Switch arrive_at_barrier(unsigned rank, int line, bool vote) {
  if (__builtin_expect(!running.has_rank, 0)) leave_plain_loop(rank);
  Thread& thread = threads[rank];
  thread.context.answer = 0;
  thread.line = line;
  thread.code = __builtin_return_address(0);
  if (!barrier_count++) first_at_barrier = &thread;
  if (__builtin_expect(first_at_barrier->line != line, 0))
    fault("divergent barrier: it is at the __syncthreads()%s, while thread %s is at the one%s. "
          "All threads of a block must reach the same one", place(thread.code).text,
          thread_name(rank_of(first_at_barrier)).text, place(first_at_barrier->code).text);
  barrier_votes += vote;
  warps[rank / 32].at_barrier |= 1u << rank % 32;
  return {&thread.context, next_context()};
}

Switch arrive_in_warp(unsigned rank, int line, Wait wait, unsigned mask, uint64_t value, unsigned source_lane) {
  if (__builtin_expect(!running.has_rank, 0)) leave_plain_loop(rank);
  Thread& thread = threads[rank];
  thread.value = value;
  thread.code = __builtin_return_address(0);
  thread.line = line;
  thread.mask = mask;
  thread.source_lane = source_lane % 32;
  thread.wait = wait;
  if (__builtin_expect(!(mask >> rank % 32 & 1), 0))
    fault("its lane %u is not in the mask 0x%08x of its shuffle, vote or __syncwarp%s", rank % 32, mask,
          place(thread.code).text);
  warps[rank / 32].waiting |= 1u << rank % 32;
  return {&thread.context, next_context()};
}

void fence() {
  if (observer) observer->fenced();
}

void run_grid(const Launch& launch) {
  if (running.launch) unsupported("a launch from inside a kernel");
  name_crashes();
  const dim3 grid = launch.grid, block = launch.block;
  running = {&launch, {grid, block}};
  refuse_bad_sizes(launch);
  set_dynamic_shared(launch.dynamic_shared_bytes);
  thread_count = 0;
  for (unsigned z = 0; z < block.z; ++z)
    for (unsigned y = 0; y < block.y; ++y)
      for (unsigned x = 0; x < block.x; ++x) indices[thread_count++] = {x, y, z};
  warp_count = (thread_count + 31) / 32;
  if (observer) observer->launch_started();
  for (unsigned z = 0; z < grid.z; ++z)
    for (unsigned y = 0; y < grid.y; ++y)
      for (unsigned x = 0; x < grid.x; ++x) {
        running.range.block_index = {x, y, z};
        run_block();
      }
  running.has_rank = false;
  if (observer) observer->launch_ended();
  running.launch = nullptr;
}

}  // namespace npubench_cpu
