// The cube's product of two matrices. It works on whole fractals down and across, but on exactly k values in depth.
#include <string.h>

#include <vector>

#include "fractals.h"
#include "observers.h"

namespace npubench_cpu::ascend {

PerCore<CubeState> cube_state;

namespace {

constexpr int64_t kMostSize = 4095, kRowsAtOnce = 4;

// A factor, as lines of k values: the rows of the left one, or the columns of the right one. Pitches are bytes.
struct Factor {
  Matrix matrix;
  int64_t lines;
  int64_t strip_pitch;    // to the line's next 32 bytes
  int64_t fractal_pitch;  // to the next 16 lines

  // visit(first line, lines, first value, values, their memory), for lines that lie 32 bytes apart.
  template <class Visit>
  void for_each_stretch(int64_t depth, Visit visit) const {
    const int64_t width = 8 * kBlockBytes / bits_of(matrix.type);
    const int64_t step = fractal_pitch == kFractalBytes ? lines : kFractalRows;
    for (int64_t first = 0; first < depth; first += width)
      for (int64_t line = 0; line < lines; line += step)
        visit(line, least(step, lines - line), first, least(width, depth - first),
              matrix.data + first / width * strip_pitch + line / kFractalRows * fractal_pitch);
  }

  void read_in(Operation& operation, int64_t depth) const {
    for_each_stretch(depth, [&](int64_t, int64_t count, int64_t, int64_t values, const char* memory) {
      operation.reads(memory, bytes_of(matrix.type, values), count, kBlockBytes);
    });
  }
};

// HF32 is a float32 with fewer bits of fraction.
float to_hf32(float value, bool rounds_ties_to_zero) {
  const int dropped = is_910b() ? 12 : 13;
  const uint32_t bits = bits_as<uint32_t>(value), tie_goes_up = !rounds_ties_to_zero && bits >> dropped & 1;
  return value != value ? value
                        : bits_as<float>((bits + (1u << (dropped - 1)) - 1 + tie_goes_up) >> dropped << dropped);
}

// Each group of 16 lines becomes `depth` rows of 16 sums' worth of values.
template <class Sum>
void unpack(const Factor& factor, int64_t depth, std::vector<Sum>& panels) {
  const Type type = factor.matrix.type;
  const int64_t width = 8 * kBlockBytes / bits_of(type);
  const bool is_hf32 = type == Type::float32 && cube_state->uses_hf32, to_zero = cube_state->rounds_ties_to_zero;
  panels.resize(round_up(factor.lines, kFractalRows) * depth);
  factor.for_each_stretch(depth, [&](int64_t line, int64_t count, int64_t first, int64_t values, const char* memory) {
    for (int64_t done = 0; done < count; done += kFractalRows) {
      const int64_t rows = least(kFractalRows, count - done);
      Sum wide[2 * kFractalBytes];
      if (type == type_of<Sum>) memcpy(wide, memory + done * kBlockBytes, rows * kBlockBytes);
      else convert(type_of<Sum>, type, rows * width, wide, memory + done * kBlockBytes, Rounding::nearest_even);
      for (int64_t i = 0; is_hf32 && i < rows * width; ++i) wide[i] = to_hf32(wide[i], to_zero);
      Sum* const panel = panels.data() + (line + done) * depth + first * kFractalRows;
      for (int64_t value = 0; value < values; ++value)
        for (int64_t row = 0; row < rows; ++row) panel[value * kFractalRows + row] = wide[row * width + value];
    }
  });
}

// Adds to one fractal of the product, in the order of k.
template <class Sum>
__attribute__((always_inline)) inline void add_products(Sum* sums, const Sum* left, const Sum* right, int64_t depth) {
  typedef Sum Half __attribute__((vector_size(32), aligned(4)));  // of a row
  for (int64_t first = 0; first < kFractalRows; first += kRowsAtOnce) {
    Half* const rows = (Half*)(sums + first * kFractalRows);
    Half totals[2 * kRowsAtOnce];
#pragma GCC unroll 8
    for (int i = 0; i < 2 * kRowsAtOnce; ++i) totals[i] = rows[i];
    for (int64_t value = 0; value < depth; ++value) {
      const Half* const across = (const Half*)(right + value * kFractalRows);
#pragma GCC unroll 8
      for (int i = 0; i < 2 * kRowsAtOnce; ++i) totals[i] += across[i % 2] * left[value * kFractalRows + first + i / 2];
    }
#pragma GCC unroll 8
    for (int i = 0; i < 2 * kRowsAtOnce; ++i) rows[i] = totals[i];
  }
}

#ifdef __x86_64__
template <class Sum>
__attribute__((target("avx2"))) void add_products_with_avx2(Sum* sums, const Sum* left, const Sum* right,
                                                            int64_t depth) {
  add_products(sums, left, right, depth);
}
#endif

template <class Sum>
void add_fractal(Sum* sums, const Sum* left, const Sum* right, int64_t depth) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return add_products_with_avx2(sums, left, right, depth);
#endif
  add_products(sums, left, right, depth);
}

template <class Sum>
void multiply(char* product, const Factor& left, const Factor& right, int64_t depth, const char* bias, bool adds) {
  static std::vector<Sum> rows, columns;
  unpack(left, depth, rows);
  unpack(right, depth, columns);
  const int64_t height = least(left.lines, kFractalRows);
  for (int64_t column = 0; column < right.lines; column += kFractalRows) {
    for (int64_t row = 0; row < left.lines; row += kFractalRows, product += kResultFractalBytes) {
      Sum sums[kFractalRows * kFractalRows] = {};
      if (adds) memcpy(sums, product, height * kResultRowBytes);
      for (int64_t i = 0; bias && i < height; ++i)
        memcpy(sums + i * kFractalRows, bias + column * sizeof(Sum), kResultRowBytes);
      add_fractal(sums, &rows[row * depth], &columns[column * depth], depth);
      memcpy(product, sums, height * kResultRowBytes);
    }
  }
}

void require_types(Matrix product, Matrix left, Matrix right, Matrix bias) {
  const TypeSet fp8 = set_of(Type::fp8_e4m3, Type::fp8_e5m2), usual = kHalfAndFloat | kBFloat | set_of(Type::int8);
  require_type("Mmad", left.type, usual | fp8 | set_of(Type::hifloat8), usual | set_of(Type::int4));
  require_type("Mmad, for its right matrix,", right.type, has(fp8, left.type) ? fp8 : set_of(left.type));
  const bool is_integer = left.type == Type::int8 || left.type == Type::int4;
  require_type("Mmad, for its result,", product.type, set_of(is_integer ? Type::int32 : Type::float32));
  if (bias.data) require_type("Mmad, for its bias,", bias.type, set_of(product.type));
}

}  // namespace

void follow_unit_flags(const Operation& operation, int64_t unit_flag) {
  if (unit_flag == 0) return;
  require_range(operation.name, "a unitFlag other than 0", unit_flag, 2, 3);
  const bool fills = operation.pipe == Pipe::M;
  const CubeState before = *cube_state;
  for (const Access& access : operation) {
    if (space_of(access.start) != Space::l0c || (access.use == Use::read) == fills) continue;
    const size_t start = offset_of(access.start), end = divide_up(start + access.bytes, kResultFractalBytes);
    for (size_t fractal = start / kResultFractalBytes; fractal < end && fractal < sizeof before.is_full; ++fractal) {
      if (before.is_full[fractal] == fills)
        fault("it would hang in %s%s, whose unitFlag waits for the fractal at byte %zu of L0C: %s", operation.name,
              place(operation.site).text, fractal * kResultFractalBytes,
              fills ? "no Fixpipe has emptied it. Copy all of the last result with unitFlag 3"
                    : "no Mmad has filled it. Give the last Mmad unitFlag 3");
      if (unit_flag == 3) cube_state->is_full[fractal] = fills;
    }
  }
  order(fills ? Pipe::FIX : Pipe::M, operation.pipe);
}

void multiply_matrices(Matrix product, Matrix left, Matrix right, Matrix bias, const AscendC::MmadParams& sizes,
                       Caller caller) {
  const char* call = caller.name;
  if (!grid.cubes)
    error("%s%s needs a cube core. Mark the kernel __cube__ or __mix__(1, 2)", call, place(site_here()).text);
  if (!running_core(call).is_cube) return;
  require_types(product, left, right, bias);
  const int64_t m = sizes.m.bounded().checked(call, "m", kMostSize),
                n = sizes.n.bounded().checked(call, "n", kMostSize);
  const int64_t depth = sizes.k.bounded().checked(call, "k", kMostSize);
  if (!m || !n || !depth) return;

  const int64_t height = round_up(m, kFractalRows), width = round_up(n, kFractalRows);
  Factor rows{left, height, height * kBlockBytes, kFractalBytes};
  const Factor columns{right, width, width * kBlockBytes, kFractalBytes};
  if (m == 1 && !sizes.disableGemv) {
    rows = {left, 1, kBlockBytes, kFractalBytes};
  } else if (is_910b()) {
    const int64_t padded = sizes.kDirectionAlign ? round_up(depth, kFractalRows) : depth;
    rows = {left, height, kFractalBytes, divide_up(bytes_of(left.type, padded), kBlockBytes) * kFractalBytes};
  }
  // The bias is in its table, or it is the product's own earlier value.
  const bool has_table = bias.data ? space_of(bias.data) != Space::l0c : !sizes.cmatrixInitVal && sizes.cmatrixSource;
  const char* const table = !has_table ? nullptr : bias.data ? bias.data : local_pointer(Space::bias, 0);
  const bool adds = !table && (!sizes.cmatrixInitVal || sizes.isBias);

  Operation operation(call, Pipe::M, caller.form);
  operation.needs("dst", product.data, Space::l0c, kResultFractalBytes);
  operation.needs("fm", left.data, Space::l0a, kFractalBytes).needs("filter", right.data, Space::l0b, kFractalBytes);
  rows.read_in(operation, depth);
  columns.read_in(operation, depth);
  if (table) operation.needs("bias", table, Space::bias, 64).reads(table, width * sizeof(float));
  for (Use use : {Use::read, Use::write})
    if (use == Use::write || adds)
      operation.touches(use, product.data, rows.lines * kResultRowBytes, width / kFractalRows,
                        height * kResultRowBytes);
  follow_unit_flags(operation, sizes.unitFlag.given);
  operation.issue();
  (product.type == Type::int32 ? multiply<int32_t> : multiply<float>)(product.data, rows, columns, depth, table, adds);
}

}  // namespace npubench_cpu::ascend
