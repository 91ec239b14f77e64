// Records which way each condition of a user's kernel went, so that a PASS can name the lines that never ran.
// npubench/backends/cpu/branches.py puts the calls of `branch` into the source, and reads the record.
#pragma once

namespace npubench_cpu {

bool is_in_kernel();  // each engine defines this

// Appends a line to the file that NPUBENCH_BRANCHES names, the first time that a condition has this value.
void record_branch(const char* label, bool is_constant, bool value);

constexpr bool branch(const char* label, bool is_constant, bool value) {
#if defined(__clang__) || __GNUC__ >= 9  // an older compiler gets no calls
  if (!__builtin_is_constant_evaluated()) record_branch(label, is_constant, value);
#endif
  return value;
}

}  // namespace npubench_cpu
