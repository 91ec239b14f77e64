#include "host_atomics.h"

#include <stdint.h>

namespace npubench_cpu {

void (*atomic_hook)(const void*, size_t, bool, bool, const void*);

namespace {

void announce(const void* memory, size_t bytes, bool is_write, int order, const void* code) {
  if (atomic_hook) atomic_hook(memory, bytes, is_write, is_write && (order & 0xffff) >= __ATOMIC_RELEASE, code);
}

}  // namespace

#define ANNOUNCE(is_write) announce(memory, sizeof *memory, is_write, order, __builtin_return_address(0))
#define UPDATE(bits, T, name, builtin)                            \
  T __tsan_atomic##bits##_##name(T* memory, T value, int order) { \
    ANNOUNCE(false), ANNOUNCE(true);                              \
    return builtin(memory, value, __ATOMIC_SEQ_CST);              \
  }
#define ATOMICS(bits, T)                                                                                    \
  T __tsan_atomic##bits##_load(T* memory, int order) {                                                      \
    ANNOUNCE(false);                                                                                        \
    return __atomic_load_n(memory, __ATOMIC_SEQ_CST);                                                       \
  }                                                                                                         \
  void __tsan_atomic##bits##_store(T* memory, T value, int order) {                                         \
    ANNOUNCE(true);                                                                                         \
    __atomic_store_n(memory, value, __ATOMIC_SEQ_CST);                                                      \
  }                                                                                                         \
  UPDATE(bits, T, exchange, __atomic_exchange_n)                                                            \
  UPDATE(bits, T, fetch_add, __atomic_fetch_add)                                                            \
  UPDATE(bits, T, fetch_sub, __atomic_fetch_sub)                                                            \
  UPDATE(bits, T, fetch_and, __atomic_fetch_and)                                                            \
  UPDATE(bits, T, fetch_or, __atomic_fetch_or)                                                              \
  UPDATE(bits, T, fetch_xor, __atomic_fetch_xor)                                                            \
  bool __tsan_atomic##bits##_compare_exchange_strong(T* memory, T* expected, T value, int order, int) {     \
    ANNOUNCE(false), ANNOUNCE(true);                                                                        \
    return __atomic_compare_exchange_n(memory, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  }                                                                                                         \
  bool __tsan_atomic##bits##_compare_exchange_weak(T* memory, T* expected, T value, int order, int) {       \
    return __tsan_atomic##bits##_compare_exchange_strong(memory, expected, value, order, 0);                \
  }                                                                                                         \
  T __tsan_atomic##bits##_compare_exchange_val(T* memory, T expected, T value, int order, int) {            \
    return __tsan_atomic##bits##_compare_exchange_strong(memory, &expected, value, order, 0), expected;     \
  }

extern "C" {
ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

void __tsan_atomic_thread_fence(int order) {
  announce(nullptr, 0, true, order, nullptr);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_atomic_signal_fence(int) {}
}

}  // namespace npubench_cpu
