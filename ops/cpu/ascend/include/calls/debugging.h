// What a kernel can print.
#pragma once

#include "model.h"
#include "types.h"

namespace npubench_cpu::ascend {

// printf. A kernel's text starts with its core, but not in a vector function. It prints only if `kernels_print`.
int print(bool kernels_print, const char* pattern, ...);

struct Dump {
  const char* call;
  const void* data;
  bool is_register;
  Type type;
  uint32_t label, count;
  int rank;  // 0 for a flat list
  const uint32_t* shape;
};
void dump(const Dump& dump);
void print_time_stamp(uint32_t label);

[[noreturn]] void fail_assertion(const char* condition);

}  // namespace npubench_cpu::ascend
