// High-level math: calls that are many instructions on the hardware. Each is one operation here.
#pragma once

#include "queues.h"

namespace npubench_cpu::ascend {

// In the order of the table in engine/math.cpp.
// clang-format off
enum class Math : uint8_t {
  sin, cos, near_sin, near_cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, exp, log, log2,
  log10, lgamma, digamma, sigmoid, swish, gelu, faster_gelu, faster_gelu_v2, geglu, swiglu, power, hypot, fmod,
  reglu, fma, floor, ceil, round, rint, trunc, frac, sign, is_finite, is_inf, is_nan, clamp, clamp_min, clamp_max,
  where, logical_not, logical_and, logical_or, logical_xor, bit_not, bit_and, bit_or, bit_xor, short_xor
};
// clang-format on

struct MathOperand {
  const void* data = nullptr;
  Type type = Type::other;  // `other` if the call has no such operand
  bool is_scalar = false;
};

struct MathCall {
  const char* name;
  Math function;
  MathOperand to, from[3];
  uint32_t count;
  Stretch scratch;
  bool may_spoil_source;
};

void apply(const MathCall& call);

// What follows is in engine/math_on_rows.cpp.

// Rows of `columns` values, which start `pitch` values apart.
struct Rows {
  const void* data;
  Type type;
  uint32_t rows, columns, pitch;
};

enum class Reduction : uint8_t { sum, mean, product, max, min, any, all };

void reduce_rows(const char* call, Reduction reduction, TypeSet types, bool is_along_rows, void* to, Rows from,
                 Stretch scratch, bool may_spoil_source);
void sum_cumulatively(bool is_along_rows, void* to, void* last_row, Rows from, Stretch scratch);
void normalize_by_rms(void* to, Rows from, const void* gamma, float epsilon, float inverse_columns, Stretch scratch);
void broadcast(void* to, const void* from, size_t element_bytes, int rank, const uint32_t* to_shape,
               const uint32_t* from_shape, Stretch scratch);
void fill_progression(const char* call, Type type, void* to, const void* first, const void* step, int32_t count);
// The numbers of `to` follow each other, but its pitch is that of the counter.
void fill_by_philox(Rows to, int rounds, const uint32_t* key, const uint32_t* counter);

}  // namespace npubench_cpu::ascend
