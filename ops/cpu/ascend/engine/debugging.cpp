// Prints for a kernel in the formats of the hardware's runtime, so one reader serves both.
#include "../include/calls/debugging.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../include/calls/operation.h"

namespace npubench_cpu::ascend {
namespace {

void print_prefix() {
  if (present_function() != Function::none) return;
  const Core& core = running_core("a dump");
  printf("[%s Block %ld/%u] ", core.is_cube ? "AIC" : "AIV", core.block_index(),
         grid.blocks * (core.is_cube ? 1 : grid.vectors));
}

// In the order of Type. Null for those that cannot be dumped.
const char* const kDumpedTypes[] = {"bool",          nullptr,       "int8",        "uint8",    "int16",   "uint16",
                                    "int32",         "uint32",      "int64",       "uint64",   nullptr,   nullptr,
                                    "float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat8", "float16", "bfloat16",
                                    "float32",       nullptr,       nullptr,       nullptr,    nullptr};
static_assert(sizeof kDumpedTypes / sizeof *kDumpedTypes == size_t(Type::other) + 1);
const char* const kPositions[] = {"UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "GM"};

void print_value(const Dump& dump, size_t index) {
  const size_t bytes = bytes_of(dump.type);
  uint64_t bits = 0;
  memcpy(&bits, (const char*)dump.data + index * bytes, bytes);
  const int unused = 64 - 8 * bytes;
  if (has(set_of(Type::int8, Type::int16, Type::int32, Type::int64), dump.type)) {
    printf("%ld", int64_t(bits << unused) >> unused);
  } else if (dump.type <= Type::uint64) {
    printf("%lu", bits);
  } else {
    float value = bits_as<float>(uint32_t(bits));
    if (dump.type != Type::float32) convert(Type::float32, dump.type, 1, &value, &bits, Rounding::nearest_even);
    printf("%f", value != value ? __builtin_nanf("") : value);
  }
}

void print_nested(const Dump& dump, int axis, size_t& index) {
  putchar('[');
  for (uint32_t i = 0; i < dump.shape[axis]; ++i) {
    if (i) fputs(axis + 1 < dump.rank ? ",\n" : ",", stdout);
    if (axis + 1 < dump.rank) print_nested(dump, axis + 1, index);
    else if (index < dump.count) print_value(dump, index++);
    else putchar('-');
  }
  putchar(']');
}

void print_shaped(const Dump& dump) {
  size_t size = 1;
  for (int axis = 0; axis < dump.rank; ++axis) size *= dump.shape[axis];
  if (size > dump.count) {
    for (int axis = 0; axis < dump.rank; ++axis) printf("%s%u", axis ? ", " : "shape is [", dump.shape[axis]);
    printf("], dumpSize is %u, data is not enough.\n", dump.count);
  }
  size_t index = 0;
  print_nested(dump, 0, index);
}

void print_flat(const Dump& dump) {
  putchar('[');
  for (size_t i = 0; i < dump.count; ++i) {
    if (i) fputs(i % 32 ? ", " : ",\n", stdout);
    print_value(dump, i);
  }
  putchar(']');
}

}  // namespace

int print(bool kernels_print, const char* pattern, ...) {
  if (present_core && !kernels_print) return 0;
  if (present_core) print_prefix();
  va_list arguments;
  va_start(arguments, pattern);
  const int length = vprintf(pattern, arguments);
  va_end(arguments);
  return length;
}

void dump(const Dump& dump) {
  const char* type = kDumpedTypes[int(dump.type)];
  if (!type) error("%s%s cannot print %s", dump.call, place(site_here()).text, name_of(dump.type));
  const size_t bytes = bytes_of(dump.type, dump.count);
  if (dump.is_register) require_range(dump.call, "dump_size, in bytes,", bytes, 0, kRegisterBytes);
  else Operation(dump.call, Pipe::S, Form::uncached).reads(dump.data, bytes).issue();
  if (bytes > 30 << 10)
    note("a dump of more than 30 KB is printed here, but not on the hardware with its default limit");

  const uintptr_t address = dump.is_register ? 0 : is_local(dump.data) ? offset_of(dump.data) : uintptr_t(dump.data);
  print_prefix();
  printf("DumpTensor: desc=%u, addr=0x%lx, data_type=%s, position=%s, dump_size=%u\n", dump.label, address, type,
         dump.is_register ? "REG" : kPositions[int(space_of(dump.data))], dump.count);
  if (dump.rank) print_shaped(dump);
  else print_flat(dump);
  putchar('\n');
}

void print_time_stamp(uint32_t label) {
  print_prefix();
  printf("descId is %u, timeStamp is %lu\n", label, modelled_cycle());
}

void fail_assertion(const char* condition) { error("the assertion `%s` failed%s", condition, place(site_here()).text); }

}  // namespace npubench_cpu::ascend

// It takes the place of the C library's, which `assert` calls.
extern "C" [[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                           const char* function) noexcept {
  if (npubench_cpu::ascend::present_core)
    printf("[ASSERT] %s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  npubench_cpu::ascend::fail_assertion(condition);
}
