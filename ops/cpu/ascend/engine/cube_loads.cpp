// What brings the cube's operands into L1, L0A, L0B and its two tables.
#include <string.h>

#include "copies.h"
#include "fractals.h"

namespace npubench_cpu::ascend {
namespace {

// A rectangle of fractals, `down` by `across`, which may be repeated. Each pitch counts fractals. The target's are
// those of the matrix as it lies there, after transposing.
struct FractalMove {
  const char* call;
  Ends ends;
  int64_t down, across;
  int64_t from_across, to_down, to_across;
  bool transposes;
  int64_t repeats = 1, from_repeat = 0, to_repeat = 0;
};

template <class Element>
void transpose(const FractalMove& move, char* to, const char* from) {
  constexpr int64_t kColumns = kBlockBytes / sizeof(Element);
  for (int64_t column = 0; column < move.across * kColumns; ++column) {
    const Element* source =
        (const Element*)(from + column / kColumns * move.from_across * kFractalBytes) + column % kColumns;
    char* const row = to + column / kFractalRows * move.to_down * kFractalBytes + column % kFractalRows * kBlockBytes;
    for (int64_t strip = 0; strip < move.down * kFractalRows / kColumns; ++strip) {
      Element* const target = (Element*)(row + strip * move.to_across * kFractalBytes);
      for (int64_t i = 0; i < kColumns; ++i) target[i] = source[(strip * kColumns + i) * kColumns];
    }
  }
}

void move_fractals(const FractalMove& move, Form form = Form::tensor) {
  if (!running_core(move.call).is_cube || !move.down || !move.across || !move.repeats) return;
  const Ends ends = move.ends;
  const bool is_from_global = ends.from && !is_local(ends.from);
  const Space target = ends.to && space_of(ends.to) == Space::l0b ? Space::l0b : Space::l0a;
  Operation operation(move.call, is_from_global ? Pipe::MTE2 : Pipe::MTE1, form);
  if (is_from_global && (!is_910b() || space_of(ends.to) == Space::l1)) operation.needs("dst", ends.to, Space::l1);
  else operation.needs("dst", ends.to, target, kFractalBytes);
  if (!is_from_global) operation.needs("src", ends.from, Space::l1);

  const int64_t bytes = bytes_of(ends.type), columns = kBlockBytes / bytes;
  int64_t to_down = move.down, to_across = move.across;
  if (move.transposes) {
    if (bits_of(ends.type) == 4) lacks("a LoadData that transposes a type of 4 bits");
    if (is_from_global)
      error("%s%s cannot transpose on its way from global memory", move.call, place(operation.site).text);
    require_multiple(move.call, "mStep, to transpose 8 bits,", move.down, divide_up(columns, kFractalRows));
    require_multiple(move.call, "kStep, to transpose 32 bits,", move.across, divide_up(kFractalRows, columns));
    to_down = move.across * columns / kFractalRows;
    to_across = move.down * kFractalRows / columns;
  }
  const auto source = [&](int64_t repeat) { return ends.from + repeat * move.from_repeat * kFractalBytes; };
  const auto destination = [&](int64_t repeat) { return ends.to + repeat * move.to_repeat * kFractalBytes; };
  for (int64_t repeat = 0; repeat < move.repeats; ++repeat)
    operation.reads(source(repeat), move.down * kFractalBytes, move.across, move.from_across * kFractalBytes);
  for (int64_t repeat = 0; repeat < move.repeats; ++repeat)
    for (int64_t strip = 0; strip < to_across; ++strip)
      operation.writes(destination(repeat) + strip * move.to_across * kFractalBytes, kFractalBytes, to_down,
                       move.to_down * kFractalBytes);
  operation.issue();

  const auto transpose_as = bytes == 1 ? transpose<uint8_t> : bytes == 2 ? transpose<uint16_t> : transpose<uint32_t>;
  for (int64_t repeat = 0; repeat < move.repeats; ++repeat) {
    if (move.transposes) transpose_as(move, destination(repeat), source(repeat));
    else
      for (int64_t strip = 0; strip < move.across; ++strip)
        memcpy(destination(repeat) + strip * move.to_across * kFractalBytes,
               source(repeat) + strip * move.from_across * kFractalBytes, move.down * kFractalBytes);
  }
}

}  // namespace

void require_inside_buffer(const char* call, const void* start, int64_t bytes) {
  const Buffer& buffer = buffer_of(start);
  if (const int64_t excess = offset_of(start) + bytes - buffer.offset - buffer.bytes; excess > 0)
    fault("%s%s writes %ld bytes past the end of %s. Check its offset and its sizes, or make the buffer larger", call,
          place(site_here()).text, excess, describe(buffer).text);
}

bool reach_l1(const char* call, Ends& ends, int64_t bytes) {
  if (space_of(ends.from) != Space::ub || space_of(ends.to) != Space::l1 || running_core(call).is_cube) return true;
  require_inside_buffer(call, ends.to, bytes);
  ends.to = in_partner(call, ends.to);
  return ends.to;
}

void load_fractals(Ends ends, const AscendC::LoadData2DParams& fractals) {
  const char* call = "LoadData";
  if (fractals.ifTranspose)
    require_type("LoadData with ifTranspose in LoadData2DParams", ends.type,
                 kInt16s | set_of(Type::float16, Type::bfloat16));
  ends.from += fractals.startIndex.bounded().checked(call, "startIndex") * kFractalBytes;
  const int64_t stride = fractals.srcStride.bounded().checked(call, "srcStride");
  move_fractals({call, ends, 1, 1, 0, 1, 0, fractals.ifTranspose,
                 fractals.repeatTimes.bounded().checked(call, "repeatTimes"), fractals.addrMode ? -stride : stride,
                 fractals.dstGap.bounded().checked(call, "dstGap") + 1});
}

void load_fractals(Ends ends, const AscendC::LoadData2DParamsV2& fractals, Caller caller) {
  const char* call = caller.name;
  if (is_910b()) error("LoadData%s has LoadData2DParamsV2, which a 910B does not take", place(site_here()).text);
  const int64_t stride = fractals.srcStride.given;
  require_range(call, "srcStride", stride, INT32_MIN, INT32_MAX);
  ends.from += (fractals.kStartPosition.bounded().checked(call, "kStartPosition") * (stride < 0 ? -stride : stride) +
                fractals.mStartPosition.bounded().checked(call, "mStartPosition")) *
               kFractalBytes;
  move_fractals({call, ends, fractals.mStep.bounded().checked(call, "mStep", 255),
                 fractals.kStep.bounded().checked(call, "kStep", 255), stride, 1,
                 fractals.dstStride.bounded().checked(call, "dstStride"), fractals.ifTranspose && is_local(ends.from)},
                caller.form);
}

void load_squares(Ends ends, const AscendC::LoadData2dTransposeParams& squares, Caller caller) {
  const char* call = caller.name;
  if (!is_910b() && ends.to && space_of(ends.to) == Space::l0a)
    error("%s%s loads only L0B on a 950. Use LoadData with LoadData2DParamsV2", call, place(site_here()).text);
  const int64_t down = bytes_of(ends.type) == 1 ? 2 : 1, across = bytes_of(ends.type) == 4 ? 2 : 1;
  const int64_t within = squares.dstFracGap.bounded().checked(call, "dstFracGap") + 1;
  const int64_t unit = caller.form == Form::pointer ? 1 : down * across;
  const int64_t stride = squares.srcStride.bounded().checked(call, "srcStride") * unit;
  ends.from += squares.startIndex.bounded().checked(call, "startIndex") * unit * kFractalBytes;
  move_fractals(
      {call, ends, down, across, 1, within, within, true, squares.repeatTimes.bounded().checked(call, "repeatTimes"),
       squares.addrMode ? -stride : stride, squares.dstGap.bounded().checked(call, "dstGap") + 1},
      caller.form);
}

void copy_dn_to_nz(Ends ends, const AscendC::Dn2NzParams& shape) {
  if (is_910b()) error("DataCopy%s has Dn2NzParams, which a 910B does not take", place(site_here()).text);
  copy_to_nz(ends,
             {shape.dnNum, shape.nValue, shape.dValue, shape.srcDnMatrixStride, shape.srcDValue, shape.dstNzC0Stride,
              shape.dstNzNStride, shape.dstNzMatrixStride},
             true);
}

void copy_to_table(Ends ends, Type to_type, const AscendC::DataCopyParams& blocks, Caller caller) {
  const char* call = caller.name;
  if (!running_core(call).is_cube) return;
  const bool is_bias = !ends.to || space_of(ends.to) != Space::fixpipe;
  if (is_bias) {
    require_type("DataCopy into the bias table", ends.type,
                 kHalfAndFloat | set_of(Type::int32) | (is_910b() ? 0 : kBFloat));
    require_type("DataCopy into the bias table", to_type,
                 set_of(ends.type == Type::int32 ? Type::int32 : Type::float32));
  }
  const int64_t unit = table_unit(ends.to);
  const int64_t rows = blocks.blockCount.bounded().checked(call, "blockCount", kMostRows);
  const int64_t bytes = blocks.blockLen.bounded().checked(call, "blockLen") * unit;
  const int64_t to_bytes = bytes / bytes_of(ends.type) * bytes_of(to_type);
  const int64_t from_pitch = bytes + blocks.srcGap.bounded().checked(call, "srcGap") * kBlockBytes;
  const int64_t to_pitch = to_bytes + blocks.dstGap.bounded().checked(call, "dstGap") * unit;
  Operation operation(call, is_bias ? Pipe::MTE1 : Pipe::FIX, caller.form);
  operation.needs("dst", ends.to, is_bias ? Space::bias : Space::fixpipe, is_bias ? 64 : 128)
      .needs("src", ends.from, Space::l1);
  operation.reads(ends.from, bytes, rows, from_pitch).writes(ends.to, to_bytes, rows, to_pitch).issue();
  for (int64_t row = 0; row < rows; ++row) {
    char* const to = ends.to + row * to_pitch;
    const char* const from = ends.from + row * from_pitch;
    if (to_type == ends.type) memcpy(to, from, bytes);
    else convert(to_type, ends.type, bytes / bytes_of(ends.type), to, from, Rounding::nearest_even);
  }
}

void fill_blocks(Type type, char* to, Bounded repeats, Bounded blocks, Bounded gap, const void* value) {
  const char* call = "Fill";
  if (!running_core(call).is_cube) return;
  require_type(call, type, k16And32Bits);
  const Space space =
      is_910b() && to && (space_of(to) == Space::l0a || space_of(to) == Space::l0b) ? space_of(to) : Space::l1;
  const int64_t unit = space == Space::l1 ? kBlockBytes : kFractalBytes,
                rows = repeats.checked(call, "repeatTimes", INT16_MAX);
  const int64_t bytes = blocks.checked(call, "blockNum", INT16_MAX) * unit,
                pitch = bytes + gap.checked(call, "dstGap", INT16_MAX) * unit;
  Operation operation(call, space == Space::l1 ? Pipe::MTE2 : Pipe::MTE1, Form::tensor);
  operation.needs("dst", to, space, unit).writes(to, bytes, rows, pitch).issue();
  for (int64_t row = 0; row < rows; ++row) fill_with(to + row * pitch, bytes / bytes_of(type), value, bytes_of(type));
}

}  // namespace npubench_cpu::ascend
