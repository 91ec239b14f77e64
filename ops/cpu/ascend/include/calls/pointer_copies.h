// The copies of the C API, which take pointers. Each checks its arguments, and comes down to copy_rows.
#pragma once

#include "copies.h"

namespace npubench_cpu::ascend {

void copy_whole_blocks(const char* call, void* to, const void* from, int64_t bytes);
// Lengths and gaps are blocks of 32 bytes.
void copy_with_gaps(const char* call, void* to, const void* from, int64_t rows, int64_t blocks, int64_t to_gap,
                    int64_t from_gap);
// Between global memory and UB. `most` limits the length and the pitches further, where their fields are narrow.
void copy_with_pitches(RowCopy copy, int64_t most = INT64_MAX);

// Loop mode, which the C API sets in three calls.
void set_loop_sizes(bool is_inward, int64_t inner, int64_t outer);
void set_loop_strides(bool is_inward, bool is_outer, int64_t from_stride, int64_t to_stride);

// What the C API sets ahead of an NDDMA copy.
struct DmaShape {
  static constexpr int kRank = 5;

  Dimension dimensions[kRank] = {};
  uint64_t padding_value = 0;
};
extern PerCore<DmaShape> dma_shape;

}  // namespace npubench_cpu::ascend
