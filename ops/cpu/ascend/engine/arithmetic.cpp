// The instructions that compute each lane by itself: compute and compare.
#include "../include/calls/cores.h"
#include "../include/calls/reports.h"
#include "lanes.h"

namespace npubench_cpu::ascend {
namespace {

[[noreturn]] void lacks_type(Type type) { lacks(format("this vector instruction on %s", name_of(type)).text); }

bool is_bitwise(Instruction instruction) {
  return instruction == Instruction::bit_not || instruction == Instruction::bit_and ||
         instruction == Instruction::bit_or || instruction == Instruction::bit_xor;
}

bool flushes_subnormals(Instruction instruction) {
  return (instruction >= Instruction::exp && instruction <= Instruction::reciprocal) || instruction == Instruction::div;
}

void flush_subnormals(float* to, const float* from, float least_normal) {
  NPUBENCH_EACH_LANE(i) {
    const uint32_t kept = __builtin_fabsf(from[i]) < least_normal ? 0x80000000u : ~0u;
    to[i] = bits_as<float>(bits_as<uint32_t>(from[i]) & kept);
  }
}

// A NaN wins, and +0 is above -0. Equal numbers differ at most in the sign of zero.
inline float larger(float a, float b) {
  const uint32_t one = bits_as<uint32_t>(a > b ? a : b), other = bits_as<uint32_t>(b > a ? b : a);
  return bits_as<float>((one & other) | (__builtin_isunordered(a, b) ? 0x7fffffffu : 0));
}

inline float smaller(float a, float b) {
  const uint32_t one = bits_as<uint32_t>(a < b ? a : b), other = bits_as<uint32_t>(b < a ? b : a);
  return bits_as<float>(one | other | (__builtin_isunordered(a, b) ? 0x7fffffffu : 0));
}

// The hardware's exp, ln, sqrt and div are within 1 ULP. These are the C library's.
void compute_chunk(Instruction instruction, Type type, size_t count, float* to, const float* a, const float* b,
                   const float* c) {
#define NPUBENCH_VECTORISED(name, result) \
  case Instruction::name: NPUBENCH_EACH_LANE(i) to[i] = result; return
#define NPUBENCH_ONE_BY_ONE(name, result)              \
  case Instruction::name:                              \
    for (size_t i = 0; i < count; ++i) to[i] = result; \
    return
  switch (instruction) {
    NPUBENCH_VECTORISED(abs, __builtin_fabsf(a[i]));
    NPUBENCH_VECTORISED(neg, -a[i]);
    NPUBENCH_VECTORISED(relu, larger(a[i], 0));
    NPUBENCH_VECTORISED(sqrt, __builtin_sqrtf(a[i]));
    NPUBENCH_VECTORISED(rsqrt, 1 / __builtin_sqrt(a[i]));
    NPUBENCH_VECTORISED(reciprocal, 1 / a[i]);
    NPUBENCH_VECTORISED(add, a[i] + b[i]);
    NPUBENCH_VECTORISED(sub, a[i] - b[i]);
    NPUBENCH_VECTORISED(mul, a[i] * b[i]);
    NPUBENCH_VECTORISED(div, a[i] / b[i]);
    NPUBENCH_VECTORISED(max, larger(a[i], b[i]));
    NPUBENCH_VECTORISED(min, smaller(a[i], b[i]));
    NPUBENCH_VECTORISED(leaky_relu, bits_as<int32_t>(a[i]) < 0 ? a[i] * b[i] : a[i]);
    NPUBENCH_VECTORISED(abs_sub, __builtin_fabsf(a[i] - b[i]));
    NPUBENCH_ONE_BY_ONE(exp, __builtin_expf(a[i]));
    NPUBENCH_ONE_BY_ONE(ln, __builtin_logf(a[i]));
    NPUBENCH_ONE_BY_ONE(log2, __builtin_log2f(a[i]));
    NPUBENCH_ONE_BY_ONE(log10, __builtin_log10(a[i]));
    NPUBENCH_ONE_BY_ONE(multiply_add, type == Type::float32 ? __builtin_fmaf(a[i], b[i], c[i])
                                                            : to_odd_float(double(a[i]) * b[i] + c[i]));
    default: lacks_type(type);
  }
#undef NPUBENCH_VECTORISED
#undef NPUBENCH_ONE_BY_ONE
}

void compute_floats(Instruction instruction, Type type, size_t total, void* to, Lanes a, Lanes b, Lanes c,
                    bool flushes) {
  const float least_normal = type == Type::float16 ? 0x1p-14f : 0x1p-126f;
  for_each_chunk(total, [&](size_t first, size_t count) {
    float spare[3][kChunk], results[kChunk];
    const float* x = float_chunk(type, a, first, count, spare[0]);
    const float* y = b.data ? float_chunk(type, b, first, count, spare[1]) : nullptr;
    const float* z = c.data ? float_chunk(type, c, first, count, spare[2]) : nullptr;
    if (flushes) {
      flush_subnormals(spare[0], x, least_normal), x = spare[0];
      if (y) flush_subnormals(spare[1], y, least_normal), y = spare[1];
    }
    const bool is_direct = type == Type::float32 && count == kChunk;
    float* const chunk = is_direct ? static_cast<float*>(to) + first : results;
    compute_chunk(instruction, type, count, chunk, x, y, z);
    if (flushes) flush_subnormals(chunk, chunk, least_normal);
    if (!is_direct) store_floats(type, to, first, count, chunk);
  });
  saturate_results(type, total, to);
}

void compute_bits(Instruction instruction, Type type, size_t total, void* to, Lanes a, Lanes b) {
  const size_t bytes = bytes_of(type, total), lane_bytes = bytes_of(type);
  for_each_chunk(bytes, [&](size_t first, size_t count) {
    uint8_t x[kChunk], y[kChunk];
    const auto load = [&](Lanes lanes, uint8_t* chunk) {
      const uint8_t* from = static_cast<const uint8_t*>(lanes.data);
      if (lanes.is_scalar) NPUBENCH_EACH_LANE(i) chunk[i] = from[i & (lane_bytes - 1)];
      else __builtin_memcpy(chunk, from + first, count);
    };
    load(a, x);
    if (b.data) load(b, y);
    if (instruction == Instruction::bit_not) NPUBENCH_EACH_LANE(i) x[i] = ~x[i];
    else if (instruction == Instruction::bit_and) NPUBENCH_EACH_LANE(i) x[i] &= y[i];
    else if (instruction == Instruction::bit_or) NPUBENCH_EACH_LANE(i) x[i] |= y[i];
    else NPUBENCH_EACH_LANE(i) x[i] ^= y[i];
    __builtin_memcpy(static_cast<uint8_t*>(to) + first, x, count);
  });
}

using Wide = __int128;  // it holds any value of any integer type, and the product of two of 32 bits

Wide shift_left(Type type, Wide value, uint64_t amount) {
  return amount >= bits_of(type) ? 0 : Wide(uint64_t(value) << amount);
}

// The reference gives no quotient for a divisor of 0. Here it has all bits set.
Wide integer_result(Instruction instruction, Type type, Wide a, Wide b, Wide c) {
  using Unsigned = unsigned __int128;
  switch (instruction) {
    case Instruction::abs: return a < 0 ? -a : a;
    case Instruction::neg: return -a;
    case Instruction::relu: return a < 0 ? 0 : a;
    case Instruction::add: return a + b;
    case Instruction::sub: return a - b;
    case Instruction::mul: return Unsigned(a) * Unsigned(b);
    case Instruction::multiply_add: return Unsigned(a) * Unsigned(b) + Unsigned(c);
    case Instruction::div: return b ? a / b : -1;
    case Instruction::max: return a > b ? a : b;
    case Instruction::min: return a < b ? a : b;
    case Instruction::shift_left: return shift_left(type, a, b);
    case Instruction::shift_right: return a >> (uint64_t(b) > 64 ? 64 : int(b));
    case Instruction::abs_sub: {
      const Wide difference = int64_t(a - b);
      return difference < 0 ? -difference : difference;
    }
    default: lacks_type(type);
  }
}

Wide widen(Type type, int64_t lane) { return type == Type::uint64 ? Wide(uint64_t(lane)) : Wide(lane); }

void compute_integers(Instruction instruction, Type type, size_t total, void* to, Lanes a, Lanes b, Lanes c) {
  const bool may_saturate = instruction == Instruction::add || instruction == Instruction::sub ||
                            instruction == Instruction::mul || instruction == Instruction::multiply_add;
  const bool saturates = may_saturate && bits_of(type) < 64 && control->bit(53);
  const Wide least = least_of(type), most = most_of(type);
  for_each_chunk(total, [&](size_t first, size_t count) {
    int64_t x[kChunk], y[kChunk], z[kChunk];
    load_integers(type, a, first, count, x);
    if (b.data) load_integers(type, b, first, count, y);
    if (c.data) load_integers(type, c, first, count, z);
    for (size_t i = 0; i < count; ++i) {
      Wide result = integer_result(instruction, type, widen(type, x[i]), b.data ? widen(type, y[i]) : 0,
                                   c.data ? widen(type, z[i]) : 0);
      if (saturates) result = result < least ? least : result > most ? most : result;
      x[i] = result;
    }
    store_integers(type, to, first, count, x);
  });
}

template <class Part>
void compute_complex(Instruction instruction, size_t count, void* to, Lanes a, Lanes b) {
  using Complex = AscendC::Complex<Part>;
  if (!b.data) lacks_type(type_of<Complex>);
  for (size_t i = 0; i < count; ++i) {
    const Complex x = static_cast<const Complex*>(a.data)[a.is_scalar ? 0 : i];
    const Complex y = static_cast<const Complex*>(b.data)[b.is_scalar ? 0 : i];
    const double p = x.real, q = x.imag, r = y.real, s = y.imag;
    Complex& result = static_cast<Complex*>(to)[i];
    if (instruction == Instruction::add) result = {Part(p + r), Part(q + s)};
    else if (instruction == Instruction::sub) result = {Part(p - r), Part(q - s)};
    else if (instruction == Instruction::mul) result = {Part(p * r - q * s), Part(p * s + q * r)};
    else if (instruction == Instruction::div)
      result = {Part((p * r + q * s) / (r * r + s * s)), Part((q * r - p * s) / (r * r + s * s))};
    else lacks_type(type_of<Complex>);
  }
}

// Which of less, equal, greater and unordered make each comparison true, from the lowest bit.
constexpr unsigned kOutcomes[] = {0b0001, 0b0100, 0b0010, 0b0011, 0b0110, 0b1101};

template <class T>
bool holds(unsigned outcomes, T a, T b) {
  const bool is_less = a<b, is_equal = a == b, is_greater = a> b;
  const unsigned outcome = is_less | is_equal << 1 | is_greater << 2 | !(is_less | is_equal | is_greater) << 3;
  return outcome & outcomes;
}

}  // namespace

void compute(Instruction instruction, Type type, size_t count, void* to, Lanes a, Lanes b, Lanes c,
             bool keeps_subnormals) {
  if (is_bitwise(instruction)) {
    compute_bits(instruction, type, count, to, a, b);
  } else if (instruction == Instruction::exp_sub) {
    compute(Instruction::sub, type, count, to, a, b);
    compute(Instruction::exp, type, count, to, {to}, {}, {}, keeps_subnormals);
  } else if (is_common_float(type)) {
    compute_floats(instruction, type, count, to, a, b, c, flushes_subnormals(instruction) && !keeps_subnormals);
  } else if (is_integer(type)) {
    compute_integers(instruction, type, count, to, a, b, c);
  } else if (type == Type::complex32) {
    compute_complex<half>(instruction, count, to, a, b);
  } else if (type == Type::complex64) {
    compute_complex<float>(instruction, count, to, a, b);
  } else {
    lacks_type(type);
  }
}

void compare(Comparison comparison, Type type, size_t total, bool* to, Lanes a, Lanes b) {
  const unsigned outcomes = kOutcomes[int(comparison)];
  for_each_chunk(total, [&](size_t first, size_t count) {
    bool results[kChunk];
    if (is_common_float(type)) {
      float spare[2][kChunk];
      const float *x = float_chunk(type, a, first, count, spare[0]), *y = float_chunk(type, b, first, count, spare[1]);
      NPUBENCH_EACH_LANE(i) results[i] = holds(outcomes, x[i], y[i]);
    } else if (is_integer(type) || type == Type::float64) {
      int64_t x[kChunk], y[kChunk];
      load_integers(type == Type::float64 ? Type::int64 : type, a, first, count, x);
      load_integers(type == Type::float64 ? Type::int64 : type, b, first, count, y);
      for (size_t i = 0; i < count; ++i)
        results[i] = type == Type::float64 ? holds(outcomes, bits_as<double>(x[i]), bits_as<double>(y[i]))
                                           : holds(outcomes, widen(type, x[i]), widen(type, y[i]));
    } else {
      lacks_type(type);
    }
    __builtin_memcpy(to + first, results, count);
  });
}

}  // namespace npubench_cpu::ascend
