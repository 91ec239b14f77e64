// Copies that change a tensor's shape on the way: slices, NDDMA, and between the ND and NZ layouts.
#include <string.h>

#include "copies.h"
#include "repeats.h"

namespace npubench_cpu::ascend {
namespace {

// `for_each_piece(visit)` calls visit(to, from, bytes) for each stretch. One with no source is filled with `filler`.
template <class Pieces>
void copy_pieces(Ends ends, Pieces for_each_piece, const void* filler = nullptr) {
  Operation operation("DataCopy", Pipe::MTE2, Form::tensor);
  if (!start_copy(operation, ends)) return;
  const bool is_outward = !is_local(ends.to);
  const Use store = is_outward ? global_store() : Use::write;
  for_each_piece([&](char*, const char* from, size_t bytes) {
    if (from) operation.reads(from, bytes);
  });
  for_each_piece([&](char* to, const char*, size_t bytes) { operation.touches(store, to, bytes); });
  operation.issue();
  const size_t element = bytes_of(ends.type);
  for_each_piece([&](char* to, const char* from, size_t bytes) {
    if (!from) fill_with(to, bytes / element, filler, element);
    else if (is_outward) store_global(to, from, bytes);
    else memmove(to, from, bytes);
  });
}

constexpr uint32_t kMostSliceDimensions = 8;

// The bursts that a list of SliceInfo picks from a tensor.
class Slices {
 public:
  Slices(const AscendC::SliceInfo* slices, uint32_t rank, int64_t element_bytes)
      : slices_(slices), rank_(rank), element_bytes_(element_bytes) {}

  int64_t burst_bytes() const { return int64_t(slices_[0].burstLen) * kBlockBytes; }

  int64_t size() const {
    int64_t bursts = 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) bursts *= bursts_along(axis);
    return bursts;
  }

  int64_t offset(int64_t burst) const {
    int64_t offset = 0, pitch = element_bytes_;
    for (uint32_t axis = 0; axis < rank_; ++axis) {
      offset += (slices_[axis].startIndex + burst % bursts_along(axis) * step(axis)) * pitch;
      burst /= bursts_along(axis);
      pitch *= slices_[axis].shapeValue;
    }
    return offset;
  }

 private:
  int64_t step(uint32_t axis) const { return (axis ? 1 : burst_bytes() / element_bytes_) + slices_[axis].stride; }
  int64_t bursts_along(uint32_t axis) const {
    const AscendC::SliceInfo& slice = slices_[axis];
    return (int64_t(slice.endIndex) - slice.startIndex + 1 + slice.stride) / step(axis);
  }

  const AscendC::SliceInfo* slices_;
  uint32_t rank_;
  int64_t element_bytes_;
};

template <class Visit>
void walk_dimension(const Dimension* dimensions, int axis, int64_t element, bool repeats_nearest, char* to,
                    const char* from, Visit& visit) {
  const Dimension& d = dimensions[axis];
  if (axis == 0 && from && d.to_stride == 1 && d.from_stride == 1 && !d.left && !d.right)
    return visit(to, from, d.size * element);
  for (int64_t i = -d.left; i < d.size + d.right; ++i, to += d.to_stride * element) {
    const int64_t nearest = i < 0 ? 0 : i < d.size ? i : d.size - 1;
    const char* source = from && (i == nearest || repeats_nearest) ? from + nearest * d.from_stride * element : nullptr;
    if (axis == 0) visit(to, source, element);
    else walk_dimension(dimensions, axis - 1, element, repeats_nearest, to, source, visit);
  }
}

}  // namespace

void copy_slices(Ends ends, const AscendC::SliceInfo* to, const AscendC::SliceInfo* from, uint32_t rank) {
  require_range("DataCopy", "dimValue", rank, 1, kMostSliceDimensions);
  require_range("DataCopy", "burstLen", from[0].burstLen, 1, UINT16_MAX);
  const Slices targets(to, rank, bytes_of(ends.type)), sources(from, rank, bytes_of(ends.type));
  if (to[0].burstLen != from[0].burstLen || targets.size() != sources.size())
    fault("DataCopy%s has slices of other sizes in dst than in src. Give both the same burstLen and number of bursts",
          place(site_here()).text);
  copy_pieces(ends, [&](auto visit) {
    for (int64_t burst = 0; burst < sources.size(); ++burst)
      visit(ends.to + targets.offset(burst), ends.from + sources.offset(burst), sources.burst_bytes());
  });
}

void copy_nd_to_nz(Ends ends, const AscendC::Nd2NzParams& shape) { copy_to_nz(ends, shape, false); }

void copy_to_nz(Ends ends, const AscendC::Nd2NzParams& shape, bool is_transposed, Caller caller) {
  const char* call = caller.name;
  const int64_t element = bytes_of(ends.type), longest = is_910b() ? UINT16_MAX : (int64_t(1) << 40) - 1;
  const int64_t matrices = shape.ndNum.bounded().checked(call, "ndNum", 4095);
  const int64_t rows = shape.nValue.bounded().checked(call, "nValue", 16384);
  const int64_t row_bytes = shape.dValue.bounded().checked(call, "dValue", longest) * element;
  const int64_t from_row = shape.srcDValue.bounded().checked(call, "srcDValue", longest) * element;
  const int64_t to_column = shape.dstNzC0Stride.bounded().checked(call, "dstNzC0Stride", 16384) * kBlockBytes;
  const int64_t to_row = shape.dstNzNStride.bounded().checked(call, "dstNzNStride", 16384) * kBlockBytes;
  int64_t from_matrix = 0, to_matrix = 0;
  if (matrices > 1) {
    from_matrix = shape.srcNdMatrixStride.bounded().checked(call, "srcNdMatrixStride", longest) * element;
    to_matrix = shape.dstNzMatrixStride.bounded().checked(call, "dstNzMatrixStride", longest) * element;
  }
  const int64_t strips = divide_up(row_bytes, kBlockBytes);
  if (!matrices || !rows || !strips) return;
  if (!reach_l1(call, ends, (matrices - 1) * to_matrix + (strips - 1) * to_column + (rows - 1) * to_row + kBlockBytes))
    return;
  Operation operation(call, Pipe::MTE2, caller.form);
  if (!start_copy(operation, ends)) return;
  for (int64_t matrix = 0; matrix < matrices; ++matrix) {
    if (is_transposed) operation.reads(ends.from + matrix * from_matrix, rows * element, row_bytes / element, from_row);
    else operation.reads(ends.from + matrix * from_matrix, row_bytes, rows, from_row);
    for (int64_t strip = 0; strip < strips; ++strip)
      operation.writes(ends.to + matrix * to_matrix + strip * to_column, kBlockBytes, rows, to_row);
  }
  operation.issue();
  for (int64_t matrix = 0; matrix < matrices; ++matrix)
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t start = 0; start < row_bytes; start += kBlockBytes) {
        char* const to = ends.to + matrix * to_matrix + start / kBlockBytes * to_column + row * to_row;
        const char* const from = ends.from + matrix * from_matrix;
        const int64_t bytes = least(row_bytes - start, kBlockBytes);
        if (bytes < kBlockBytes) memset(to, 0, kBlockBytes);
        if (!is_transposed) memmove(to, from + row * from_row + start, bytes);
        for (int64_t i = 0; is_transposed && i < bytes; i += element)
          memcpy(to + i, from + (start + i) / element * from_row + row * element, element);
      }
}

void copy_nz_to_nd(Ends ends, const AscendC::Nz2NdParamsFull& shape) {
  const char* call = "DataCopy";
  const int64_t element = bytes_of(ends.type), strip = 16 * element;
  const int64_t matrices = shape.ndNum.bounded().checked(call, "ndNum", 4095);
  const int64_t rows = shape.nValue.bounded().checked(call, "nValue", 8192);
  const int64_t columns = shape.dValue.bounded().checked(call, "dValue", 8192);
  const int64_t from_matrix = shape.srcNdMatrixStride.bounded().checked(call, "srcNdMatrixStride", 512) * 16 * strip;
  const int64_t from_strip = shape.srcNStride.bounded().checked(call, "srcNStride", 4096) * strip;
  const int64_t to_row = shape.dstDStride.bounded().checked(call, "dstDStride") * element;
  const int64_t to_matrix = shape.dstNdMatrixStride.bounded().checked(call, "dstNdMatrixStride") * element;
  require_multiple(call, "dValue", columns, 16);
  copy_pieces(ends, [&](auto visit) {
    for (int64_t matrix = 0; matrix < matrices; ++matrix)
      for (int64_t row = 0; row < rows; ++row)
        for (int64_t column = 0; column < columns / 16; ++column)
          visit(ends.to + matrix * to_matrix + row * to_row + column * strip,
                ends.from + matrix * from_matrix + column * from_strip + row * strip, strip);
  });
}

void copy_dimensions(Ends ends, const Dimension* dimensions, int rank, const void* padding_value) {
  if (is_910b()) error("DataCopy%s uses NDDMA, which a 910B does not have", place(site_here()).text);
  for (int axis = 0; axis < rank; ++axis) {
    require_range("DataCopy", "loopSize", dimensions[axis].size, 1, (1 << 20) - 1);
    require_range("DataCopy", "loopDstStride", dimensions[axis].to_stride, 0, (1 << 20) - 1);
    require_range("DataCopy", "loopSrcStride", dimensions[axis].from_stride, 0, (int64_t(1) << 40) - 1);
  }
  const auto elements = [&](auto visit) {
    walk_dimension(dimensions, rank - 1, bytes_of(ends.type), !padding_value, ends.to, ends.from, visit);
  };
  copy_pieces(ends, elements, padding_value);
}

}  // namespace npubench_cpu::ascend
