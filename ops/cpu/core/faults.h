// How an engine ends a program: with one line that says who did what, and where.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace npubench_cpu {

struct Text {
  char text[1600];
};

__attribute__((format(printf, 1, 2))) Text format(const char* pattern, ...);

// " at <code ...>", which Python turns into a file and a line. These are return addresses, innermost first.
Text place(const void* const* frames, int count);
inline Text place(const void* code) { return place(&code, code ? 1 : 0); }

// Prints "LABEL: text" as a line of its own, after all that the program has printed.
void report(const char* label, const char* text);
[[noreturn]] void report_and_exit(const char* label, const char* text, int exit_code);

struct Crash {
  int signal;
  bool has_address;
  uintptr_t address;
  const void* code;   // as a return address would be: just after the instruction's start
  const void* frame;  // the frame pointer
};

// What a crash means in any engine, as in "divided an integer by zero at ...". Empty for an access to memory.
Text describe_crash(const Crash& crash, const Text& where);

// The handler runs on a stack of its own, and must not return.
void handle_crashes(void (*handler)(const Crash&));
void handle_signal(int signal, void (*handler)(const Crash&));

}  // namespace npubench_cpu
