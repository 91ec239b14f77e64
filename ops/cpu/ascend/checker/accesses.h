// What the rest of the engine tells the checker, beside the stream of operations.
#pragma once

#include "../../core/guarded_memory.h"
#include "../include/calls/operation.h"

namespace npubench_cpu::ascend {

// One load or store of a SIMT thread, as an access of the V pipe. It comes just before the access itself.
void check_thread_access(void* memory, size_t bytes, Use use, const void* code);

void record_host_write(Allocation& allocation, const void* start, size_t bytes);
void forget_history(Allocation& allocation);
// Some of Huawei's samples expect zeros where no kernel wrote. A program with its own main gets them, and a note.
void clear_unwritten(const Allocation& allocation, const void* start, size_t bytes);
// A fault if two writes to these bytes had no order, so that either may be the one that stays.
void refuse_lost_writes(const Allocation& allocation, const void* start, size_t bytes);

}  // namespace npubench_cpu::ascend
