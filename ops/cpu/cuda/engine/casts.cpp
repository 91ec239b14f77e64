// Makes a cast of a float to an integer give what a GPU gives. device/casts.h puts in the calls.
//
// g++ converts to an unsigned type with a signed instruction, so the instruction does not tell how to clamp.
// -fsanitize=float-cast-overflow does: it calls us before each cast that overflows, and we keep the result for it.
#include "engine.h"

namespace npubench_cpu {
namespace {

// What the sanitizer knows of a cast.
struct FloatCast {
  const char* file;
  uint32_t line, column;
  const struct {
    uint16_t kind, info;  // of a float: its bits. Of an integer: twice the log2 of its bits, and 1 more if it is signed
  } *from, *to;
};

// One expression announces all its casts before it does any. And g++ may reuse a result, so some are never done.
struct UnsignedCast {
  uint64_t input;  // the bits of a double; 0 once it is done
  int instruction_bits;
  uint32_t result;
};
constexpr unsigned kMostAnnounced = 32;
UnsignedCast announced[kMostAnnounced];
unsigned announced_count;

}  // namespace

void forget_casts() { announced_count = 0; }

// nvcc clamps to 32 or 64 bits. For a narrower type it then drops the high bits, but it is free not to.
extern "C" void __ubsan_handle_float_cast_overflow(const FloatCast* cast, uintptr_t bits) {
  const int width = 1 << cast->to->info / 2;
  const bool is_signed = cast->to->info & 1;
  if (!running.launch || cast->to->kind != 0 || width < 8 || width > 64 || cast->from->info > 64) return;
  const double value = cast->from->info == 32 ? bits_as<float>(uint32_t(bits)) : bits_as<double>(bits);
  if (observer && !replay.is_running && width < 32 && isfinite(value) && (is_signed || value > 0))
    fault("cast %g to %sint%d%s, which cannot hold it: clamp it first, or go through int to wrap around", value,
          is_signed ? "" : "u", width, place(__builtin_return_address(0)).text);
  if (!is_signed && (value < 0 || (value > 0 && width == 32)))
    announced[announced_count++ % kMostAnnounced] = {bits_as<uint64_t>(value), width < 32 ? 32 : 64,
                                                     value < 0 ? 0 : UINT_MAX};
}

#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC target("general-regs-only")

extern "C" {
struct Conversion {
  uint64_t input;  // the bits of a double
  int64_t result;
  char saved_register[16];
} npubench_cast;
}

// x86-64 gives the least integer for any value that does not fit. A GPU gives that for NaN only in 64 bits.
template <class Integer>
__attribute__((always_inline)) static inline void clamp_conversion(Integer least, Integer most) {
  const uint64_t input = npubench_cast.input;
  const bool is_nan = input << 1 > 0x7ffull << 53, is_negative = input >> 63;
  if (Integer(npubench_cast.result) == least && (is_nan || !is_negative))
    npubench_cast.result = !is_nan ? most : sizeof(Integer) == 4 ? 0 : least;
  for (unsigned i = 0; input && i < announced_count && i < kMostAnnounced; ++i) {
    if (announced[i].input != input || announced[i].instruction_bits != 8 * sizeof(Integer)) continue;
    npubench_cast.result = announced[i].result;
    announced[i].input = 0;
    return;
  }
}

extern "C" __attribute__((no_caller_saved_registers)) void npubench_clamp_to_32() {
  clamp_conversion(INT32_MIN, INT32_MAX);
}
extern "C" __attribute__((no_caller_saved_registers)) void npubench_clamp_to_64() {
  clamp_conversion(INT64_MIN, INT64_MAX);
}

#pragma GCC pop_options
#endif

}  // namespace npubench_cpu
