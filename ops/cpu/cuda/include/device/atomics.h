// One thread runs at a time, so an atomic is a plain load and store that the checker is told about.
#pragma once

#include "engine_calls.h"
#include "traits.h"

namespace npubench_cpu {

// While one exists, the checker takes each load and store as one of this kind.
struct Accessing {
  explicit Accessing(AccessKind kind) {
    access_kind = kind;
    asm volatile("" ::: "memory");
  }
  ~Accessing() {
    asm volatile("" ::: "memory");
    access_kind = AccessKind::plain;
  }
};

template <class T, class Update>
inline T atomically(T* address, Update update, AccessKind kind = AccessKind::atomic) {
  const Accessing accessing(kind);
  const T old = *address;
  *address = update(old);
  return old;
}

}  // namespace npubench_cpu

#define NPUBENCH_ATOMIC(name, kind, result)                                                                  \
  template <class T>                                                                                         \
  inline T name(T* address, typename npubench_cpu::Same<T>::Type value) {                                    \
    return npubench_cpu::atomically(address, [=](T old) { return result; }, npubench_cpu::AccessKind::kind); \
  }
#define NPUBENCH_ATOMICS(scope, kind)                                                                        \
  NPUBENCH_ATOMIC(atomicAdd##scope, kind, old + value)                                                       \
  NPUBENCH_ATOMIC(atomicSub##scope, kind, old - value)                                                       \
  NPUBENCH_ATOMIC(atomicAnd##scope, kind, old& value)                                                        \
  NPUBENCH_ATOMIC(atomicOr##scope, kind, old | value)                                                        \
  NPUBENCH_ATOMIC(atomicXor##scope, kind, old ^ value)                                                       \
  NPUBENCH_ATOMIC(atomicMin##scope, kind, value < (old | 0) ? value : old)                                   \
  NPUBENCH_ATOMIC(atomicMax##scope, kind, value > (old | 0) ? value : old)                                   \
  NPUBENCH_ATOMIC(atomicInc##scope, kind, old >= value ? 0 : old + 1)                                        \
  NPUBENCH_ATOMIC(atomicDec##scope, kind, old == 0 || old > value ? value : old - 1)                         \
  NPUBENCH_ATOMIC(atomicExch##scope, kind, ((void)old, value))                                               \
  template <class T>                                                                                         \
  inline T atomicCAS##scope(T* address, typename npubench_cpu::Same<T>::Type expected,                       \
                            typename npubench_cpu::Same<T>::Type value) {                                    \
    const auto swap = [=](T old) { return __builtin_memcmp(&old, &expected, sizeof old) ? old : value; };    \
    return npubench_cpu::atomically(address, swap, npubench_cpu::AccessKind::kind);                          \
  }                                                                                                          \
  inline float2 atomicAdd##scope(float2* address, float2 a) {                                                \
    const auto add = [=](float2 old) { return float2{old.x + a.x, old.y + a.y}; };                           \
    return npubench_cpu::atomically(address, add, npubench_cpu::AccessKind::kind);                           \
  }                                                                                                          \
  inline float4 atomicAdd##scope(float4* address, float4 a) {                                                \
    const auto add = [=](float4 old) { return float4{old.x + a.x, old.y + a.y, old.z + a.z, old.w + a.w}; }; \
    return npubench_cpu::atomically(address, add, npubench_cpu::AccessKind::kind);                           \
  }                                                                                                          \
  inline void __threadfence##scope() { npubench_cpu::fence(npubench_cpu::AccessKind::kind); }

// `old | 0` refuses floats, for which CUDA has no such atomic.
NPUBENCH_ATOMICS(, atomic)
NPUBENCH_ATOMICS(_block, block_atomic)
NPUBENCH_ATOMICS(_system, atomic)
#undef NPUBENCH_ATOMICS
#undef NPUBENCH_ATOMIC
