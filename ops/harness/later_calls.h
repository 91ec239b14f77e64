// Later calls of `launch` must give the outputs of the first. They are the ones that get timed, and a counter that is
// never reset makes them wrong, and often fast. They also start from other memory: fmaxf and atomicMax pass over the
// NaN that an output or a workspace starts with, so a maximum that was never initialised is right in the first call.
#pragma once

#include <math.h>

#include "tensors.h"

namespace harness {

inline double value_of_half(uint64_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023, sign = bits >> 15 ? -1 : 1;
  if (exponent == 31) return fraction ? NAN : sign * INFINITY;
  return sign * ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
}

inline double value_of(DType dtype, const void* element) {
  union {
    uint64_t bits;
    float f32;
    double f64;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
  } as = {};
  memcpy(&as, element, size_of(dtype));
  switch (dtype) {
    case DType::float16: return value_of_half(as.bits);
    case DType::float8_e5m2: return value_of_half(as.bits << 8);
    case DType::float8_e4m3fn:  // in a half's fields, its bits stand for a number that is 256 times smaller
      return as.bits % 128 == 127 ? NAN : 256 * value_of_half(as.bits / 128 << 15 | as.bits % 128 << 7);
    case DType::bfloat16: return as.bits <<= 16, as.f32;
    case DType::float32: return as.f32;
    case DType::float64: return as.f64;
    case DType::int8: return as.i8;
    case DType::int16: return as.i16;
    case DType::int32: return as.i32;
    default: return (double)as.i64;
  }
}

// The values of a strided view, in row-major order. The caller frees them.
inline char* download_dense(const Tensor& view, const Memory& memory) {
  const size_t width = size_of(view.dtype()), stored_bytes = (view.offset_of(view.size() - 1) + 1) * width;
  char *stored = new_array<char>(stored_bytes), *dense = new_array<char>(view.bytes());
  memory.download(stored, view.data(), stored_bytes);
  for (int64_t index = 0, count = view.size(); index < count; ++index)
    memcpy(dense + index * width, stored + view.offset_of(index) * width, width);
  free(stored);
  return dense;
}

// Repeated, these bytes are a large positive and a large negative number in every signed dtype.
constexpr unsigned char kLarge = 0x7b, kLargeNegative = 0xfb;

struct LaterCall {
  const char* name;
  unsigned char byte;  // what its outputs and workspaces start with
  bool repeats_exactly;

  // On a real device, atomics add floats in another order each time. Only what that cannot cause counts.
  bool differs(DType dtype, const char* start, const char* first, const char* later) const {
    const uint64_t soiled = byte * 0x0101010101010101u;
    if (!memcmp(first, later, size_of(dtype))) return false;
    if (!memcmp(later, &soiled, size_of(dtype))) return memcmp(first, start, size_of(dtype));  // else never written
    if (repeats_exactly || !is_float(dtype)) return true;
    return isnan(value_of(dtype, later)) && !isnan(value_of(dtype, first));
  }

  void compare_with_saved(const Tensor& output, const Storage& storage, const Memory& memory) const {
    const Storage saved = {"ND", storage.result, "", {}};
    Source starts(storage), source(saved);
    static char* const start = new_array<char>(kPieceBytes);
    char *first = expected_piece(), *later = found_piece();
    const DType dtype = output.dtype();
    char* gathered = output.is_dense() ? nullptr : download_dense(output, memory);
    for (size_t at = 0; *storage.result && at < output.bytes(); at += kPieceBytes) {
      const size_t bytes = piece_at(at, output.bytes());
      starts.read(start, bytes);
      source.read(first, bytes);
      if (gathered) memcpy(later, gathered + at, bytes);
      else memory.download(later, (char*)output.data() + at, bytes);
      if (!memcmp(first, later, bytes)) continue;
      for (size_t i = 0; i < bytes; i += size_of(dtype)) {
        if (!differs(dtype, start + i, first + i, later + i)) continue;
        fprintf(stderr,
                "\nERROR: on the same inputs, the first call gave %.9g at index %zu of %s, and the %s gave %.9g: "
                "in each call of `launch`, set counters, outputs, scratch memory and local variables before you read "
                "them\n",
                value_of(dtype, first + i), (at + i) / size_of(dtype), output.name(), name, value_of(dtype, later + i));
        exit(kKernelFaultExitCode);
      }
    }
    free(gathered);
  }
};

// Call it after tensors.finish(). It ends the program if they differ.
template <class Work>
void check_later_calls(const Tensors& tensors, const Memory& memory, bool repeats_exactly, Work launch_and_wait) {
  const LaterCall calls[] = {{"second", kLarge, repeats_exactly}, {"third", kLargeNegative, repeats_exactly}};
  for (const LaterCall& later : calls) {
    tensors.soil(later.byte);
    launch_and_wait();
    for (int i = 0; i < tensors.call().output_count(); ++i) {
      const Tensor& output = tensors.call().output(i);
      later.compare_with_saved(output, tensors.storage(output), memory);
    }
  }
}

}  // namespace harness
