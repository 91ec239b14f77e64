// A counter that is never reset makes the later calls of `launch` wrong, and often fast. Those are the ones that get
// timed, so on any device a second call must give the outputs of the first.
#pragma once

#include <math.h>

#include "tensors.h"

namespace harness {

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
  const int exponent = as.bits >> 10 & 31, fraction = as.bits & 1023;
  switch (dtype) {
    case DType::float16:
      return (as.bits >> 15 ? -1 : 1) * (exponent == 31
                                             ? (fraction ? NAN : INFINITY)
                                             : ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25));
    case DType::bfloat16: return as.bits <<= 16, as.f32;
    case DType::float32: return as.f32;
    case DType::float64: return as.f64;
    case DType::int8: return as.i8;
    case DType::int16: return as.i16;
    case DType::int32: return as.i32;
    default: return (double)as.i64;
  }
}

// On a real device, atomics add floats in another order each time. Only a new NaN counts, as an unwritten output has.
inline bool is_another_result(DType dtype, const char* first, const char* second, bool repeats_exactly) {
  if (repeats_exactly || dtype > DType::float64) return memcmp(first, second, size_of(dtype));
  return isnan(value_of(dtype, second)) && !isnan(value_of(dtype, first));
}

inline void compare_with_saved(const Tensor& output, const char* path, const Memory& memory, bool repeats_exactly) {
  const Storage saved = {nullptr, "ND", path, "", {}};
  Source source(saved);
  char *first = expected_piece(), *second = found_piece();
  const DType dtype = output.dtype();
  for (size_t at = 0; *path && at < output.bytes(); at += kPieceBytes) {
    const size_t bytes = piece_at(at, output.bytes());
    source.read(first, bytes);
    memory.download(second, (char*)output.data() + at, bytes);
    if (!memcmp(first, second, bytes)) continue;
    for (size_t i = 0; i < bytes; i += size_of(dtype)) {
      if (!is_another_result(dtype, first + i, second + i, repeats_exactly)) continue;
      fprintf(stderr,
              "\nERROR: on the same inputs, the first call gave %.9g at index %zu of %s, and the second gave %.9g: "
              "reset counters and sums in each call of `launch`\n",
              value_of(dtype, first + i), (at + i) / size_of(dtype), output.name(), value_of(dtype, second + i));
      exit(kKernelFaultExitCode);
    }
  }
}

// For dense outputs, after tensors.finish(). It ends the program if they differ.
template <class Work>
void check_second_call(const Tensors& tensors, const Memory& memory, bool repeats_exactly, Work launch_and_wait) {
  tensors.reset_outputs();
  launch_and_wait();
  for (int i = 0; i < tensors.call().output_count(); ++i) {
    const Tensor& output = tensors.call().output(i);
    compare_with_saved(output, tensors.storage(output).result, memory, repeats_exactly);
  }
}

}  // namespace harness
