// LoadData in 3D. A feature map lies in L1 as planes of pixels, and a pixel has 32 bytes of channels in each plane.
#include "../include/calls/feature_maps.h"

#include <string.h>

#include "fractals.h"

namespace npubench_cpu::ascend {
namespace {

struct MapState {
  bool is_set = false;
  int64_t height = 0, width = 0, left = 0, right = 0, top = 0, bottom = 0;
  char padding[sizeof(uint32_t)] = {};
  int64_t repeats = 1, repeat_stride = 0, to_stride = 0;
  bool repeats_across = false;
};
PerCore<MapState> map_state;

// The filter's way along the map's height or its width.
struct Axis {
  int64_t pixels, before, after, stride, taps, dilation;

  int64_t places() const {
    const int64_t room = before + pixels + after - (taps - 1) * dilation - 1;
    return room < 0 ? 0 : room / stride + 1;
  }

  // Negative in the padding.
  int64_t pixel(int64_t place, int64_t tap) const {
    const int64_t index = place * stride + tap * dilation - before;
    return index < pixels ? index : -1;
  }
};

// The rows or the columns to load. Those of all repeats make up one matrix.
struct Selection {
  int64_t start, extension, repeats, stride;

  int64_t count() const { return extension * repeats; }
  int64_t operator[](int64_t i) const { return start + i / extension * stride + i % extension; }

  // How many of them come before the first that a matrix of this size does not have.
  int64_t count_within(int64_t size) const {
    int64_t i = 0;
    while (i < count() && (*this)[i] < size) ++i;
    return i;
  }
};

// The matrix in L0A or L0B, as the lines that Mmad multiplies. Pitches count fractals.
struct Target {
  char* data;
  int64_t bytes, strip_pitch, fractal_pitch;

  char* at(int64_t line, int64_t value) const {
    const int64_t fractal = value * bytes / kBlockBytes * strip_pitch + line / kFractalRows * fractal_pitch;
    return data + fractal * kFractalBytes + line % kFractalRows * kBlockBytes + value * bytes % kBlockBytes;
  }

  // What lies outside the known lines and values is undefined.
  void describe(Operation& operation, int64_t lines, int64_t values, int64_t known_lines, int64_t known_values) const {
    const auto within = [](int64_t count, int64_t most) { return count < 0 ? 0 : least(count, most); };
    for (int64_t value = 0; value < values; value += kBlockBytes / bytes)
      for (int64_t line = 0; line < lines; line += kFractalRows) {
        char* const start = at(line, value);
        const int64_t rows = least(lines - line, kFractalRows), known_rows = within(known_lines - line, rows);
        const int64_t known_bytes = within((known_values - value) * bytes, kBlockBytes);
        operation.writes(start, known_bytes, known_rows, kBlockBytes);
        operation.touches(Use::spoil, start + known_bytes, kBlockBytes - known_bytes, known_rows, kBlockBytes);
        operation.touches(Use::spoil, start + known_rows * kBlockBytes, (rows - known_rows) * kBlockBytes);
      }
  }
};

void check_form(const char* call, Type type, const Unfolding& unfolding, bool is_to_l0b) {
  const TypeSet wide = kHalfAndFloat | kBFloat | kInt32s;
  const TypeSet floats_of_8_bits = set_of(Type::hifloat8, Type::fp8_e4m3, Type::fp8_e5m2);
  require_type(call, type, wide | kInt8s | floats_of_8_bits,
               is_to_l0b || unfolding.enTranspose ? wide : wide | kInt8s | set_of(Type::int4));
  if (bits_of(type) == 4) lacks("a LoadData in 3D of a type of 4 bits");
  if (unfolding.enSmallK || unfolding.fMatrixCtrl)
    error("%s%s sets enSmallK or fMatrixCtrl, which the %s does not support. Leave them false", call,
          place(site_here()).text, chip().name);
  if (!map_state->is_set)
    fault("%s%s does not know the size of its feature map. Call SetFmatrix first", call, place(site_here()).text);
}

}  // namespace

void set_feature_map(const char* call, Bounded height, Bounded width, const uint8_t* padding, bool is_right) {
  if (is_right)
    error("%s%s describes the right feature map, which the %s does not support. Use the left one for both matrices",
          call, place(site_here()).text, chip().name);
  MapState& state = *map_state;
  state.is_set = true;
  state.height = height.checked(call, "l1H", INT16_MAX);
  state.width = width.checked(call, "l1W", INT16_MAX);
  state.left = padding[0];
  state.right = padding[1];
  state.top = padding[2];
  state.bottom = padding[3];
}

void set_map_padding(const void* value, size_t bytes) {
  memset(map_state->padding, 0, sizeof map_state->padding);
  memcpy(map_state->padding, value, bytes);
}

void set_map_repeats(const char* call, const AscendC::LoadDataRepeatParam& repeats) {
  MapState& state = *map_state;
  state.repeats = repeats.repeatTime.bounded().checked(call, "repeatTime");
  state.repeat_stride = repeats.repeatStride.bounded().checked(call, "repeatStride");
  state.repeats_across = repeats.repeatMode.bounded().checked(call, "repeatMode", 1);
  state.to_stride = repeats.dstStride.bounded().checked(call, "dstStride");
  if (is_910b() && state.to_stride)
    error("%s%s has a dstStride, which a 910B does not take", call, place(site_here()).text);
}

void unfold_feature_map(const char* call, Ends ends, const Unfolding& unfolding) {
  if (!running_core(call).is_cube) return;
  const bool is_to_l0b = ends.to && space_of(ends.to) == Space::l0b, transposes = is_to_l0b || unfolding.enTranspose;
  check_form(call, ends.type, unfolding, is_to_l0b);
  const MapState& map = *map_state;
  const int64_t bytes = bytes_of(ends.type), lanes = kBlockBytes / bytes;
  const int64_t channels = unfolding.channelSize.bounded().checked(call, "channelSize");
  const Axis down{map.height,
                  map.top,
                  map.bottom,
                  unfolding.strideH.bounded().checked(call, "strideH", 63),
                  unfolding.filterH.bounded().checked(call, "filterH") + 256 * unfolding.filterSizeH,
                  unfolding.dilationFilterH.bounded().checked(call, "dilationFilterH")};
  const Axis across{map.width,
                    map.left,
                    map.right,
                    unfolding.strideW.bounded().checked(call, "strideW", 63),
                    unfolding.filterW.bounded().checked(call, "filterW") + 256 * unfolding.filterSizeW,
                    unfolding.dilationFilterW.bounded().checked(call, "dilationFilterW")};
  const Selection rows{unfolding.mStartPt.bounded().checked(call, "mStartPt", INT16_MAX),
                       unfolding.mExtension.bounded().checked(call, "mExtension"), map.repeats_across ? 1 : map.repeats,
                       map.repeat_stride * kFractalRows};
  const Selection columns{unfolding.kStartPt.bounded().checked(call, "kStartPt"),
                          unfolding.kExtension.bounded().checked(call, "kExtension"),
                          map.repeats_across ? map.repeats : 1, map.repeat_stride * lanes};
  const int64_t taps = down.taps * across.taps;
  if (!map.height || !map.width || !channels || !taps || !rows.count() || !columns.count()) return;
  if (channels % lanes) lacks("a LoadData in 3D whose channelSize is not a multiple of 32 bytes");
  if (!down.stride || !across.stride) lacks("a LoadData in 3D whose filter has a stride of 0");
  if ((rows.repeats > 1 && rows.extension % kFractalRows) || (columns.repeats > 1 && columns.extension % lanes))
    lacks("a LoadData in 3D that repeats a part of a fractal");

  const int64_t height = down.places() * across.places(), width = channels * taps;
  require_multiple(call, "kStartPt", columns.start, lanes);
  if (round_up(columns.start + columns.extension, lanes) < width)
    require_multiple(call, "kExtension, short of the last fractal,", columns.extension, lanes);
  if (bytes < 4 && round_up(rows.start + rows.extension, kFractalRows) < height)
    require_multiple(call, "mExtension, short of the last fractal,", rows.extension, kFractalRows);
  const int64_t known_rows = rows.count_within(height), known_columns = columns.count_within(width);
  // Each strip of 32 bytes is loaded whole, so a transposed matrix of 32 bits may end in half a fractal.
  const int64_t all_rows = round_up(rows.count(), kFractalRows), all_columns = round_up(columns.count(), lanes);
  const int64_t lines = transposes ? all_columns : all_rows, values = transposes ? all_rows : all_columns;
  const int64_t strips = divide_up(values, lanes), fractals = divide_up(lines, kFractalRows);
  if (!is_910b() && strips > 1 && !map.to_stride)
    fault("%s%s has no dstStride, which a 950 needs. Set it first with SetLoadDataRepeatWithStride", call,
          place(site_here()).text);
  const Target target = !is_910b()  ? Target{ends.to, bytes, map.to_stride, 1}
                        : is_to_l0b ? Target{ends.to, bytes, fractals, 1}
                                    : Target{ends.to, bytes, 1, strips};

  // The 32 bytes from this column on, or null in the padding.
  const auto source = [&, places = across.places()](int64_t row, int64_t column) -> const char* {
    const int64_t plane = columns[column] / lanes / taps, tap = columns[column] / lanes % taps;
    const int64_t y = down.pixel(rows[row] / places, tap / across.taps);
    const int64_t x = across.pixel(rows[row] % places, tap % across.taps);
    return y < 0 || x < 0 ? nullptr : ends.from + ((plane * map.height + y) * map.width + x) * kBlockBytes;
  };
  Operation operation(call, Pipe::MTE1, Form::tensor);
  operation.needs("dst", ends.to, is_to_l0b ? Space::l0b : Space::l0a, kFractalBytes);
  operation.needs("src", ends.from, Space::l1);
  for (int64_t column = 0; column < known_columns; column += lanes)
    for (int64_t row = 0; row < known_rows; ++row)
      if (const char* const from = source(row, column)) operation.reads(from, kBlockBytes);
  if (transposes) target.describe(operation, lines, values, known_columns, known_rows);
  else target.describe(operation, lines, values, known_rows, known_columns);
  operation.issue();

  for (int64_t column = 0; column < known_columns; column += lanes)
    for (int64_t row = 0; row < known_rows; ++row) {
      const char* const from = source(row, column);
      for (int64_t lane = 0; lane < least(lanes, known_columns - column); ++lane)
        memcpy(transposes ? target.at(column + lane, row) : target.at(row, column + lane),
               from ? from + lane * bytes : map.padding, bytes);
    }
}

}  // namespace npubench_cpu::ascend
