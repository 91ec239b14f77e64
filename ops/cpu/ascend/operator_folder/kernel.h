// What CANN's build puts around the kernel of an operator folder. It is included ahead of the kernel's source.
//
// Python adds TILING_KEY_VAR and each tensor's DTYPE_, ORIG_DTYPE_ and FORMAT_ macros. The words that declare template
// arguments and register tiling structs are no macros: npubench/backends/operator_folder/kernel_text.py reads and
// removes them.
#pragma once

#include <cstdint>

#include "codes.h"
#include "kernel/launch.h"
#include "kernel/op_base.h"
#include "kernel/tiling_data.h"
#include "kernel/types.h"

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

#undef KERNEL_TASK_TYPE

// Python puts the structs that the tiling declares in place of this word.
NPUBENCH_TILING_STRUCTS
