// What other calls need of the casts.
#pragma once

#include <stddef.h>

namespace npubench_cpu::ascend {

// From int32_t, times the scale that SetDeqScale gave.
void dequantize_to_half(size_t count, void* to, const void* from);

}  // namespace npubench_cpu::ascend
