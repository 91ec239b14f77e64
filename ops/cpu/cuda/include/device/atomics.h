// One thread runs at a time, so an atomic is a plain load and store that the checker is told about.
#pragma once

#include "engine_calls.h"

namespace npubench_cpu {

template <class T, class Update>
inline T atomically(Atomic kind, T* address, Update update) {
  atomic_access = kind;
  asm volatile("" ::: "memory");
  const T old = *address;
  *address = update(old);
  asm volatile("" ::: "memory");
  atomic_access = Atomic::no;
  return old;
}

// Keeps an argument out of template deduction, so that atomicAdd(&a_float, 1) compiles.
template <class T>
struct Same {
  using Type = T;
};

}  // namespace npubench_cpu

#define NPUBENCH_ATOMIC(name, kind, result)                                                            \
  template <class T>                                                                                   \
  inline T name(T* address, typename npubench_cpu::Same<T>::Type value) {                              \
    return npubench_cpu::atomically(npubench_cpu::Atomic::kind, address, [=](T old) { return result; }); \
  }
#define NPUBENCH_ATOMICS(scope)                                                                      \
  NPUBENCH_ATOMIC(atomicAdd##scope, update, old + value)                                             \
  NPUBENCH_ATOMIC(atomicSub##scope, update, old - value)                                             \
  NPUBENCH_ATOMIC(atomicAnd##scope, update, old & value)                                             \
  NPUBENCH_ATOMIC(atomicOr##scope, update, old | value)                                              \
  NPUBENCH_ATOMIC(atomicXor##scope, update, old ^ value)                                             \
  NPUBENCH_ATOMIC(atomicMin##scope, update, value < (old | 0) ? value : old)                         \
  NPUBENCH_ATOMIC(atomicMax##scope, update, value > (old | 0) ? value : old)                         \
  NPUBENCH_ATOMIC(atomicInc##scope, update, old >= value ? 0 : old + 1)                              \
  NPUBENCH_ATOMIC(atomicDec##scope, update, old == 0 || old > value ? value : old - 1)               \
  NPUBENCH_ATOMIC(atomicExch##scope, exchange, value)                                                \
  template <class T>                                                                                 \
  inline T atomicCAS##scope(T* address, typename npubench_cpu::Same<T>::Type expected,               \
                            typename npubench_cpu::Same<T>::Type value) {                            \
    return npubench_cpu::atomically(npubench_cpu::Atomic::exchange, address,                         \
                                    [=](T old) { return (old | 0) == expected ? value : old; });     \
  }                                                                                                  \
  inline void __threadfence##scope() { npubench_cpu::fence(); }

// `old | 0` refuses floats, for which CUDA has no such atomic.
NPUBENCH_ATOMICS()
NPUBENCH_ATOMICS(_block)
NPUBENCH_ATOMICS(_system)
#undef NPUBENCH_ATOMICS
#undef NPUBENCH_ATOMIC
