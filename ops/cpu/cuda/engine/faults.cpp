// Every fault and crash ends as one line, "ERROR: who: what", and exit code 1.
#include <signal.h>
#include <stdarg.h>
#include <ucontext.h>
#include <unistd.h>

#include "engine.h"

namespace npubench_cpu {
namespace {

Text index_name(uint3 index, dim3 sizes) {
  if (sizes.z > 1) return format("(%u, %u, %u)", index.x, index.y, index.z);
  return sizes.y > 1 ? format("(%u, %u)", index.x, index.y) : format("%u", index.x);
}

Text culprit() {
  if (!running.launch) return {};
  if (!running.has_rank) return format("kernel %s: ", running.launch->kernel);
  return format("kernel %s, block %s, thread %s: ", running.launch->kernel,
                index_name(running.range.block_index, running.range.grid).text, thread_name(running.rank).text);
}

void on_crash(int number, siginfo_t* signal, void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  const char* code = (const char*)registers.gregs[REG_RIP] + 1;
#else
  const char* code = (const char*)registers.pc + 1;
#endif
  const uintptr_t address = uintptr_t(signal->si_addr);
  if (number == SIGFPE) fault("divided an integer by zero%s", place(code).text);
  if (number == SIGABRT) fault("abort() was called, or an exception was not caught: the log has its text");
  if (number == SIGILL || number == SIGTRAP)
    fault("reached code with no defined behaviour%s, such as the end of a function that returns no value",
          place(code).text);
  if (number == SIGBUS || signal->si_code == SI_KERNEL)
    fault("used a misaligned or invalid address%s", place(code).text);
  if (is_on_a_stack(address))
    fault("overran its stack%s: a local array is too large, or its index is", place(code).text);
  fault_outside("accessed", address, 1, code);
}

}  // namespace

Text format(const char* pattern, ...) {
  Text result;
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(result.text, sizeof result.text, pattern, arguments);
  va_end(arguments);
  return result;
}

Text thread_name(unsigned rank) { return index_name(index_of(rank), running.range.block); }

// `code` is a return address. source_lines.py turns it into a file and a line.
Text place(const void* code) { return code ? format(" at <code %p>", (const char*)code - 1) : Text{}; }

void fault(const char* pattern, ...) {
  char what[2000];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(what, sizeof what, pattern, arguments);
  va_end(arguments);
  fflush(stdout);
  dprintf(STDERR_FILENO, "\nERROR: %s%s%s\n", culprit().text, what, observer ? observer->earlier_suspicion().text : "");
  _exit(1);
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
  } else if (address < 1 << 20) {
    fault("%s through a null pointer%s", verb, place(code).text);
  } else {
    fault("%s address %p%s, which is not device memory: it is far out of bounds, freed, or a host pointer", verb,
          (void*)address, place(code).text);
  }
  const size_t distance = address < start ? start - address : address + bytes - end;
  fault("%s %zu byte%s %s of %s%s, out of bounds", verb, distance, distance == 1 ? "" : "s",
        address < start ? "before the start" : "past the end", name.text, place(code).text);
}

Text shared_name(const SharedVariable& variable) {
  if (variable.name) return format("__shared__ %s", variable.name);
  return format("the launch's %zu bytes of dynamic shared memory", variable.bytes);
}

void name_crashes() {
  static char spare_stack[1 << 17];
  static bool is_done;
  if (is_done) return;
  is_done = true;
  const stack_t stack = {spare_stack, 0, sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  for (int number : crashes) sigaction(number, &action, nullptr);
}

void trap() { fault("called __trap()%s", place(__builtin_return_address(0)).text); }

void unsupported(const char* feature) {
  fault("%s%s does not run on the CPU: use a GPU, here or with --cuda-via", feature,
        place(__builtin_return_address(0)).text);
}

}  // namespace npubench_cpu

// Takes the place of the C library's, so that the message says which thread failed.
extern "C" void __assert_fail(const char* condition, const char* file, unsigned line, const char*) noexcept {
  npubench_cpu::fault("assert(%s) failed at %s:%u", condition, basename(file), line);
}
