// Times the instructions of one vector function. Each starts in the first cycle in which its operands are ready and
// its unit is free, within a window of those that have not ended.
#pragma once

#include <stdint.h>

#include "costs.h"

namespace npubench_cpu::ascend {

class Scoreboard {
 public:
  using Cycle = int64_t;

  // Each function counts on from the last one, so a register's time from an earlier function is in the past.
  void start_function();
  // Returns the cycle in which its result is ready.
  Cycle issue(costs::Cost cost, Cycle operands_ready, int bank = 0);
  void enter_loop();
  void wait_for_all();

  Cycle next_dispatch() const { return dispatched_ / costs::kDispatchedPerCycle; }
  Cycle cycles() const { return end_ - start_ + costs::kFunctionStart; }
  // What it would take if no instruction waited for another.
  double least_cycles() const;

 private:
  // A ring with a bit for each cycle. It is longer than all instructions in the window can be.
  class Calendar {
   public:
    uint64_t taken_from(Cycle cycle) const;
    void take(Cycle cycle, int count);
    void clear_word(Cycle word) { words_[word % kWords] = 0; }

    static constexpr int kWords = 256;

   private:
    uint64_t words_[kWords] = {};
  };

  void dispatch_at(Cycle cycle);
  Cycle reserve(costs::Cost cost, Cycle earliest, int bank);
  uint64_t possible_starts(costs::Cost cost, Cycle earliest, int which) const;

  Calendar arithmetic_[2], special_[2], memory_[2];
  Cycle retired_[costs::kWindow] = {};
  uint64_t count_ = 0;
  Cycle dispatched_ = 0;  // in slots, of which each cycle has several
  Cycle cleared_word_ = 0, start_ = 0, end_ = 0, last_loop_entry_ = 0;
  double arithmetic_busy_ = 0, special_busy_ = 0, memory_busy_ = 0;
};

}  // namespace npubench_cpu::ascend
