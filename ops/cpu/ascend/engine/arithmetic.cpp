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

#ifdef __x86_64__
__attribute__((target("fma"))) void multiply_add_at_once(float* to, const float* a, const float* b, const float* c) {
  NPUBENCH_EACH_LANE(i) to[i] = __builtin_fmaf(a[i], b[i], c[i]);
}
#endif

void multiply_add(Type type, size_t count, float* to, const float* a, const float* b, const float* c) {
#ifdef __x86_64__
  if (type == Type::float32 && __builtin_cpu_supports("fma")) return multiply_add_at_once(to, a, b, c);
#endif
  for (size_t i = 0; i < count; ++i)
    to[i] = type == Type::float32 ? __builtin_fmaf(a[i], b[i], c[i]) : to_odd_float(double(a[i]) * b[i] + c[i]);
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
    case Instruction::multiply_add: return multiply_add(type, count, to, a, b, c);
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

template <class Wide>
Wide widen(Type type, int64_t lane) {
  return type == Type::uint64 ? Wide(uint64_t(lane)) : Wide(lane);
}

// Values fit a Wide, and sums and products wrap in an Unsigned of its width.
template <class Wide, class Unsigned>
void compute_integer_chunk(Instruction instruction, Type type, size_t count, int64_t* x, const int64_t* y,
                           const int64_t* z, bool saturates) {
  const Wide least = least_of(type), most = most_of(type);
  const auto limit = [=](Wide value) {
    return !saturates ? value : value < least ? least : value > most ? most : value;
  };
  const auto magnitude = [](Wide value) { return value < 0 ? -value : value; };
  const uint64_t bits = bits_of(type);
#define NPUBENCH_EACH(name, result)                                                         \
  case Instruction::name:                                                                   \
    for (size_t i = 0; i < count; ++i) {                                                    \
      [[maybe_unused]] const Wide a = widen<Wide>(type, x[i]), b = widen<Wide>(type, y[i]); \
      x[i] = result;                                                                        \
    }                                                                                       \
    return
  switch (instruction) {
    NPUBENCH_EACH(abs, magnitude(a));
    NPUBENCH_EACH(neg, -a);
    NPUBENCH_EACH(relu, a < 0 ? 0 : a);
    NPUBENCH_EACH(add, limit(a + b));
    NPUBENCH_EACH(sub, limit(a - b));
    NPUBENCH_EACH(mul, limit(Unsigned(a) * b));
    NPUBENCH_EACH(multiply_add, limit(Unsigned(a) * b + z[i]));
    NPUBENCH_EACH(div, b ? a / b : -1);  // the reference gives no quotient for a divisor of 0
    NPUBENCH_EACH(max, a > b ? a : b);
    NPUBENCH_EACH(min, a < b ? a : b);
    NPUBENCH_EACH(shift_left, uint64_t(b) < bits ? uint64_t(a) << b : 0);
    NPUBENCH_EACH(shift_right, a >> (uint64_t(b) < bits ? uint64_t(b) : bits));
    NPUBENCH_EACH(abs_sub, magnitude(int64_t(a - b)));
    default: lacks_type(type);
  }
#undef NPUBENCH_EACH
}

// By the reference, a signed value keeps its sign in a shift to the left. No sample shows whether that is so.
void note_changed_sign(Type type, size_t count, const int64_t* values, const int64_t* amounts) {
  static bool is_noted = false;
  for (size_t i = 0; i < count && !is_noted; ++i) {
    const uint64_t next_sign = bits_of(type) - 1 - amounts[i];
    is_noted = next_sign < bits_of(type) && (values[i] >> next_sign & 1) != (values[i] < 0);
    if (is_noted)
      note(
          "a shift of %s to the left%s changes a sign here, as in C++. The reference says that the sign bit stays. "
          "Shift an unsigned type to make this result certain",
          name_of(type), place(site_here()).text);
  }
}

void compute_integers(Instruction instruction, Type type, size_t total, void* to, Lanes a, Lanes b, Lanes c) {
  const bool saturates = bits_of(type) < 64 && control->bit(53);
  const auto compute_chunk = saturates || bits_of(type) == 64 ? compute_integer_chunk<__int128, unsigned __int128>
                                                              : compute_integer_chunk<int64_t, uint64_t>;
  for_each_chunk(total, [&](size_t first, size_t count) {
    int64_t x[kChunk], y[kChunk], z[kChunk];
    load_integers(type, a, first, count, x);
    if (b.data) load_integers(type, b, first, count, y);
    if (c.data) load_integers(type, c, first, count, z);
    if (instruction == Instruction::shift_left && is_signed(type)) note_changed_sign(type, count, x, y);
    compute_chunk(instruction, type, count, x, b.data ? y : x, z, saturates);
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
                                           : holds(outcomes, widen<__int128>(type, x[i]), widen<__int128>(type, y[i]));
    } else {
      lacks_type(type);
    }
    __builtin_memcpy(to + first, results, count);
  });
}

}  // namespace npubench_cpu::ascend
