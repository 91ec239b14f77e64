// What a kernel tells the cycle model, and asks of it.
#pragma once

#include <stdint.h>

namespace npubench_cpu::ascend {

// The scalar pipe's time, for clock() and GetSystemCycle(). It adds a note that says so.
uint64_t modelled_cycle();

// Reads of this tensor leave L2 to the others.
void bypass_l2(const void* tensor);

}  // namespace npubench_cpu::ascend
