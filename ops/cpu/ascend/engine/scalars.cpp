#include "../include/calls/scalars.h"

#include <string.h>

#include <vector>

#include "../include/calls/ordering.h"
#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

constexpr TypeSet kWords = set_of(Type::uint32, Type::uint64);

// Cores pass messages through such words, so each access also orders what the scalar pipes did around it.
uint64_t access(const char* call, Use use, const void* address, Type type) {
  Operation operation(call, Pipe::S, Form::uncached);
  operation.needs("address", address, Space::global, bytes_of(type));
  if (use != Use::write) observe(address, Pipe::S);
  operation.touches(use, address, bytes_of(type)).issue();
  if (use != Use::read) publish(address, Pipe::S);
  uint64_t old = 0;
  memcpy(&old, address, bytes_of(type));
  return old;
}

struct Barrier {
  const void* workspace;
  uint32_t launch;
  uint64_t arrivals;
};
std::vector<Barrier> barriers;

Barrier& barrier_at(const void* workspace) {
  if (!barriers.empty() && barriers[0].launch != grid.number) barriers.clear();
  for (Barrier& barrier : barriers)
    if (barrier.workspace == workspace) return barrier;
  barriers.push_back({workspace, grid.number, 0});
  return barriers.back();
}

}  // namespace

uint64_t load_uncached(const void* address, Type type) {
  require_type("ReadGmByPassDCache", type, kIntegers);
  return access("ReadGmByPassDCache", Use::read, address, type);
}

void store_uncached(void* address, Type type, uint64_t value) {
  require_type("WriteGmByPassDCache", type, kIntegers);
  access("WriteGmByPassDCache", Use::write, address, type);
  memcpy(address, &value, bytes_of(type));
}

uint64_t update_atomically(const char* call, Instruction instruction, void* address, Type type, uint64_t value) {
  const bool is_exchange = instruction == Instruction::move;
  require_type(call, type, is_exchange ? kWords : kInt32s | kInt64s | set_of(Type::float32), 0);
  const uint64_t old = access(call, Use::update, address, type);
  if (is_exchange) memcpy(address, &value, bytes_of(type));
  else compute(instruction, type, 1, address, {&old}, {&value});
  return old;
}

uint64_t compare_and_swap(void* address, Type type, uint64_t expected, uint64_t value) {
  require_type("AtomicCas", type, kWords, 0);
  const uint64_t old = access("AtomicCas", Use::update, address, type);
  if (old == expected) memcpy(address, &value, bytes_of(type));
  return old;
}

void arrive_at(const void* workspace) {
  publish(workspace, Pipe::MTE3);
  ++barrier_at(workspace).arrivals;
}

void wait_at(const void* workspace, uint64_t arrivals) {
  const Barrier wanted{workspace, grid.number, arrivals};
  const auto is_done = [](const void* context) {
    const Barrier& wanted = *static_cast<const Barrier*>(context);
    return barrier_at(wanted.workspace).arrivals >= wanted.arrivals;
  };
  wait_for_other_cores("GroupBarrier::Wait", is_done, &wanted);
  observe(workspace, Pipe::S);
}

}  // namespace npubench_cpu::ascend
