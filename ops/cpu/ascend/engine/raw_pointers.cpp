// Turns the loads and stores of the user's own code into operations.
#include "engine.h"
#include "simt_hooks.h"

extern "C" char _end[];

namespace npubench_cpu::ascend {
namespace {

void refuse_host_access(uintptr_t address, bool is_write) {
  const Allocation* near = allocation_near(address);
  if (near && !near->is_for_host_too && address >= near->start && address < near->end)
    error("host code %s %s%s, which is device memory: use a kernel or aclrtMemcpy", is_write ? "writes" : "reads",
          near->name, place(site_here()).text);
}

__attribute__((noinline)) void on_data_access(void* memory, size_t bytes, bool is_write, const void* code) {
  const uintptr_t address = uintptr_t(memory);
  if (!present_core) return refuse_host_access(address, is_write);
  if (is_on_a_core_stack(address) || !bytes) return;
  const Function function = present_function();
  if (function == Function::simt) return on_thread_access(memory, bytes, is_write, code);
  if (!is_local(memory) && !allocation_near(address)) return;
  const bool is_element = is_tensor_element(memory) && (is_local(memory) || !is_write);
  const char* name = is_element ? "operator()" : is_write ? "a store" : "a load";
  Operation operation(name, function == Function::simd ? Pipe::V : Pipe::S, is_element ? Form::tensor : Form::pointer);
  operation.touches(is_write ? Use::write : Use::read, memory, bytes).issue();
}

}  // namespace
}  // namespace npubench_cpu::ascend

namespace npubench_cpu {

// The program's own variables come first in memory. A null pointer passes here too, and crashes.
static inline void on_access(void* memory, size_t bytes, bool is_write, const void* code) {
  if (uintptr_t(memory) >= uintptr_t(_end)) ascend::on_data_access(memory, bytes, is_write, code);
}

}  // namespace npubench_cpu

extern "C" void __tsan_init() { npubench_cpu::ascend::name_crashes(); }

#include "../../core/access_hooks.h"
