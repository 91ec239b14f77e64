// A core's own memories. The low 32 bits of a pointer are the hardware's address. The others tell the core, and the
// buffer that the pointer came from: each buffer sees the memory through a mapping of its own. So a pointer that has
// run into the next buffer is still known to be outside its own.
#pragma once

#include <stddef.h>

#include <type_traits>

#include "cores.h"
#include "reports.h"

namespace npubench_cpu::ascend {

constexpr uint32_t kBlockBytes = 32, kRegisterBytes = 256;

struct Buffer {
  Space space;
  uint32_t offset, bytes;
  const char* name;  // its variable, or its kind; null for the whole memory
  Site made, freed;  // `freed` is set while a queue holds it as free
  bool is_of_a_queue = false;
};

constexpr uintptr_t kFirstMapping = 0x1000, kMappingsPerCore = 128;

inline bool is_local(const void* pointer) {
  return ((uintptr_t(pointer) + (1u << 31)) >> 32) - kFirstMapping < kMostCores * kMappingsPerCore;
}

// These take a local pointer.
inline int32_t offset_of(const void* pointer) { return int32_t(uintptr_t(pointer)); }
Buffer& buffer_of(const void* pointer);
const Core* owner_of(const void* pointer);
bool meets_a_buffer(const void* start, size_t bytes);

inline Space space_of(const void* pointer) { return is_local(pointer) ? buffer_of(pointer).space : Space::global; }
const char* name_of(Space space);
Text describe(const Buffer& buffer);

// A pointer that belongs to no buffer, and may go anywhere in that memory.
char* local_pointer(Space space, uint64_t offset);
char* local_pointer(const Core& core, Space space, uint64_t offset);
// A pointer to a new buffer. It may overlap others.
char* make_buffer(Space space, uint32_t offset, uint64_t bytes, const char* name);

// How much a kernel may use. SIMT keeps a part of UB as its cache.
uint32_t capacity_of(Space space);
void reserve_simt_cache();

// What the rewriter makes of a cast to a pointer into local memory. Its operand may be a hardware address.
template <Space kSpace>
struct LocalAddress {
  uintptr_t value;

  template <class T>
  LocalAddress(T operand) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = uintptr_t(operand);
      if (value >> 32 == 0) value = uintptr_t(local_pointer(kSpace, value));
    } else {
      value = uintptr_t((const volatile void*)operand);
    }
  }

  template <class T>
  operator T*() const {
    return (T*)value;
  }
};

template <Space kSpace, class Pointer, class T>
Pointer local_cast(T operand) {
  return (Pointer)LocalAddress<kSpace>(operand).value;
}

void* static_memory(Space space, const char* name, size_t bytes, const void* declaration);
void* dynamic_memory();

template <class Declaration>
void* static_array(Space space, const char* name, size_t bytes, Declaration) {
  static char identity;
  return static_memory(space, name, bytes, &identity);
}

// extern __ubuf__ T name[];
template <class T>
struct DynamicArray {
  operator T*() const { return (T*)dynamic_memory(); }

  template <class Other>
  explicit operator Other*() const {
    return (Other*)dynamic_memory();
  }
};

}  // namespace npubench_cpu::ascend
