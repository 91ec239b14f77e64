// Every fault and crash ends as one line, "ERROR: who: what".
#include <stdarg.h>

#include "engine.h"

namespace npubench_cpu {
namespace {

// A thread's fault is a FAIL. A crash, a refused call and what the engine lacks are an ERROR.
constexpr int kFaultExitCode = 70, kErrorExitCode = 1;
bool is_error;

Text index_name(uint3 index, dim3 sizes) {
  if (sizes.z > 1) return format("(%u, %u, %u)", index.x, index.y, index.z);
  return sizes.y > 1 ? format("(%u, %u)", index.x, index.y) : format("%u", index.x);
}

Text culprit() {
  if (!running.launch) return {};
  if (!running.has_rank) return format("kernel %s: ", running.launch->name);
  return format("kernel %s, block %s, thread %s: ", running.launch->name,
                index_name(running.range.block_index, running.range.grid).text, thread_name(running.rank).text);
}

void on_crash(const Crash& crash) {
  is_error = true;
  const Text where = place(crash.code), what = describe_crash(crash, where);
  if (what.text[0]) fault("%s", what.text);
  if (stacks.contains(crash.address))
    fault("overran its stack%s: a local array is too large, or its index is", where.text);
  fault_outside("accessed", crash.address, 1, crash.code);
}

}  // namespace

Text thread_name(unsigned rank) { return index_name(index_of(rank), running.range.block); }

void fault(const char* pattern, ...) {
  char what[2000], line[4000];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(what, sizeof what, pattern, arguments);
  va_end(arguments);
  snprintf(line, sizeof line, "%s%s%s", culprit().text, what, observer ? observer->earlier_suspicion().text : "");
  report_and_exit("ERROR", line, running.has_rank && !is_error ? kFaultExitCode : kErrorExitCode);
}

void fault_outside(const char* verb, uintptr_t address, size_t bytes, const void* code) {
  uintptr_t start, end;
  Text name;
  if (const Allocation* allocation = allocation_near(address)) {
    start = allocation->tensor_start, end = allocation->tensor_end;
    name = format("%s", allocation->name);
  } else if (const SharedVariable* variable = shared_variable_near(address)) {
    start = variable->start, end = start + variable->bytes;
    name = shared_name(*variable);
  } else if (const Variable* whole = variable_at(address)) {
    start = whole->start, end = start + whole->bytes;
    name = format("%s %s", name_of(whole->space), whole->name);
  } else if (address < 1 << 20) {
    fault("%s through a null pointer%s", verb, place(code).text);
  } else {
    fault("%s address %p%s, which is not device memory: it is far out of bounds, freed, or a host pointer or reference",
          verb, (void*)address, place(code).text);
  }
  fault("%s %s%s, out of bounds", verb, describe_overrun(address, bytes, start, end, name.text).text, place(code).text);
}

Text shared_name(const SharedVariable& variable) {
  if (variable.name) return format("__shared__ %s", variable.name);
  return format("the launch's %zu bytes of dynamic shared memory", variable.bytes);
}

void name_crashes() { handle_crashes(on_crash); }

void refuse(const char* reason) { fault("%s", reason); }

void trap() { fault("called __trap()%s", place(__builtin_return_address(0)).text); }

void unsupported(const char* feature) {
  is_error = true;
  fault("%s%s does not run on the CPU: use a GPU, here or with --cuda-via", feature,
        place(__builtin_return_address(0)).text);
}

}  // namespace npubench_cpu

// Takes the place of the C library's, so that the message says which thread failed.
extern "C" void __assert_fail(const char* condition, const char* file, unsigned line, const char*) noexcept {
  npubench_cpu::fault("assert(%s) failed at %s:%u", condition, basename(file), line);
}
