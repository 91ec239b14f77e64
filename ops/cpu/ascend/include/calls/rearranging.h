// The vector calls that move elements to other places of UB.
#pragma once

#include "vectors.h"

namespace npubench_cpu::ascend {

// Offsets and `base` are in bytes. The strides of the dense side are the extent's first.
void gather_elements(const Extent& extent, const Operand& dst, const Operand& src, const Operand& offsets,
                     int64_t base);
void scatter_elements(const Extent& extent, const Operand& dst, const Operand& src, const Operand& offsets,
                      int64_t base);
void gather_blocks(const Operand& dst, const Operand& src, const Operand& offsets, Bounded repeats, Strides strides);
// Each element of the source fills one block.
void broadcast_to_blocks(const Operand& dst, const Operand& src, Bounded repeats, Strides strides);

// The two sources count as one row, and so do the two targets. Each tensor has `count` elements, but a lone source of
// DeInterleave has twice as many.
void interleave(bool is_inverse, const Operand (&targets)[2], const Operand (&sources)[2], int64_t count);

// So many matrices, one after the other.
void transpose(const Operand& dst, const Operand& src, int64_t matrices, int64_t rows, int64_t columns,
               const Operand& scratch = {}, int64_t scratch_bytes = 0);

struct BlockTransposition {
  bool is_to_high_half, is_from_high_half;  // for types of 8 bits
  Bounded repeats, to_stride, from_stride;
};
// Each list has 16 addresses of blocks, and may itself lie in UB.
void transpose_blocks(Type type, const uint64_t* targets, const uint64_t* sources, const BlockTransposition& shape);

}  // namespace npubench_cpu::ascend
