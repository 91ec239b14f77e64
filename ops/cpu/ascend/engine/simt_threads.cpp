// SIMT's threads.
#include "../include/calls/launch.h"
#include "../include/calls/reports.h"
#include "simt_hooks.h"

namespace npubench_cpu::ascend {

void run_simt_block(const Launch&) { lacks("SIMT"); }
void on_thread_access(void*, size_t, bool, const void*) { lacks("SIMT"); }
bool is_on_a_thread_stack(uintptr_t) { return false; }
Text present_thread_name() { return {}; }

}  // namespace npubench_cpu::ascend
