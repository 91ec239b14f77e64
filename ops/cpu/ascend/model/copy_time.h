// How long a copy between global memory and UB takes.
#pragma once

#include "../include/calls/operation.h"

namespace npubench_cpu::ascend {

struct CopyTime {
  size_t bytes, rows;
  double pipe_cycles, latency;
  double memory_cycles;  // if the core had the whole memory to itself
  double wasted_share;   // of that, for rows that are short
};

void start_timing_copies();  // of a launch
CopyTime time_copy(const Operation& operation, unsigned cores);

}  // namespace npubench_cpu::ascend
