// What the copies of rows share with those that change a tensor's shape.
#pragma once

#include "../include/calls/cube.h"

namespace npubench_cpu::ascend {

constexpr int64_t kMostRows = 4095, kMostRowBytes = (1 << 21) - 1, kMostGlobalGap = (int64_t(1) << 40) - 1;

// Gives the operation the pipe of this path, and checks its local ends. False on a kind of core that lacks the path:
// bisheng leaves such a call out of that core's program.
bool start_copy(Operation& operation, Ends ends);

// Into NZ from rows, or with `is_transposed` from columns.
void copy_to_nz(Ends ends, const AscendC::Nd2NzParams& matrices, bool is_transposed, Caller caller = {"DataCopy"});

// A vector core reaches its cube core's L1, and a cube core the UB of its vector core `sub_block`. This gives the same
// address in that memory, once that core has started. It is null if that core has ended.
char* in_partner(const char* call, char* own, unsigned sub_block = 0);
// The buffer of such an address is the writer's own, so the checker cannot see it.
void require_inside_buffer(const char* call, const void* start, int64_t bytes);
// For a copy from UB to L1 that reaches so many bytes, it makes `to` the cube core's. False if there is nothing to do.
bool reach_l1(const char* call, Ends& ends, int64_t bytes);

}  // namespace npubench_cpu::ascend
