#include "../../core/branches.h"

#include "calls/cores.h"

bool npubench_cpu::is_in_kernel() { return ascend::present_core != nullptr; }
