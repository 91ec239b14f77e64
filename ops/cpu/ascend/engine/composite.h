// What the calls of high-level math share.
#pragma once

#include <initializer_list>

#include "../include/calls/math.h"

namespace npubench_cpu::ascend {

constexpr TypeSet kHalfAndFloat = set_of(Type::float16, Type::float32);
constexpr TypeSet kAllFloats = kHalfAndFloat | set_of(Type::bfloat16);
constexpr TypeSet kIntegersTo32 = set_of(Type::int8, Type::uint8, Type::int16, Type::uint16, Type::int32, Type::uint32);
constexpr TypeSet kAllIntegers = kIntegersTo32 | set_of(Type::int64, Type::uint64);

struct Bytes {
  const void* start;
  size_t count;
};

inline Work work_of(Instruction instruction, Type type, size_t count, int sources) {
  const uint32_t registers = (bytes_of(type, count) + kRegisterBytes - 1) / kRegisterBytes;
  return {instruction, type, registers, uint8_t(sources)};
}

// Adds the scratch buffer to the operation, and refuses operands that overlap in a way that the call forbids.
void add_scratch(Operation& operation, Stretch scratch, Bytes to, std::initializer_list<Bytes> from,
                 bool works_in_place = false);
// After a call with isReuseSource.
void spoil_source(const char* call, Bytes source);
void note_exactness();

void widen(Type type, size_t count, float* to, const void* from);
void narrow(Type type, size_t count, void* to, const float* from);

}  // namespace npubench_cpu::ascend
