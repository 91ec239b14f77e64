// Loads and stores with cache hints, which a CPU does not need.
#pragma once

#include "atomics.h"

#define NPUBENCH_LOAD(name)         \
  template <class T>                \
  inline T name(const T* address) { \
    return *address;                \
  }
#define NPUBENCH_STORE(name)                                                 \
  template <class T>                                                         \
  inline void name(T* address, typename npubench_cpu::Same<T>::Type value) { \
    *address = value;                                                        \
  }

NPUBENCH_LOAD(__ldg)
NPUBENCH_LOAD(__ldca)
NPUBENCH_LOAD(__ldcg)
NPUBENCH_LOAD(__ldcs)
NPUBENCH_LOAD(__ldcv)
NPUBENCH_LOAD(__ldlu)
NPUBENCH_STORE(__stcg)
NPUBENCH_STORE(__stcs)
NPUBENCH_STORE(__stwb)
NPUBENCH_STORE(__stwt)
#undef NPUBENCH_LOAD
#undef NPUBENCH_STORE

inline size_t __cvta_generic_to_shared(const void* memory) { return uintptr_t(memory) - npubench_cpu::shared_window; }
inline void* __cvta_shared_to_generic(size_t address) { return (void*)(address + npubench_cpu::shared_window); }
inline size_t __cvta_generic_to_global(const void* memory) { return uintptr_t(memory); }
inline void* __cvta_global_to_generic(size_t address) { return (void*)address; }
inline unsigned __isShared(const void* memory) { return npubench_cpu::is_shared(memory); }
inline unsigned __isGlobal(const void* memory) { return npubench_cpu::allocation_near(uintptr_t(memory)) != nullptr; }
