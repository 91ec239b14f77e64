#pragma once

// As in the real headers, the twin has no clock() for a kernel.
#ifndef ASCENDC_CPU_DEBUG
namespace standin {
template <class... Arguments>
void device_printf(const char* format, Arguments... arguments) {
  fprintf(stdout, "[AIV Block %u/%u] ", blockIdx.x, gridDim.x);
  fprintf(stdout, format, arguments...);
}
}  // namespace standin
#define printf standin::device_printf
#define clock() (standin::clock_cycles += 50)
#endif

#ifndef __NPU_COMPILER_INTERNAL_PURE_SIMT__
template <auto function, class... Arguments>
void asc_vf_call(dim3 threads, Arguments... arguments) {
  standin::each_thread(threads, [&] { function(arguments...); });
  standin::cycles += threads.x;
}
#endif
