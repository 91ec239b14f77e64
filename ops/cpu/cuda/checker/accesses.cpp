// Finds the memory that each load, store and copy falls in, and checks that it may be used there.
#include "checker.h"

namespace npubench_cpu {
namespace {

void* shared_histories[kMostSharedVariables];

Region region_of(Allocation& allocation) {
  return {"", allocation.name, allocation.tensor_start, false, &allocation.history};
}
Region region_of(Variable& variable) {
  return {name_of(variable.space), variable.name, variable.start, false, &variable.history};
}

bool is_inside(const Allocation& allocation, uintptr_t address, size_t bytes) {
  return address >= allocation.tensor_start && address + bytes <= allocation.tensor_end;
}

void check_shared(const SharedVariable& variable, uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (address < variable.start || address + bytes > variable.start + variable.bytes)
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
  const size_t offset = address - variable.start;
  prepare_shared(variable);
  const Region region = {"", variable.name, variable.start, true, shared_histories + (&variable - shared_variables)};
  check_order(region, offset, bytes, is_write, access_kind, code);
  track_written(variable, offset, bytes, is_write, code);
}

void check_global(Allocation& allocation, uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (!is_inside(allocation, address, bytes)) {
    // The guards' owner reports a write into them, together with the wrong values.
    if (is_write && address >= allocation.start && address + bytes <= allocation.end) return;
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
  }
  if (!allocation.is_input_only)
    check_order(region_of(allocation), address - allocation.tensor_start, bytes, is_write, access_kind, code);
}

void check_variable(Variable& variable, uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (address + bytes > variable.start + variable.bytes)
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
  if (is_write && variable.space == Space::constant)
    fault("wrote __constant__ %s%s, which only the host may change", variable.name, place(code).text);
  variable.has_changed |= is_write;
  check_order(region_of(variable), address - variable.start, bytes, is_write, access_kind, code);
}

void check_host(uintptr_t address, size_t bytes, bool is_write, const void* code) {
  const char* verb = is_write ? "wrote" : "read";
  if (Variable* variable = variable_at(address)) {
    if (variable->space == Space::managed)
      return check_order_of_host(region_of(*variable), address - variable->start, bytes, is_write, code);
    if (is_write || variable->has_changed)
      fault("host code %s %s %s%s, and gets only the host's copy of it: use cudaMemcpy%sSymbol", verb,
            name_of(variable->space), variable->name, place(code).text, is_write ? "To" : "From");
  }
  Allocation* near = allocation_near(address);
  if (!near || address < near->start || address >= near->end) return;
  if (!near->is_for_host_too)
    fault("host code %s %s%s, which is device memory: use a kernel or cudaMemcpy", verb, near->name, place(code).text);
  check_order_of_host(region_of(*near), address - near->start, bytes, is_write, code);
}

__attribute__((noinline)) void check_data(uintptr_t address, size_t bytes, bool is_write, const void* code) {
  if (!bytes || stacks.contains(address)) return;
  if (!running.launch) return check_host(address, bytes, is_write, code);
  if (!running.has_rank) return;
  finish_access(is_write);
  if (const SharedVariable* shared = shared_variable_near(address))
    check_shared(*shared, address, bytes, is_write, code);
  else if (Allocation* allocation = allocation_near(address)) check_global(*allocation, address, bytes, is_write, code);
  else if (Variable* variable = variable_at(address)) check_variable(*variable, address, bytes, is_write, code);
  else if (address - uintptr_t(running.launch->call) >= running.launch->call_bytes)
    fault_outside(is_write ? "wrote" : "read", address, bytes, code);
}

// Most accesses are to threadIdx and its kind. A null pointer passes here, and crashes.
inline void on_access(const void* memory, size_t bytes, bool is_write, const void* code) {
  const uintptr_t address = uintptr_t(memory);
  if (address < uintptr_t(_end)) {
    if (has_handed_variables && running.has_rank) refuse_handed_variable(address, is_write, code);
    if (!has_variables || !variable_at(address)) return;
  }
  check_data(address, bytes, is_write, code);
}

void on_access_as(AccessKind kind, const void* memory, size_t bytes, bool is_write, const void* code) {
  const AccessKind outer = access_kind;
  if (outer == AccessKind::plain) access_kind = kind;
  on_access(memory, bytes, is_write, code);
  access_kind = outer;
}

void check_copied(const void* memory, size_t bytes, bool is_write) {
  const uintptr_t address = uintptr_t(memory);
  Allocation* allocation = allocation_near(address);
  if (allocation && !allocation->is_input_only && is_inside(*allocation, address, bytes))
    check_order_of_copy(region_of(*allocation), address - allocation->tensor_start, bytes, is_write);
  else if (Variable* variable = variable_at(address))
    check_order_of_copy(region_of(*variable), address - variable->start, bytes, is_write);
}

}  // namespace
}  // namespace npubench_cpu

#include "../../core/access_hooks.h"
