// The scalar unit's calls on global memory that go past its cache.
#pragma once

#include "operation.h"

namespace npubench_cpu::ascend {

// Values are the bits of one element of `type`.
uint64_t load_uncached(const void* address, Type type);
void store_uncached(void* address, Type type, uint64_t value);

// These return the old value. The instruction is add, max, min, or move for an exchange.
uint64_t update_atomically(const char* call, Instruction instruction, void* address, Type type, uint64_t value);
uint64_t compare_and_swap(void* address, Type type, uint64_t expected, uint64_t value);

// GroupBarrier. A core that waits goes on once `arrivals` cores have arrived since the launch began.
void arrive_at(const void* workspace);
void wait_at(const void* workspace, uint64_t arrivals);

}  // namespace npubench_cpu::ascend
