// Whether an earlier access precedes the running thread on a GPU: through streams, barriers, its warp, or a fence.
#include "checker.h"

namespace npubench_cpu {

uint32_t now, work_time, block_time, barrier_time;

namespace {

struct StartedWork {
  uint32_t time;
  Work work;
  const char* name;
  bool is_kernel;
};

std::vector<StartedWork> works;
size_t first_unawaited;  // the host has waited for the works before this one
uint32_t overlap_time;   // the start of the first work that the present one does not wait for, or else its own

const StartedWork& work_at(uint32_t time) {
  size_t low = 0;
  for (size_t high = works.size(); high - low > 1;)
    (works[(low + high) / 2].time <= time ? low : high) = (low + high) / 2;
  return works[low];
}

// For each thread, the time before which it knows what each lane of its warp did.
class Meetings {
 public:
  uint32_t time(unsigned rank, unsigned lane) const { return max(of_whole_warp_[rank / 32], of_lanes_[rank][lane]); }

  void add(unsigned warp, unsigned lanes) {
    if (lanes == ~0u) {
      of_whole_warp_[warp] = now;
      return;
    }
    uint32_t (*times)[32] = of_lanes_ + 32 * warp;
    for (unsigned other = 0; other < 32; ++other) {
      uint32_t latest = now;
      if (!(lanes >> other & 1)) {
        latest = 0;
        FOR_EACH_LANE(lane, lanes) latest = max(latest, times[lane][other]);
      }
      FOR_EACH_LANE(lane, lanes) times[lane][other] = latest;
    }
  }

 private:
  uint32_t of_lanes_[kMostThreads][32], of_whole_warp_[kMostThreads / 32];
};

// The manual promises an order only for __syncwarp(). Every GPU so far also keeps it at a shuffle or a vote.
Meetings all_meetings, warp_barriers;

}  // namespace

void order_work(Work work, const char* name, bool is_kernel) {
  overlap_time = work_time = ++now;
  works.push_back({now, work, name, is_kernel});
  while (host_has_waited_for(works[first_unawaited].work)) ++first_unawaited;
  for (size_t i = works.size(); i-- > first_unawaited;)
    if (!precedes_present_work(works[i].work)) overlap_time = works[i].time;
  forget_fences();
}

void order_block() {
  fences_at_new_block();
  barrier_time = block_time = ++now;
}

void order_barrier() {
  barrier_time = ++now;
  fences_at_barrier();
}

void order_lanes(unsigned warp, unsigned lanes, bool orders_memory) {
  ++now;
  all_meetings.add(warp, lanes);
  if (orders_memory) warp_barriers.add(warp, lanes);
  fences_at_meeting(warp, lanes);
}

uint32_t known_time(unsigned rank) {
  if (rank == running.rank) return now + 1;
  return rank / 32 == running.rank / 32 ? max(barrier_time, all_meetings.time(running.rank, rank % 32)) : barrier_time;
}

bool is_ordered(const Access& earlier, bool is_shared, bool is_write) {
  if (earlier.time < (is_shared ? block_time : overlap_time)) return true;
  if (earlier.time < work_time) return precedes_present_work(work_at(earlier.time).work);
  return (earlier.time >= block_time && earlier.time < known_time(earlier.rank)) || is_published(earlier, is_write);
}

bool only_a_shuffle_orders(const Access& earlier) {
  return earlier.time >= barrier_time && earlier.rank != running.rank &&
         earlier.time >= warp_barriers.time(running.rank, earlier.rank % 32) && !is_published(earlier, false);
}

bool host_has_waited_for(const Access& earlier) {
  return !earlier.time || host_has_waited_for(work_at(earlier.time).work);
}

Text name_of_work(const Access& access) {
  const StartedWork& work = work_at(access.time);
  return format("%s%s", work.is_kernel ? "kernel " : "", work.name);
}

}  // namespace npubench_cpu
