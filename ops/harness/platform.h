// Chooses the device: the GPU under nvcc, the CPU under any other compiler.
// The harness uses C headers only, because nvcc parses each C++ header three times.
//
// A kernel is a struct with `phases`, `shared_floats` and
//     void step(int phase, float* shared, unsigned block, int thread) const
// A barrier separates the phases, so the CPU can walk the very same grid through the same code.
#pragma once

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace harness {

constexpr int kThreads = 256;
constexpr int kWarmUps = 10;
constexpr int kTimedLaunches = 100;

[[noreturn]] inline void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fputs("ERROR: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs("\n", stderr);
  va_end(arguments);
  exit(1);
}

inline size_t divide_up(size_t count, size_t step) { return (count + step - 1) / step; }

}  // namespace harness

#ifdef __CUDACC__
#include "gpu.h"
#else
#include "cpu.h"
#endif
