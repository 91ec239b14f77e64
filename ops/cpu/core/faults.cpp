#include "faults.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

namespace npubench_cpu {
namespace {

void (*handlers[NSIG])(const Crash&);

void on_signal(int number, siginfo_t* signal, void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  const uintptr_t code = registers.gregs[REG_RIP], frame = registers.gregs[REG_RBP];
#else
  const uintptr_t code = registers.pc, frame = registers.regs[29];
#endif
  const bool has_address = number == SIGSEGV && signal->si_code != SI_KERNEL;
  handlers[number]({number, has_address, uintptr_t(signal->si_addr), (const void*)(code + 1), (const void*)frame});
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

Text place(const void* const* frames, int count) {
  Text result = {};
  char* end = result.text;
  for (int i = 0; i < count; ++i)
    end += sprintf(end, "%s%p%s", i ? "," : " at <code ", (const char*)frames[i] - 1, i + 1 == count ? ">" : "");
  return result;
}

void report(const char* label, const char* text) {
  fflush(stdout);
  dprintf(STDERR_FILENO, "\n%s: %s\n", label, text);
}

void report_and_exit(const char* label, const char* text, int exit_code) {
  report(label, text);
  _exit(exit_code);
}

Text describe_crash(const Crash& crash, const Text& where) {
  if (crash.signal == SIGFPE) return format("divided an integer by zero%s", where.text);
  if (crash.signal == SIGABRT)
    return format("abort() was called, or an exception was not caught: the log has its text");
  if (crash.signal == SIGILL || crash.signal == SIGTRAP)
    return format("reached code with no defined behaviour%s, such as the end of a function that returns no value",
                  where.text);
  if (!crash.has_address) return format("used a misaligned or invalid address%s", where.text);
  return {};
}

void handle_signal(int signal, void (*handler)(const Crash&)) {
  static char spare_stack[1 << 17];
  const stack_t stack = {spare_stack, 0, sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  handlers[signal] = handler;
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

void handle_crashes(void (*handler)(const Crash&)) {
  if (handlers[SIGSEGV] == handler) return;
  const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  for (int signal : crashes) handle_signal(signal, handler);
}

}  // namespace npubench_cpu
