// Copies out of L0C, which may scale, cast and rearrange the product on its way.
#include <string.h>

#include <vector>

#include "copies.h"
#include "fractals.h"

namespace npubench_cpu::ascend {
namespace {

using AscendC::CO2Layout;
constexpr int64_t kStrip = 16;  // columns

struct Quantisation {
  Type from;
  TypeSet to;
  bool is_on_910b;
};

Quantisation quantisation_of(QuantMode_t mode, Type from) {
  constexpr Type kFloat = Type::float32, kInteger = Type::int32;
  // One row for each pair of modes.
  constexpr Quantisation kScaled[] = {{kInteger, set_of(Type::float16), true},
                                      {kFloat, kInt8s, true},
                                      {kInteger, kInt8s, true},
                                      {kFloat, set_of(Type::fp8_e4m3), false},
                                      {kFloat, set_of(Type::hifloat8), false},
                                      {kFloat, set_of(Type::hifloat8), false},
                                      {kInteger, kBFloat, false},
                                      {kFloat, set_of(Type::float16), false},
                                      {kFloat, kBFloat, false},
                                      {kFloat, set_of(kFloat), false}};
  if (mode == NoQuant) return {from == kInteger ? kInteger : kFloat, set_of(from), true};
  if (mode < DEQF16) return {kFloat, mode == F322F16 ? set_of(Type::float16) : kBFloat, true};
  return kScaled[(mode - DEQF16) / 2];
}

bool has_scale_for_each_column(QuantMode_t mode) { return mode >= DEQF16 && (mode - DEQF16) % 2; }

float clamp(float value, float low, float high) { return value > high ? high : value > low ? value : low; }

// One row of a strip. A scale's 64 bits hold a float of 19 bits, an offset of 9, and whether 8 bits are signed.
void finish_row(const ResultCopy& copy, char* to, const char* from, int64_t first_column, int64_t count) {
  alignas(float) char kept[kResultRowBytes];
  if (copy.has_relu) compute(Instruction::relu, copy.from.type, count, kept, {from}), from = kept;
  if (copy.quantisation == NoQuant) {
    memcpy(to, from, count * sizeof(float));
    return;
  }
  if (copy.quantisation < DEQF16) return convert(copy.to.type, Type::float32, count, to, from, Rounding::nearest_even);
  float values[kStrip];
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t scale = copy.scales ? ((const uint64_t*)copy.scales)[first_column + i] : copy.scale;
    if (is_910b() && copy.from.type == Type::int32 && scale >> 36 & 1) lacks("a scale that shifts its input first");
    const float value = copy.from.type == Type::int32 ? ((const int32_t*)from)[i] : ((const float*)from)[i];
    values[i] = value * bits_as<float>(uint32_t(scale) & 0xffffe000);
    if (!has(kInt8s, copy.to.type)) continue;
    const float shifted = clamp(__builtin_rintf(values[i]), -256, 255) + (int64_t(scale << 18) >> 55);
    to[i] = int(scale >> 46 & 1 ? clamp(shifted, -128, 127) : clamp(shifted, 0, 255));
  }
  if (has(kInt8s, copy.to.type)) return;
  const Rounding rounding = copy.to.type != Type::hifloat8             ? Rounding::nearest_even
                            : copy.quantisation < QF322HIF8_PRE_HYBRID ? Rounding::nearest_away
                                                                       : Rounding::hybrid;
  if (copy.to.type == Type::float32) memcpy(to, values, count * sizeof(float));
  else convert(copy.to.type, Type::float32, count, to, values, rounding);
}

// The rows and columns that go to one memory.
struct Part {
  const ResultCopy& copy;
  char* to;
  int64_t first_row, rows, first_column, columns;
  int64_t bytes = bytes_of(copy.to.type);

  // In NZ, a row of a strip keeps 32 bytes if it can: floats may be split, and bytes are merged.
  int64_t strip_width() const { return copy.splits_channels ? 8 : bytes == 1 ? 32 : kStrip; }

  char* target(int64_t matrix, int64_t row, int64_t column) const {
    int64_t index = matrix * copy.to_matrix;
    if (copy.layout == CO2Layout::ROW_MAJOR) index += row * copy.to_stride + column;
    else if (copy.layout == CO2Layout::COLUMN_MAJOR) index += column * copy.to_stride + row;
    else {
      const int64_t strip = column / strip_width();
      index +=
          strip * copy.to_stride + row * least(strip_width(), columns - strip * strip_width()) + column % strip_width();
    }
    return to + index * bytes;
  }

  const char* source(int64_t matrix, int64_t row, int64_t column) const {
    column += first_column;
    const int64_t rows_before =
        matrix * copy.from_matrix + column / kStrip * copy.from_stride.given + (first_row + row) * copy.from_row;
    return copy.from.data + rows_before * kResultRowBytes + column % kStrip * sizeof(float);
  }

  void describe(Operation& operation) const {
    const Use store = is_local(to) ? Use::write : global_store();
    for (int64_t matrix = 0; matrix < copy.matrices; ++matrix) {
      for (int64_t column = 0; column < columns; column += kStrip)
        operation.reads(source(matrix, 0, column), least(kStrip, columns - column) * sizeof(float), rows,
                        copy.from_row * kResultRowBytes);
      char* const start = target(matrix, 0, 0);
      if (copy.layout == CO2Layout::ROW_MAJOR)
        operation.touches(store, start, columns * bytes, rows, copy.to_stride * bytes);
      else if (copy.layout == CO2Layout::COLUMN_MAJOR)
        operation.touches(store, start, rows * bytes, columns, copy.to_stride * bytes);
      else
        for (int64_t column = 0; column < columns; column += strip_width())
          operation.touches(store, target(matrix, 0, column), rows * least(strip_width(), columns - column) * bytes);
    }
  }

  void move() const {
    // How many finished values lie side by side.
    const int64_t run = copy.layout == CO2Layout::COLUMN_MAJOR ? 1 : least(strip_width(), kStrip);
    for (int64_t matrix = 0; matrix < copy.matrices; ++matrix)
      for (int64_t row = 0; row < rows; ++row)
        for (int64_t column = 0; column < columns; column += kStrip) {
          const int64_t count = least(kStrip, columns - column);
          alignas(float) char finished[kResultRowBytes];
          finish_row(copy, finished, source(matrix, row, column), first_column + column, count);
          for (int64_t i = 0; i < count; i += run) {
            char* const at = target(matrix, row, column + i);
            if (is_local(to)) memcpy(at, finished + i * bytes, least(run, count - i) * bytes);
            else store_global(at, finished + i * bytes, least(run, count - i) * bytes);
          }
        }
  }
};

void check_modes(const ResultCopy& copy) {
  require_range(copy.call, "quantPre", copy.quantisation, NoQuant, VQF322F32_PRE);
  const Quantisation mode = quantisation_of(copy.quantisation, copy.from.type);
  if (mode.from != copy.from.type || !has(mode.to, copy.to.type) || (is_910b() && !mode.is_on_910b))
    error(
        "%s%s goes from %s to %s, which its quantPre does not do on the %s. Set the mode for these types, such as "
        "F322F16",
        copy.call, place(site_here()).text, name_of(copy.from.type), name_of(copy.to.type), chip().name);
  if (has_scale_for_each_column(copy.quantisation) && !copy.scales)
    fault("%s%s has a quantPre with a scale for each column, but no tensor of scales. Give it one", copy.call,
          place(site_here()).text);
  if (copy.splits_channels && (copy.to.type != Type::float32 || copy.layout != CO2Layout::NZ))
    error("%s%s can split channels only for float in NZ", copy.call, place(site_here()).text);
  if (copy.layout == CO2Layout::NZ)
    require_multiple(copy.call, "nSize, for NZ,", copy.columns.given, copy.splits_channels ? 8 : kStrip);
  require_range(copy.call, "dstStride", copy.to_stride, 1, int64_t(UINT32_MAX) * kBlockBytes);
  require_range(copy.call, "dualDstCtl", copy.split, 0, 2);
  require_range(copy.call, "subBlockId", copy.sub_block, 0, 1);
  if (copy.split == 1) require_multiple(copy.call, "mSize, which two cores share,", copy.rows.given, 2);
  if (copy.split == 2) require_multiple(copy.call, "nSize, which two cores share,", copy.columns.given, 2 * kStrip);
}

}  // namespace

void copy_results(ResultCopy copy, Form form) {
  if (!running_core(copy.call).is_cube) return;
  const int64_t columns = copy.columns.checked(copy.call, "nSize", 4095), rows = copy.rows.checked(copy.call, "mSize");
  copy.from_stride.checked(copy.call, "srcStride");
  if (!columns || !rows || !copy.matrices) return;
  if (!has_scale_for_each_column(copy.quantisation)) copy.scales = nullptr;
  const Space space = copy.to.data ? space_of(copy.to.data) : Space::global;
  if (space != Space::ub) copy.split = copy.sub_block = 0;
  check_modes(copy);
  if (is_910b() && (space == Space::ub || copy.layout == CO2Layout::COLUMN_MAJOR))
    error("%s%s goes to UB or to the DN layout, which a 910B cannot do", copy.call, place(site_here()).text);

  const int64_t part_rows = copy.split == 1 ? rows / 2 : rows, part_columns = copy.split == 2 ? columns / 2 : columns;
  Part parts[] = {{copy, copy.to.data, 0, part_rows, 0, part_columns},
                  {copy, nullptr, rows - part_rows, part_rows, columns - part_columns, part_columns}};
  if (space == Space::ub) {
    const int64_t reach =
        parts[0].target(copy.matrices - 1, part_rows - 1, part_columns - 1) + parts[0].bytes - copy.to.data;
    require_inside_buffer(copy.call, copy.to.data, reach);
    // The second may have to start first, and the first may end meanwhile.
    if (copy.split) parts[1].to = in_partner(copy.call, copy.to.data, 1);
    parts[0].to = in_partner(copy.call, copy.to.data, copy.split ? 0 : copy.sub_block);
  }
  Operation operation(copy.call, Pipe::FIX, form);
  operation.needs("src", copy.from.data, Space::l0c, kResultRowBytes);
  if (space == Space::global) operation.needs("dst", copy.to.data, space, 1);
  else operation.needs("dst", copy.to.data, space == Space::ub ? space : Space::l1);
  if (copy.scales) operation.reads(copy.scales, columns * sizeof(uint64_t));
  for (const Part& part : parts)
    if (part.to) part.describe(operation);
  follow_unit_flags(operation, copy.unit_flag);
  operation.issue();
  // The hardware takes the scales to the Fixpipe buffer first, so the result may overwrite them in L1.
  std::vector<uint64_t> scales;
  if (copy.scales) {
    scales.assign((const uint64_t*)copy.scales, (const uint64_t*)copy.scales + columns);
    copy.scales = (const char*)scales.data();
  }
  for (const Part& part : parts)
    if (part.to) part.move();
}

}  // namespace npubench_cpu::ascend
