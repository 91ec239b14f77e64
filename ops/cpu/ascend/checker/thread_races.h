// What the threads of one SIMT block tell the checker. Each call is about the present thread.
#pragma once

#include "../engine/simt.h"

namespace npubench_cpu::ascend {

// Just before the access. `is_exchange` marks an atomic exchange or compare-and-swap.
void check_thread(void* memory, size_t bytes, Use use, const void* code, bool is_exchange = false);
void finish_thread_write();  // when a thread pauses

void order_all_threads();
void order_lanes(unsigned first_rank, uint32_t lanes);
void record_fence(bool is_across_blocks);

// Whether threads of that core and of this one may have agreed on an order, which the checker cannot follow.
bool may_follow_a_fence(uint32_t earlier_serial);

bool is_never_written(const void* address);  // of global memory
Text describe_byte(const void* address);

// What a shuffle gets from a lane that does not take part.
uint64_t read_absent_lane(const Thread& thread, unsigned rank, unsigned lane);

}  // namespace npubench_cpu::ascend
