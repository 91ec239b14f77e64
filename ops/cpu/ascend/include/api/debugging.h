// printf, dumps, assertions and clocks. Host code and kernels share the C library's names, so each call asks who runs.
#pragma once

#include <assert.h>

#include <cstdio>
#include <ctime>

#include "../calls/debugging.h"
#include "system.h"
#include "tensors.h"

namespace npubench_cpu::ascend {

#if defined(ASCENDC_DUMP) && !ASCENDC_DUMP
constexpr bool kKernelsPrint = false;
#else
constexpr bool kKernelsPrint = true;
#endif

// A kernel's printf knows the types of its arguments, so any integer suits %ld, and a half suits %f.
template <class T>
auto printable(T value) {
  if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) return double(float(value));
  else if constexpr (std::is_same_v<T, BlockVariable> || (std::is_integral_v<T> && sizeof(T) < 8))
    return int64_t(value);
  else return value;
}

template <class T>
void dump_memory(const char* call, const void* data, uint32_t label, uint32_t count,
                 const AscendC::ShapeInfo& shape = {}) {
  if (kKernelsPrint) dump({call, data, false, type_of<T>, label, count, shape.shapeDim, shape.shape});
}

}  // namespace npubench_cpu::ascend

template <class... Arguments>
int npubench_printf(const char* pattern, Arguments... arguments) {
  return AscendC::engine::print(AscendC::engine::kKernelsPrint, pattern, AscendC::engine::printable(arguments)...);
}

inline clock_t npubench_clock() { return AscendC::engine::present_core ? AscendC::engine::modelled_cycle() : clock(); }

namespace std {
using ::npubench_clock;
using ::npubench_printf;
}  // namespace std

#define printf(...) npubench_printf(__VA_ARGS__)
#define PRINTF(...) npubench_printf(__VA_ARGS__)
#define ENABLE_PRINTF()  // printing is always on
#define clock(...) npubench_clock(__VA_ARGS__)

#define ascendc_assert(condition, ...) \
  ((condition) ? void() : (npubench_printf("" __VA_ARGS__), ::npubench_cpu::ascend::fail_assertion(#condition)))

// Only CANN's CPU twin looks at these. A build for the hardware drops them too.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

[[noreturn]] inline void __trap() { AscendC::Trap(); }

#define NPUBENCH_DUMP(name)                                     \
  template <class T>                                            \
  void name(const T* data, uint32_t label, uint32_t count) {    \
    AscendC::engine::dump_memory<T>(#name, data, label, count); \
  }
NPUBENCH_DUMP(asc_dump)
NPUBENCH_DUMP(asc_dump_gm)
NPUBENCH_DUMP(asc_dump_ubuf)
NPUBENCH_DUMP(asc_dump_l1buf)
NPUBENCH_DUMP(asc_dump_cbuf)
#undef NPUBENCH_DUMP

template <class T, class Register, class = typename Register::ActualT>
void asc_dump_reg(const Register& values, uint32_t label, uint32_t count) {
  using namespace npubench_cpu::ascend;
  if (kKernelsPrint) dump({"asc_dump_reg", values.reg[0].bytes, true, type_of<T>, label, count, 0, nullptr});
}

template <class T, class Register, class = typename Register::ActualT>
void asc_dump(const Register& values, uint32_t label, uint32_t count) {
  asc_dump_reg<T>(values, label, count);
}

inline void asc_time_stamp(uint32_t label) {
  if (AscendC::engine::kKernelsPrint) AscendC::engine::print_time_stamp(label);
}

namespace AscendC {

using ::npubench_printf;
using ::printf;

template <class T>
void DumpTensor(const engine::Elements<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {}) {
  engine::dump_memory<T>("DumpTensor", tensor.data, label, count, shape);
}

template <class T>
void DumpAccChkPoint(const engine::Elements<T>& tensor, uint32_t label, uint32_t offset, uint32_t count) {
  engine::dump_memory<T>("DumpAccChkPoint", tensor.element(offset), label, count);
}

inline void PrintTimeStamp(uint32_t label) { asc_time_stamp(label); }
inline int64_t GetSystemCycle() { return engine::modelled_cycle(); }

}  // namespace AscendC
