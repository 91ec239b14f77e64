#include "clocks.h"

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "../engine/engine.h"

namespace npubench_cpu::ascend {
namespace {

using Times = std::array<uint32_t, kPipes>;
using AllTimes = std::vector<Times>;  // by the core's index

void join(Times& times, const Times& other) {
  for (int pipe = 0; pipe < kPipes; ++pipe)
    if (times[pipe] < other[pipe]) times[pipe] = other[pipe];
}

void join(AllTimes& all, const AllTimes& other) {
  if (all.size() < other.size()) all.resize(other.size());
  for (size_t core = 0; core < other.size(); ++core) join(all[core], other[core]);
}

// What is known of other cores changes seldom, so clocks share it.
struct Clock {
  Times own = {};
  std::shared_ptr<const AllTimes> others;

  void join_with(const Clock& other) {
    join(own, other.own);
    if (!other.others || other.others == others) return;
    if (!others || covers(*other.others, *others)) {
      others = other.others;
    } else if (!covers(*others, *other.others)) {
      auto joined = std::make_shared<AllTimes>(*others);
      join(*joined, *other.others);
      others = joined;
    }
  }

  static bool covers(const AllTimes& all, const AllTimes& other) {
    if (all.size() < other.size()) return false;
    for (size_t core = 0; core < other.size(); ++core)
      for (int pipe = 0; pipe < kPipes; ++pipe)
        if (all[core][pipe] < other[core][pipe]) return false;
    return true;
  }
};

struct CoreClocks {
  Times now = {1, 1, 1, 1, 1, 1, 1};
  Clock known[kPipes];
  std::vector<Clock> signals;
};

PerCore<CoreClocks> clocks;
std::unordered_map<uint64_t, AllTimes> shared_signals;

// All that the pipe has done and waited for.
Clock finish_work(Pipe pipe) {
  CoreClocks& core = *clocks;
  if (pipe != Pipe::all) {
    Clock done = core.known[int(pipe)];
    done.own[int(pipe)] = core.now[int(pipe)]++;
    return done;
  }
  Clock done;
  for (int each = 0; each < kPipes; ++each) done.join_with(finish_work(Pipe(each)));
  return done;
}

void wait_for(Pipe pipe, const Clock& clock) {
  CoreClocks& core = *clocks;
  if (pipe != Pipe::S && pipe != Pipe::all) return core.known[int(pipe)].join_with(clock);
  for (Clock& known : core.known) known.join_with(clock);
}

}  // namespace

uint32_t time_of(Pipe pipe) { return clocks->now[int(pipe)]; }

uint32_t known_time(Pipe pipe, uint32_t core_serial, Pipe earlier_pipe) {
  if (core_serial < first_serial) return UINT32_MAX;  // the host, or an earlier launch
  const Clock& known = clocks->known[int(pipe)];
  if (core_serial == present_core->serial) return known.own[int(earlier_pipe)];
  const size_t index = core_serial - first_serial;
  return known.others && index < known.others->size() ? (*known.others)[index][int(earlier_pipe)] : 0;
}

void release_clock(Pipe pipe, Signal signal) {
  const Clock done = finish_work(pipe);
  if (!signal.is_shared) {
    std::vector<Clock>& signals = clocks->signals;
    if (signals.size() <= signal.id) signals.resize(signal.id + 32);
    signals[signal.id] = done;
    return;
  }
  AllTimes& all = shared_signals[signal.id];
  if (done.others) join(all, *done.others);
  if (all.size() <= present_core->index) all.resize(present_core->index + 1);
  join(all[present_core->index], done.own);
}

void acquire_clock(Pipe pipe, Signal signal) {
  if (!signal.is_shared) return wait_for(pipe, clocks->signals[signal.id]);
  const auto found = shared_signals.find(signal.id);
  if (found == shared_signals.end()) return;
  const AllTimes& all = found->second;
  const Times own = present_core->index < all.size() ? all[present_core->index] : Times{};
  wait_for(pipe, {own, std::make_shared<AllTimes>(all)});
}

void forget_clock(Signal signal) { shared_signals.erase(signal.id); }
void forget_shared_clocks() { shared_signals.clear(); }
void pass_barrier(Pipe pipe) { wait_for(pipe, finish_work(pipe)); }

}  // namespace npubench_cpu::ascend
