// -fsanitize=thread turns the C++ library's atomics into calls, as in std::shared_ptr. An engine may follow them.
#pragma once

#include <stddef.h>

namespace npubench_cpu {

// Called before each load and store of an atomic. A fence has no bytes. `releases` is true for that order or a
// stronger.
extern void (*atomic_hook)(const void* memory, size_t bytes, bool is_write, bool releases, const void* code);

}  // namespace npubench_cpu
