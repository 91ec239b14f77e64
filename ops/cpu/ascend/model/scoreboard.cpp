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
    for (Calendar* pair : {arithmetic_, special_, memory_})
      for (int which : {0, 1}) pair[which].clear_word(cleared_word_);
}

void Scoreboard::start_function() {
  dispatch_at(end_ + 1);
  start_ = end_ = next_dispatch();
  last_loop_entry_ = start_ - costs::kLoopEntry;
  arithmetic_busy_ = special_busy_ = memory_busy_ = 0;
}

// A bit for each cycle from `earliest` on in which one unit of the pair could take the instruction.
uint64_t Scoreboard::possible_starts(costs::Cost cost, Cycle earliest, int which) const {
  switch (cost.unit) {
    case Unit::load: return starts_of_runs(memory_[which].taken_from(earliest), cost.busy);
    case Unit::store:
      return starts_of_runs(memory_[0].taken_from(earliest) | memory_[1].taken_from(earliest), cost.busy);
    case Unit::special:
      return ~arithmetic_[which].taken_from(earliest) & starts_of_runs(special_[which].taken_from(earliest), cost.busy);
    default: return starts_of_runs(arithmetic_[which].taken_from(earliest), cost.busy);
  }
}

Scoreboard::Cycle Scoreboard::reserve(costs::Cost cost, Cycle earliest, int bank) {
  const bool takes_either = cost.unit == Unit::arithmetic || cost.unit == Unit::special;
  uint64_t on_first, on_second;
  for (;; earliest += 64 - cost.busy + 1) {
    on_first = possible_starts(cost, earliest, cost.unit == Unit::load ? bank : 0);
    on_second = takes_either ? possible_starts(cost, earliest, 1) : 0;
    if (on_first | on_second) break;
  }
  const int delay = __builtin_ctzll(on_first | on_second);
  const int which = on_second >> delay & 1;  // the first is kept free for the instructions that only it takes
  const Cycle start = earliest + delay;
  if (cost.unit == Unit::load) {
    memory_[bank].take(start, cost.busy);
    memory_busy_ += cost.busy / 2.0;
  } else if (cost.unit == Unit::store) {
    for (Calendar& port : memory_) port.take(start, cost.busy);
    memory_busy_ += cost.busy;
  } else if (cost.unit == Unit::special) {
    arithmetic_[which].take(start, 1);
    special_[which].take(start, cost.busy);
    arithmetic_busy_ += 0.5;
    special_busy_ += cost.busy / 2.0;
  } else {
    arithmetic_[which].take(start, cost.busy);
    arithmetic_busy_ += cost.busy / 2.0;
  }
  return start;
}

Scoreboard::Cycle Scoreboard::issue(costs::Cost cost, Cycle operands_ready, int bank) {
  Cycle& retired = retired_[count_++ % costs::kWindow];
  dispatch_at(std::max(retired, next_dispatch()));
  Cycle start = std::max(next_dispatch(), operands_ready);
  ++dispatched_;
  if (cost.unit != Unit::none) start = reserve(cost, start, bank);
  const Cycle ready = start + std::max(cost.latency, cost.busy);
  end_ = std::max(end_, ready);
  retired = start;
  return ready;
}

void Scoreboard::enter_loop() {
  dispatch_at(last_loop_entry_ + costs::kLoopEntry);
  last_loop_entry_ = next_dispatch();
}

void Scoreboard::wait_for_all() { dispatch_at(end_); }

double Scoreboard::least_cycles() const {
  return std::max({arithmetic_busy_, special_busy_, memory_busy_}) + costs::kFunctionStart;
}

}  // namespace npubench_cpu::ascend
