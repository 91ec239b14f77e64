// Finds two threads that use one byte, at least one of them writing, with nothing to order them.
// A clock ticks at each launch, block, barrier and meeting of lanes, and each word keeps its last write and read.
#include "checker.h"

namespace npubench_cpu {
namespace {

uint32_t now, launch_time, block_time, barrier_time;
// A thread is ordered after what a lane of its warp did before this time.
uint32_t met_time[kMostThreads][32], warp_time[kMostThreads / 32];

struct Race {
  Region region;
  size_t word;
  Access earlier;
  bool earlier_is_write, is_write;
  const void* code;
};

// Threads may all store one value, such as a flag. Whether a write did is known only after it.
struct {
  bool is_pending;
  Race race;
  uint32_t old_value;
} doubtful;

uint32_t value_of(const Race& race) { return reinterpret_cast<const uint32_t*>(race.region.start)[race.word]; }

bool is_ordered(const Access& earlier, bool is_shared) {
  if (earlier.time < launch_time) return true;
  if (earlier.time < block_time) return is_shared;
  const unsigned rank = running.rank;
  if (earlier.time < barrier_time || earlier.rank == rank) return true;
  return earlier.rank / 32 == rank / 32 &&
         (earlier.time < warp_time[rank / 32] || earlier.time < met_time[rank][earlier.rank % 32]);
}

Text describe(const Race& race) {
  const Region& region = race.region;
  const bool is_same_block = race.earlier.time >= block_time,
             is_same_warp = race.earlier.rank / 32 == running.rank / 32;
  const char* barrier = is_same_warp ? "__syncthreads() or __syncwarp()" : "__syncthreads()";
  return format("%s: thread %s %s byte %zu of %s%s, which thread %s%s %s%s. %s",
                is_same_block ? "a race (missing barrier)" : "a race between blocks", thread_name(running.rank).text,
                race.is_write ? "wrote" : "read", 4 * race.word + __builtin_ctz(race.earlier.bytes),
                region.variable ? shared_name(*region.variable).text : region.allocation->name, place(race.code).text,
                thread_name(race.earlier.rank).text, is_same_block ? "" : " of another block",
                race.earlier_is_write ? "wrote" : "read", place((const void*)uintptr_t(race.earlier.code)).text,
                is_same_block ? format("Put %s between them, or use an atomic", barrier).text
                              : "Use an atomic, or a second kernel");
}

// A read that races does no harm if its value is dropped, so the replays decide. Two writes always do.
void report_race(const Race& race) {
  Text& first = suspicions[kRace];
  if (race.is_write && race.earlier_is_write) {
    const Text both_wrote = describe(race);
    for (Text& suspicion : suspicions) suspicion.text[0] = 0;
    running.has_rank = false;
    fault("%s", both_wrote.text);
  }
  if (!first.text[0]) first = describe(race);
}

// In a replay, a load that races finds the filler. The real bytes come back before the next access.
struct {
  uint32_t* word;
  uint32_t value;
} hidden[64];
unsigned hidden_count;

void hide(const Region& region, size_t word) {
  if (hidden_count == sizeof hidden / sizeof *hidden) return;
  uint32_t* memory = reinterpret_cast<uint32_t*>(region.start) + word;
  hidden[hidden_count++] = {memory, *memory};
  *memory = replay.filler * 0x01010101u;
}

// A plain read beside atomics is how a compare-and-swap loop starts, and how a global maximum skips most of its
// atomics.
bool may_overlap(Atomic write, Atomic other, bool other_is_write, bool is_shared) {
  if (write == Atomic::no) return false;
  return other != Atomic::no || (!other_is_write && (write == Atomic::exchange || !is_shared));
}

}  // namespace

void order_launch() { launch_time = ++now; }
void order_block() { block_time = ++now; }
void order_barrier() { barrier_time = ++now; }

void order_lanes(unsigned warp, unsigned lanes) {
  ++now;
  if (lanes == ~0u) {
    warp_time[warp] = now;
    return;
  }
  uint32_t (*times)[32] = met_time + 32 * warp;
  for (unsigned other = 0; other < 32; ++other) {
    uint32_t latest = lanes >> other & 1 ? now : 0;
    for (unsigned lane = 0; lane < 32 && latest != now; ++lane)
      if (lanes >> lane & 1) latest = max(latest, times[lane][other]);
    for (unsigned lane = 0; lane < 32; ++lane)
      if (lanes >> lane & 1) times[lane][other] = latest;
  }
}

// A copy of a struct announces its store, then its load, and only then does both.
void finish_access(bool has_stored) {
  for (; hidden_count; --hidden_count) *hidden[hidden_count - 1].word = hidden[hidden_count - 1].value;
  if (!has_stored || !doubtful.is_pending) return;
  doubtful.is_pending = false;
  if (value_of(doubtful.race) != doubtful.old_value) report_race(doubtful.race);
}

void check_order(const Region& region, size_t word, unsigned bytes, bool is_write, const void* code) {
  WordHistory& history = region.history[word];
  const bool is_shared = region.variable;
  const Access access = {now, uint32_t(uintptr_t(code)), uint16_t(running.rank), uint8_t(bytes), atomic_access};
  const bool meets_write = history.write.bytes & bytes && !is_ordered(history.write, is_shared) &&
                           !may_overlap(history.write.atomic, access.atomic, is_write, is_shared);
  if (!is_write) {
    if (meets_write && replay.is_running) hide(region, word);
    else if (meets_write) report_race({region, word, history.write, true, false, code});
    // Of several readers the first is kept: it has run, so the write that races with it is another thread's.
    if (access.atomic == Atomic::no && is_ordered(history.read, is_shared)) history.read = access;
    return;
  }
  const bool meets_read = history.read.bytes & bytes && !is_ordered(history.read, is_shared) &&
                          !may_overlap(access.atomic, Atomic::no, false, is_shared);
  if ((meets_write || meets_read) && !doubtful.is_pending && !replay.is_running) {
    doubtful.race = {region, word, meets_write ? history.write : history.read, meets_write, true, code};
    doubtful.old_value = value_of(doubtful.race);
    doubtful.is_pending = true;
  }
  // A plain write stays on record while another thread's atomic could still race with it, as with one that zeroes a
  // sum.
  const bool is_recent = history.write.time >= (is_shared ? max(block_time, barrier_time) : launch_time);
  if (access.atomic == Atomic::no || history.write.atomic != Atomic::no || !is_recent) history.write = access;
}

}  // namespace npubench_cpu
