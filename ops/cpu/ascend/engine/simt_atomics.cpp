// The asc_atomic_ calls, of SIMT threads and of scalar code.
#include <string.h>

#include "../checker/thread_races.h"
#include "simt.h"

namespace npubench_cpu::ascend {
namespace {

template <class T>
T arithmetic(AtomicOperation operation, T old, T value) {
  switch (operation) {
    case AtomicOperation::add: return old + value;
    case AtomicOperation::sub: return old - value;
    case AtomicOperation::max: return value > old || old != old ? value : old;
    default: return value < old || old != old ? value : old;
  }
}

template <class T, class Bits>
uint64_t on_bits(AtomicOperation operation, uint64_t old, uint64_t value) {
  return bits_as<Bits>(arithmetic(operation, bits_as<T>(Bits(old)), bits_as<T>(Bits(value))));
}

TypeSet types_of(const AtomicCall& call) {
  const TypeSet integers = set_of(Type::int32, Type::uint32, Type::int64, Type::uint64);
  const TypeSet halves = set_of(Type::float16, Type::bfloat16), floats = set_of(Type::float32);
  switch (call.operation) {
    case AtomicOperation::inc:
    case AtomicOperation::dec: return set_of(Type::uint32, Type::uint64);
    case AtomicOperation::bit_and:
    case AtomicOperation::bit_or:
    case AtomicOperation::bit_xor: return integers;
    case AtomicOperation::add:
    case AtomicOperation::max:
    case AtomicOperation::min: return integers | floats | halves;
    default: return integers | floats | (call.bytes == 4 ? halves : 0);
  }
}

void refuse_bad_address(const AtomicCall& call, const void* address) {
  if (uintptr_t(address) % call.bytes)
    fault("%s%s needs an address that is a multiple of %u bytes", call.name, place(site_here()).text, call.bytes);
  if (is_local(address) && (call.bytes == 8 || !present_thread))
    error("%s%s takes an address in UB only in SIMT, and only for types of up to 32 bits", call.name,
          place(site_here()).text);
  if (is_on_a_thread_stack(uintptr_t(address)))
    error("%s%s gets a local variable: it needs UB or global memory", call.name, place(site_here()).text);
}

}  // namespace

uint64_t combine(AtomicOperation operation, Type type, uint64_t old, uint64_t value) {
  switch (operation) {
    case AtomicOperation::bit_and: return old & value;
    case AtomicOperation::bit_or: return old | value;
    case AtomicOperation::bit_xor: return old ^ value;
    case AtomicOperation::inc: return old >= value ? 0 : old + 1;
    case AtomicOperation::dec: return old == 0 || old > value ? value : old - 1;
    case AtomicOperation::exchange:
    case AtomicOperation::swap_if_equal: return value;
    default: break;
  }
  const bool compares = operation == AtomicOperation::max || operation == AtomicOperation::min;
  if (type == Type::float32) return on_bits<float, uint32_t>(operation, old, value);
  if (type == Type::float16) return on_bits<half, uint16_t>(operation, old, value);
  if (type == Type::bfloat16) return on_bits<bfloat16_t, uint16_t>(operation, old, value);
  if (compares && type == Type::int32) return on_bits<int32_t, uint32_t>(operation, old, value);
  if (compares && type == Type::int64) return on_bits<int64_t, uint64_t>(operation, old, value);
  return arithmetic(operation, old, value);
}

uint64_t update_atomically(const AtomicCall& call, void* address, uint64_t value, uint64_t expected) {
  require_type(call.name, call.type, types_of(call));
  refuse_bad_address(call, address);
  if (present_thread) {
    prepare_access(address, false);
    check_thread(address, call.bytes, Use::update, call.code, call.operation >= AtomicOperation::exchange);
  } else {
    Operation(call.name, Pipe::S, Form::uncached).touches(Use::update, address, call.bytes).issue();
  }
  uint64_t old = 0;
  memcpy(&old, address, call.bytes);
  if (call.operation == AtomicOperation::swap_if_equal && old != expected) return old;
  uint64_t result = combine(call.operation, call.type, old, value);
  if (call.bytes != bytes_of(call.type))
    result = uint16_t(result) | combine(call.operation, call.type, old >> 16, value >> 16) << 16;
  memcpy(address, &result, call.bytes);
  if (present_thread && result != old) note_progress();
  return old;
}

}  // namespace npubench_cpu::ascend
