#include "../include/calls/pointer_copies.h"

#include "copies.h"
#include "repeats.h"

namespace npubench_cpu::ascend {

PerCore<DmaShape> dma_shape;

namespace {

struct LoopModes {
  AscendC::LoopModeParams outward{1, 1}, inward{1, 1};

  AscendC::LoopModeParams& of(bool is_inward) { return is_inward ? inward : outward; }
};
PerCore<LoopModes> loop_modes;

}  // namespace

void copy_whole_blocks(const char* call, void* to, const void* from, int64_t bytes) {
  require_range(call, "size", bytes, 0, kMostRowBytes);
  require_multiple(call, "size, which counts bytes,", bytes, kBlockBytes);
  copy_with_gaps(call, to, from, 1, bytes / kBlockBytes, 0, 0);
}

void copy_with_gaps(const char* call, void* to, const void* from, int64_t rows, int64_t blocks, int64_t to_gap,
                    int64_t from_gap) {
  require_range(call, "n_burst", rows, 0, kMostRows);
  require_range(call, "len_burst", blocks, 0, UINT16_MAX);
  if (rows > 1) {
    require_range(call, "src_gap", from_gap, 0, UINT16_MAX);
    require_range(call, "dst_gap", to_gap, 0, UINT16_MAX);
  }
  const Ends ends{Type::uint8, static_cast<char*>(to), static_cast<const char*>(from)};
  RowCopy copy{
      call, ends, rows, blocks * kBlockBytes, (blocks + to_gap) * kBlockBytes, (blocks + from_gap) * kBlockBytes};
  copy.form = Form::pointer;
  copy_rows(copy);
}

void copy_with_pitches(RowCopy copy, int64_t most) {
  const char* const call = copy.call;
  const bool is_inward = is_local(copy.ends.to);
  require_range(call, "n_burst", copy.rows, 0, kMostRows);
  require_range(call, "len_burst", copy.row_bytes, 0, least(most, kMostRowBytes));
  require_multiple(call, "len_burst, which counts bytes,", copy.row_bytes, bytes_of(copy.ends.type));
  require_range(call, "left_padding_num in bytes", copy.padding.left_bytes, 0, kBlockBytes);
  require_range(call, "right_padding_num in bytes", copy.padding.right_bytes, 0, kBlockBytes);
  if (copy.rows > 1) {
    const char* const local_name = is_inward ? "dst_stride" : "src_stride";
    const int64_t local_pitch = is_inward ? copy.to_pitch : copy.from_pitch;
    require_range(call, local_name, local_pitch, 0, least(most, kMostRowBytes));
    require_range(call, is_inward ? "src_stride" : "dst_stride", is_inward ? copy.from_pitch : copy.to_pitch, 0,
                  least(most, kMostGlobalGap));
    copy.is_compact = local_pitch == copy.row_bytes && local_pitch % kBlockBytes;
    if (!copy.is_compact) require_multiple(call, local_name, local_pitch, kBlockBytes);
  }
  copy.form = Form::pointer;
  copy_rows(copy);
}

void set_loop_sizes(bool is_inward, int64_t inner, int64_t outer) {
  AscendC::LoopModeParams& loops = loop_modes->of(is_inward);
  loops.loop1Size = inner;
  loops.loop2Size = outer;
  set_loop_mode(is_inward, loops);
}

void set_loop_strides(bool is_inward, bool is_outer, int64_t from_stride, int64_t to_stride) {
  AscendC::LoopModeParams& loops = loop_modes->of(is_inward);
  (is_outer ? loops.loop2SrcStride : loops.loop1SrcStride) = from_stride;
  (is_outer ? loops.loop2DstStride : loops.loop1DstStride) = to_stride;
  set_loop_mode(is_inward, loops);
}

}  // namespace npubench_cpu::ascend
