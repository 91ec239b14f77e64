// -fsanitize=thread also turns the host's atomics into calls, as in std::shared_ptr. These just do them.
#include <stdint.h>

#define UPDATE(bits, name, builtin)                                                      \
  uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* memory, uint##bits##_t value, int) { \
    return builtin(memory, value, __ATOMIC_SEQ_CST);                                     \
  }
#define COMPARE(bits, name)                                                                                      \
  bool __tsan_atomic##bits##_##name(uint##bits##_t* memory, uint##bits##_t* expected, uint##bits##_t value, int, int) { \
    return __atomic_compare_exchange_n(memory, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);      \
  }
#define ATOMICS(bits)                                                                                           \
  uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t* memory, int) {                                      \
    return __atomic_load_n(memory, __ATOMIC_SEQ_CST);                                                           \
  }                                                                                                             \
  UPDATE(bits, store, __atomic_exchange_n)                                                                      \
  UPDATE(bits, exchange, __atomic_exchange_n)                                                                   \
  UPDATE(bits, fetch_add, __atomic_fetch_add)                                                                   \
  UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                                   \
  UPDATE(bits, fetch_and, __atomic_fetch_and)                                                                   \
  UPDATE(bits, fetch_or, __atomic_fetch_or)                                                                     \
  COMPARE(bits, compare_exchange_strong)                                                                        \
  COMPARE(bits, compare_exchange_weak)

extern "C" {
ATOMICS(8)
ATOMICS(32)
ATOMICS(64)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
}
