// What the copies of rows share with those that change a tensor's shape.
#pragma once

#include "../include/calls/copies.h"

namespace npubench_cpu::ascend {

constexpr int64_t kMostRows = 4095, kMostRowBytes = (1 << 21) - 1, kMostGlobalGap = (int64_t(1) << 40) - 1;

// Gives the operation the pipe of this path, and checks its local ends. False on a kind of core that lacks the path:
// bisheng leaves such a call out of that core's program.
bool start_copy(Operation& operation, Ends ends);

}  // namespace npubench_cpu::ascend
