// Finds what a launch loses most time to, with the line and the modelled cost.
#pragma once

#include "copy_time.h"
#include "figures.h"
#include "vector_time.h"

namespace npubench_cpu::ascend {

void start_hints();  // of a launch
void weigh_copy(const Operation& operation, const CopyTime& time);
void weigh_tensor_call(const Operation& operation, const VectorTime& time);
void weigh_function(const VectorTime& time);

struct LaunchTime {
  const Timeline& busiest;
  double working_cores;  // all cores' work, in units of the busiest one's
  double memory_floor;   // what the memory alone would take, for all cores' copies
  Site site;
};

void add_hints(const LaunchTime& launch, std::vector<Hint>& hints);

}  // namespace npubench_cpu::ascend
