// How long the vector unit takes: for a vector function, and for a call on tensors, which is a loop of the same
// instructions.
#pragma once

#include "../include/calls/operation.h"

namespace npubench_cpu::ascend {

struct VectorTime {
  double cycles;
  double waiting_cycles;  // of those, the ones lost to chains of dependent instructions
  double moving_cycles;   // and the ones that loads and stores add to the arithmetic
  Site site;              // the instruction that waited longest, or the call
  uint64_t signature;     // equal for two runs of the same instructions on the same bytes
};

bool has_vector_cost(const Work& work);

void start_timing_function();
void time_instruction(const Operation& operation);
VectorTime finish_timing_function();

VectorTime time_tensor_call(const Operation& operation);

}  // namespace npubench_cpu::ascend
