// __device__, __constant__ and __managed__ variables. On a GPU the host has a copy of its own at the same name.
// Here there is one, so the engine refuses what would reach the host's copy there.
#include "engine.h"

namespace npubench_cpu {

bool has_variables;

namespace {

constexpr unsigned kMostVariables = 4096;
Variable variables[kMostVariables];  // in the order of their addresses
unsigned variable_count;
bool has_unnamed_variables;

Variable& variable_named(const char* call, const void* symbol) {
  static Variable unnamed = {"", 0, SIZE_MAX, Space::device, false, false, nullptr};
  Variable* variable = variable_at(uintptr_t(symbol));
  if (!variable && has_unnamed_variables) return unnamed;
  if (!variable || variable->start != uintptr_t(symbol))
    fault("%s needs the name of a __constant__ or __device__ variable, with no & before it", call);
  return *variable;
}

char* part_of(const char* call, const void* symbol, size_t offset, size_t bytes) {
  const Variable& variable = variable_named(call, symbol);
  if (offset + bytes > variable.bytes)
    fault("%s goes %zu bytes past the end of %s %s", call, offset + bytes - variable.bytes, name_of(variable.space),
          variable.name);
  return (char*)symbol + offset;
}

}  // namespace

bool add_variable(const char* name, const volatile void* start, size_t bytes, Space space) {
  if (!name) return has_unnamed_variables = true;
  if (variable_count == kMostVariables) unsupported("a program with over 4,096 __device__ variables");
  unsigned at = variable_count++;
  for (; at && variables[at - 1].start > uintptr_t(start); --at) variables[at] = variables[at - 1];
  variables[at] = {name, uintptr_t(start), bytes, space, space == Space::managed, false, nullptr};
  return has_variables = true;
}

Variable* variable_at(uintptr_t address) {
  for (unsigned low = 0, high = variable_count; low < high;) {
    Variable& middle = variables[(low + high) / 2];
    if (address < middle.start) high = &middle - variables;
    else if (address >= middle.start + middle.bytes) low = &middle - variables + 1;
    else return &middle;
  }
  return nullptr;
}

const char* name_of(Space space) {
  return space == Space::device ? "__device__" : space == Space::constant ? "__constant__" : "__managed__";
}

void* device_address_of(const void* symbol) {
  variable_named("cudaGetSymbolAddress", symbol).is_exported = true;
  if (!variable_at(uintptr_t(symbol))) unsupported("the address of a variable template");
  return const_cast<void*>(symbol);
}

cudaError_t copy_to_symbol(const void* symbol, size_t offset, const void* from, size_t bytes, cudaStream_t stream) {
  return copy_in_stream(part_of("cudaMemcpyToSymbol", symbol, offset, bytes), from, bytes, stream), cudaSuccess;
}

cudaError_t copy_from_symbol(void* to, const void* symbol, size_t offset, size_t bytes, cudaStream_t stream) {
  return copy_in_stream(to, part_of("cudaMemcpyFromSymbol", symbol, offset, bytes), bytes, stream), cudaSuccess;
}

}  // namespace npubench_cpu
