// Makes a kernel's cast of a float to an integer give what a GPU gives. device/casts.h says how.
#include "engine.h"

// The assembler's macros read these.
extern "C" {
struct CastResults {
  int64_t on_x86, on_gpu;
} npubench_cast_to_32_bits, npubench_cast_to_64_bits;
}

namespace npubench_cpu {
namespace {

// What -fsanitize=float-cast-overflow knows of a cast.
struct FloatCast {
  const char* file;
  uint32_t line, column;
  const struct {
    uint16_t kind, info;  // of a float: its bits. Of an integer: twice the log2 of its bits, and 1 more if it is signed
  } *from, *to;
};

// x86-64 gives the least integer for any value that does not fit.
template <class Signed>
int64_t converted_by_x86(double whole) {
  const double bound = ldexp(1, 8 * sizeof(Signed) - 1);
  return clamped_to<Signed>(whole >= -bound && whole < bound ? whole : -bound);
}

// g++ converts to the unsigned types with the signed instruction for 64 bits, from 2^63 on after subtracting that.
CastResults results_for(double whole, int width, bool is_signed) {
  if (width == 64 && is_signed) return {converted_by_x86<int64_t>(whole), clamped_to<int64_t>(whole)};
  if (width == 64)
    return {converted_by_x86<int64_t>(whole), whole > 0 ? INT64_MAX : int64_t(clamped_to<uint64_t>(whole))};
  if (width == 32 && !is_signed) return {converted_by_x86<int64_t>(whole), clamped_to<uint32_t>(whole)};
  return {converted_by_x86<int32_t>(whole),
          is_signed ? int64_t(clamped_to<int32_t>(whole)) : clamped_to<uint32_t>(whole)};
}

}  // namespace

// nvcc clamps to 32 or 64 bits. For a narrower type it then drops the high bits, but it is free not to.
extern "C" void __ubsan_handle_float_cast_overflow(const FloatCast* cast, uintptr_t bits) {
  const int width = 1 << cast->to->info / 2;
  const bool is_signed = cast->to->info & 1;
  if (!running.launch || cast->to->kind != 0 || width < 8 || width > 64 || cast->from->info > 64) return;
  const double value = cast->from->info == 32 ? bits_as<float>(uint32_t(bits)) : bits_as<double>(bits);
  if (observer && !replay.is_running && width < 32 && isfinite(value) && (is_signed || value > 0))
    fault("cast %g to %sint%d%s, which cannot hold it: clamp it first, or go through int to wrap around", value,
          is_signed ? "" : "u", width, place(__builtin_return_address(0)).text);
  const CastResults results = results_for(trunc(value), width, is_signed);
  (width == 64 || (width == 32 && !is_signed) ? npubench_cast_to_64_bits : npubench_cast_to_32_bits) = results;
}

}  // namespace npubench_cpu
