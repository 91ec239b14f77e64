// What the engine says about a kernel. Each message starts with the core, and names the user's source lines.
#pragma once

#include "../../../core/faults.h"
#include "types.h"

namespace npubench_cpu::ascend {

// A call stack. The same stack always gives the same site, with the same key in a replay.
struct CallStack {
  static constexpr int kMostFrames = 20;
  uint64_t key;
  int depth;
  const void* frames[kMostFrames];
  CallStack* next;
};
using Site = const CallStack*;

Site site_here();
Text place(Site site);  // " at FILE:LINE", once Python has seen it

#define NPUBENCH_PRINTF __attribute__((format(__printf__, 1, 2)))

// A bug that only the hardware would show: the case is a FAIL. Say what is wrong, where, and how to fix it.
[[noreturn]] NPUBENCH_PRINTF void fault(const char* pattern, ...);
// The kernel crashed, or its build for the hardware would have been refused: the case is an ERROR.
[[noreturn]] NPUBENCH_PRINTF void error(const char* pattern, ...);
// Each pattern is printed once, and without the core.
NPUBENCH_PRINTF void note(const char* pattern, ...);
// An ERROR for a form of a call that is valid Ascend C, and that this engine cannot run.
[[noreturn]] void lacks(const char* feature);

// An ERROR unless the hardware's `call` takes this type.
void require_type(const char* call, Type type, TypeSet allowed);
// A fault unless the value fits its field of the instruction.
void require_range(const char* call, const char* field, int64_t value, int64_t least, int64_t most);

#undef NPUBENCH_PRINTF

}  // namespace npubench_cpu::ascend
