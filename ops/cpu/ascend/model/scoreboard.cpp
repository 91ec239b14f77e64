#include "scoreboard.h"

#include <algorithm>

namespace npubench_cpu::ascend {
namespace {

using costs::Unit;

// The bits at which `count` free cycles in a row start.
uint64_t starts_of_runs(uint64_t taken, int count) {
  uint64_t starts = ~taken;
  for (int i = 1; i < count; ++i) starts &= ~taken >> i;
  return starts;
}

}  // namespace

uint64_t Scoreboard::Calendar::taken_from(Cycle cycle) const {
  const uint64_t word = uint64_t(cycle) / 64, shift = uint64_t(cycle) % 64;
  return words_[word % kWords] >> shift | (shift ? words_[(word + 1) % kWords] << (64 - shift) : 0);
}

void Scoreboard::Calendar::take(Cycle cycle, int count) {
  for (uint64_t at = cycle; count--; ++at) words_[at / 64 % kWords] |= 1ull << at % 64;
}

void Scoreboard::dispatch_at(Cycle cycle) {
  dispatched_ = std::max(dispatched_, cycle * costs::kDispatchedPerCycle);
  for (; cleared_word_ < cycle / 64; ++cleared_word_)
    for (Calendar* calendar : {arithmetic_, arithmetic_ + 1, memory_, memory_ + 1}) calendar->clear_word(cleared_word_);
}

void Scoreboard::start_function() {
  dispatch_at(end_ + 1);
  start_ = end_ = next_dispatch();
  last_loop_entry_ = start_ - costs::kLoopEntry;
  arithmetic_busy_ = memory_busy_ = 0;
}

Scoreboard::Cycle Scoreboard::reserve(costs::Cost cost, Cycle earliest) {
  const bool is_memory = cost.unit == Unit::load || cost.unit == Unit::store;
  Calendar* pair = is_memory ? memory_ : arithmetic_;
  (is_memory ? memory_busy_ : arithmetic_busy_) += cost.unit == Unit::store ? cost.busy : cost.busy / 2.0;
  for (;; earliest += 64 - cost.busy + 1) {
    const uint64_t first = pair[0].taken_from(earliest), second = pair[1].taken_from(earliest);
    const uint64_t on_first = starts_of_runs(cost.unit == Unit::store ? first | second : first, cost.busy);
    const bool takes_either = cost.unit == Unit::arithmetic || cost.unit == Unit::load;
    const uint64_t on_second = takes_either ? starts_of_runs(second, cost.busy) : 0;
    if (!(on_first | on_second)) continue;
    const int delay = __builtin_ctzll(on_first | on_second);
    // The first unit is kept free for the instructions that only it takes.
    const bool is_on_second = on_second >> delay & 1;
    pair[is_on_second].take(earliest + delay, cost.busy);
    if (cost.unit == Unit::store) pair[1].take(earliest + delay, cost.busy);
    return earliest + delay;
  }
}

Scoreboard::Cycle Scoreboard::issue(costs::Cost cost, Cycle operands_ready) {
  Cycle& retired = retired_[count_++ % costs::kWindow];
  dispatch_at(std::max(retired, next_dispatch()));
  Cycle start = std::max(next_dispatch(), operands_ready);
  ++dispatched_;
  if (cost.unit != Unit::none) start = reserve(cost, start);
  const Cycle ready = start + std::max(cost.latency, cost.busy);
  end_ = std::max(end_, ready);
  retired = start;
  return ready;
}

void Scoreboard::enter_loop() {
  dispatch_at(last_loop_entry_ + costs::kLoopEntry);
  last_loop_entry_ = next_dispatch();
}

void Scoreboard::wait_for_all() { dispatch_at(end_ += costs::kMemoryBarrier); }

double Scoreboard::least_cycles() const { return std::max(arithmetic_busy_, memory_busy_) + costs::kFunctionStart; }

}  // namespace npubench_cpu::ascend
