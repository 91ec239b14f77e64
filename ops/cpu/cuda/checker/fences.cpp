// A fence orders nothing by itself. What came before it is published by a later atomic or volatile store, and then
// precedes the threads that read that store in the same way. Reading one such store stands for all earlier ones.
#include "checker.h"

namespace npubench_cpu {
namespace {

// A set of a block's accesses: those before `all`, and those of each thread before its own time.
struct Times {
  struct OfThread {
    uint32_t time;
  };
  uint32_t all = 0;
  std::vector<OfThread> of_threads;

  uint32_t of(unsigned rank) const { return max(all, rank < of_threads.size() ? of_threads[rank].time : 0); }

  void raise(unsigned rank, uint32_t time) {
    if (time <= of(rank)) return;
    if (of_threads.size() <= rank) of_threads.resize(rank + 1);
    of_threads[rank].time = time;
  }
};

struct Published {
  uint32_t block_time, last_release;
  Times times;

  // A store that publishes comes after its own fence. A thread that has read it may still overwrite it.
  bool includes(const Access& access, bool is_write) const {
    return access.time < times.of(access.rank) || (is_write && !access.is_plain() && access.time < last_release);
  }
};

// The running block's fences, as far as they reach: the block, or the device.
struct Scope {
  Times fenced, fenced_at_barrier;
  bool has_fenced, has_fenced_since_barrier, has_news_from_barrier;
  Published published;

  void fence() {
    has_fenced = has_fenced_since_barrier = true;
    fenced.all = barrier_time;
    for (unsigned rank = running.rank & -32; rank < (running.rank | 31) + 1; ++rank)
      fenced.raise(rank, min(now, known_time(rank)));
  }

  void pass_barrier() {
    if (!has_fenced_since_barrier) return;
    fenced_at_barrier = fenced;
    has_news_from_barrier = true;
    has_fenced_since_barrier = false;
  }

  void publish() {
    Times& times = published.times;
    if (has_news_from_barrier) times = fenced_at_barrier;
    has_news_from_barrier = false;
    times.all = fenced.all;
    for (unsigned rank = running.rank & -32; rank < (running.rank | 31) + 1; ++rank)
      times.raise(rank, min(fenced.of(rank), known_time(rank)));
    published.last_release = now;
  }
};

struct Release {
  uint32_t time;
};

Scope in_block, in_device;
std::vector<Published> by_earlier_blocks;
std::unordered_map<uintptr_t, Release> releases;  // the last one at each address
// The time of the latest release that each thread has read, that all have, and that any has.
uint32_t acquired[kMostThreads], acquired_by_all, acquired_by_any;

const Published* published_by_block_of(const Access& access) {
  size_t low = 0;
  for (size_t high = by_earlier_blocks.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (by_earlier_blocks[middle].block_time <= access.time) low = middle + 1;
    else high = middle;
  }
  return low ? &by_earlier_blocks[low - 1] : nullptr;
}

}  // namespace

void forget_fences() {
  fences_at_new_block();
  by_earlier_blocks.clear();
  if (!releases.empty()) releases = {};
}

void fences_at_new_block() {
  if (in_device.published.last_release)
    by_earlier_blocks.push_back({block_time, in_device.published.last_release, in_device.published.times});
  if (in_block.has_fenced) in_block = in_device = {};
  if (acquired_by_any) memset(acquired, 0, sizeof acquired);
  acquired_by_all = acquired_by_any = 0;
}

void fences_at_barrier() {
  in_block.pass_barrier();
  in_device.pass_barrier();
  acquired_by_all = acquired_by_any;
}

void fences_at_meeting(unsigned warp, unsigned lanes) {
  if (acquired_by_any == acquired_by_all) return;
  uint32_t latest = 0;
  FOR_EACH_LANE(lane, lanes) latest = max(latest, acquired[32 * warp + lane]);
  FOR_EACH_LANE(lane, lanes) acquired[32 * warp + lane] = latest;
}

void note_fence(AccessKind scope) {
  if (!running.has_rank) return;
  ++now;
  in_block.fence();
  if (scope != AccessKind::block_atomic) in_device.fence();
}

bool launch_has_fenced() { return in_block.has_fenced || !releases.empty(); }

void release(uintptr_t address) {
  if (!in_block.has_fenced) return;
  releases[address].time = ++now;
  in_block.publish();
  if (in_device.has_fenced) in_device.publish();
}

void acquire(uintptr_t address) {
  if (releases.empty()) return;
  const auto found = releases.find(address);
  if (found == releases.end()) return;
  acquired[running.rank] = max(acquired[running.rank], found->second.time);
  acquired_by_any = max(acquired_by_any, found->second.time);
}

bool is_published(const Access& earlier, bool is_write) {
  if (earlier.time >= max(acquired_by_all, acquired[running.rank])) return false;
  const Published* published = earlier.time >= block_time ? &in_block.published : published_by_block_of(earlier);
  return published && published->includes(earlier, is_write);
}

}  // namespace npubench_cpu
