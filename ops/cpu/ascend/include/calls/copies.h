// The calls that move data, to and from global memory and inside a core.
#pragma once

#include "fields.h"
#include "operation.h"

namespace AscendC {

// Lengths and gaps are blocks of 32 bytes for DataCopy. DataCopyPad reads them as it reads DataCopyExtParams.
struct DataCopyParams {
  using Field16 = npubench_cpu::ascend::Field16;

  Field16 blockCount, blockLen;
  union {
    Field16 srcGap, srcStride;
  };
  union {
    Field16 dstGap, dstStride;
  };

  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
  constexpr DataCopyParams(Field16 count, Field16 length, Field16 source_gap, Field16 target_gap)
      : blockCount(count), blockLen(length), srcGap(source_gap), dstGap(target_gap) {}
};

// The length is in bytes. A gap is in bytes in global memory, and in blocks of 32 bytes in UB.
struct DataCopyExtParams {
  using Field16 = npubench_cpu::ascend::Field16;
  using Field32 = npubench_cpu::ascend::Field32;
  using Gap = npubench_cpu::ascend::Field<int64_t>;

  Field16 blockCount;
  Field32 blockLen;
  Gap srcStride, dstStride;
  Field32 rsv;

  // All five are needed: that tells a list in braces from a DataCopyParams.
  constexpr DataCopyExtParams() : DataCopyExtParams(1, 0, 0, 0, 0) {}
  constexpr DataCopyExtParams(Field16 count, Field32 length, Gap source_gap, Gap target_gap, Field32 reserved)
      : blockCount(count), blockLen(length), srcStride(source_gap), dstStride(target_gap), rsv(reserved) {}
};

struct LoopModeParams {
  npubench_cpu::ascend::Field32 loop1Size = 0, loop2Size = 0;
  npubench_cpu::ascend::Field<int64_t> loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

struct SliceInfo {
  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

struct Nd2NzParams {
  npubench_cpu::ascend::Field16 ndNum = 0, nValue = 0;
  npubench_cpu::ascend::Field32 dValue = 0;
  npubench_cpu::ascend::Field<int64_t> srcNdMatrixStride = 0, srcDValue = 0;
  npubench_cpu::ascend::Field16 dstNzC0Stride = 0, dstNzNStride = 0;
  npubench_cpu::ascend::Field32 dstNzMatrixStride = 0;

  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(int64_t matrices, int64_t rows, int64_t columns, int64_t from_matrix, int64_t from_row,
                        int64_t to_column, int64_t to_row, int64_t to_matrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(from_matrix),
        srcDValue(from_row),
        dstNzC0Stride(to_column),
        dstNzNStride(to_row),
        dstNzMatrixStride(to_matrix) {}
};

struct Nz2NdParamsFull {
  npubench_cpu::ascend::Field16 ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0,
                                dstDStride = 0, dstNdMatrixStride = 1;

  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(int64_t matrices, int64_t rows, int64_t columns, int64_t from_matrix, int64_t from_strip,
                            int64_t to_row, int64_t to_matrix)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(from_matrix),
        srcNStride(from_strip),
        dstDStride(to_row),
        dstNdMatrixStride(to_matrix) {}
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

// The two ends of a copy. Their memories decide its pipe.
struct Ends {
  Type type;
  char* to;
  const char* from;
};

// What a copy into UB puts beside each row, and after it up to the next 32 bytes.
struct Padding {
  int64_t left_bytes = 0, right_bytes = 0;
  bool has_value = false;      // without one, it takes that of set_pad_value
  uint64_t value = 0;          // the bits of one element
  bool repeats_first = false;  // the row's first element, in place of a value
};

// Every copy of rows comes down to this. It follows the core's loop mode and its atomics.
struct RowCopy {
  const char* call;
  Ends ends;
  int64_t rows, row_bytes;
  int64_t to_pitch, from_pitch;  // bytes from the start of a row to that of the next
  Padding padding = {};
  bool is_compact = false;  // in UB the rows touch, and only the last is padded
  Form form = Form::tensor;
};

void copy_rows(const RowCopy& copy);

void copy_elements(Ends ends, int64_t count);
void copy_blocks(Ends ends, const AscendC::DataCopyParams& blocks);
void copy_unaligned(Ends ends, const AscendC::DataCopyExtParams& rows, const Padding& padding, bool is_compact);
void copy_unaligned(Ends ends, const AscendC::DataCopyParams& rows, const Padding& padding, bool is_compact);

void set_pad_value(uint64_t bits);
void set_loop_mode(bool is_inward, const AscendC::LoopModeParams& loops);
void reset_loop_mode(bool is_inward);

// While its instruction is add, max or min, a copy to global memory combines its values with those that are there.
struct DmaAtomic {
  Instruction instruction = Instruction::none;
  Type type = Type::float32;
};
extern PerCore<DmaAtomic> dma_atomic;

void set_dma_atomic(const char* call, Instruction instruction, Type type);
// Puts bytes into global memory, as the core's atomics say. `global_store()` is the use that an operation names.
void store_global(void* to, const void* from, size_t bytes);
Use global_store();

// shaped_copies.cpp
void copy_slices(Ends ends, const AscendC::SliceInfo* to, const AscendC::SliceInfo* from, uint32_t rank);
void copy_nd_to_nz(Ends ends, const AscendC::Nd2NzParams& matrices);
void copy_nz_to_nd(Ends ends, const AscendC::Nz2NdParamsFull& matrices);

// One dimension of an NDDMA copy, in elements. The first is the innermost.
struct Dimension {
  int64_t size, from_stride, to_stride, left, right;
};
// Without a value, the padding repeats the nearest element.
void copy_dimensions(Ends ends, const Dimension* dimensions, int rank, const void* padding_value);

// Stores one value many times in global memory, through MTE3. The value passes through `scratch` in UB, if any.
void fill_global(const char* call, Type type, char* to, int64_t count, const void* value, char* scratch);

}  // namespace npubench_cpu::ascend
