// -fsanitize=thread puts a call before each load and store of the user's code. We answer them in place of its library.
// One unit of an engine defines `on_access`, which is inlined into the hooks, and then includes this file.
#pragma once

#include <stddef.h>
#include <string.h>

#define NPUBENCH_CALLER __builtin_return_address(0)
#define NPUBENCH_HOOKS(bytes)                                                                           \
  void __tsan_read##bytes(void* memory) { on_access(memory, bytes, false, NPUBENCH_CALLER); }           \
  void __tsan_write##bytes(void* memory) { on_access(memory, bytes, true, NPUBENCH_CALLER); }           \
  void __tsan_unaligned_read##bytes(void* memory) { on_access(memory, bytes, false, NPUBENCH_CALLER); } \
  void __tsan_unaligned_write##bytes(void* memory) { on_access(memory, bytes, true, NPUBENCH_CALLER); }

namespace npubench_cpu {
extern "C" {

void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_update(void*, void*) {}
void __tsan_vptr_read(void*) {}
NPUBENCH_HOOKS(1)
NPUBENCH_HOOKS(2)
NPUBENCH_HOOKS(4)
NPUBENCH_HOOKS(8)
NPUBENCH_HOOKS(16)
void __tsan_read_range(void* memory, size_t bytes) { on_access(memory, bytes, false, NPUBENCH_CALLER); }
void __tsan_write_range(void* memory, size_t bytes) { on_access(memory, bytes, true, NPUBENCH_CALLER); }

// hooked_copies.h sends the user's calls of the C library here.
void* __tsan_memset(void* to, int byte, size_t bytes) {
  on_access(to, bytes, true, NPUBENCH_CALLER);
  return memset(to, byte, bytes);
}

void* __tsan_memmove(void* to, const void* from, size_t bytes) {
  on_access(to, bytes, true, NPUBENCH_CALLER);
  on_access(const_cast<void*>(from), bytes, false, NPUBENCH_CALLER);
  return memmove(to, from, bytes);
}

void* __tsan_memcpy(void*, const void*, size_t) __attribute__((alias("__tsan_memmove")));

}  // extern "C"
}  // namespace npubench_cpu

#undef NPUBENCH_HOOKS
#undef NPUBENCH_CALLER
