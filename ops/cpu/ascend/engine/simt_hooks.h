// Where the rest of the engine meets SIMT.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../core/faults.h"

namespace npubench_cpu::ascend {

// Each load and store of a SIMT thread outside the program's own variables, before it happens.
void on_thread_access(void* memory, size_t bytes, bool is_write, const void* code);
bool is_on_a_thread_stack(uintptr_t address);
Text present_thread_name();  // as in ", thread 5"

}  // namespace npubench_cpu::ascend
