#include "../../core/branches.h"

#include "checker.h"

bool npubench_cpu::is_in_kernel() { return running.launch != nullptr; }
