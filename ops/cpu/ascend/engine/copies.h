// What the copies of rows share with those that change a tensor's shape.
#pragma once

#include "../include/calls/copies.h"

namespace npubench_cpu::ascend {

// Gives the operation the pipe of this path, and checks its local ends. False on a kind of core that lacks the path:
// bisheng leaves such a call out of that core's program.
bool start_copy(Operation& operation, Ends ends);

}  // namespace npubench_cpu::ascend
