// The cube: its loads from L1, its matrix product, and the copies out of L0C. On a vector core these calls do nothing,
// since bisheng leaves them out of that core's program.
#pragma once

#include "../api/language.h"
#include "copies.h"

enum QuantMode_t {
  NoQuant,
  F322F16,
  F322BF16,
  // From here on they come in pairs: with one scale, and with one for each column.
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE,
  QF322HIF8_PRE_HYBRID,
  VQF322HIF8_PRE_HYBRID,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE
};

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

// Strides and gaps count fractals, which are 16 rows of 32 bytes.
struct LoadData2DParams {
  engine::Field16 startIndex = 0;
  engine::Field8 repeatTimes = 0;
  engine::Field16 srcStride = 0;
  engine::Field8 sid = 0;
  engine::Field16 dstGap = 0;
  bool ifTranspose = false;
  engine::Field8 addrMode = 0;

  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, int64_t sid, int64_t dstGap,
                             bool ifTranspose, int64_t addrMode)
      : startIndex(startIndex),
        repeatTimes(repeatTimes),
        srcStride(srcStride),
        sid(sid),
        dstGap(dstGap),
        ifTranspose(ifTranspose),
        addrMode(addrMode) {}
};

struct LoadData2DParamsV2 {
  engine::Field32 mStartPosition = 0, kStartPosition = 0;
  engine::Field16 mStep = 0, kStep = 0;
  engine::Field<int32_t> srcStride = 0;
  engine::Field16 dstStride = 0;
  bool ifTranspose = false;
  engine::Field8 sid = 0;

  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(int64_t mStartPosition, int64_t kStartPosition, int64_t mStep, int64_t kStep,
                               int64_t srcStride, int64_t dstStride, bool ifTranspose, int64_t sid)
      : mStartPosition(mStartPosition),
        kStartPosition(kStartPosition),
        mStep(mStep),
        kStep(kStep),
        srcStride(srcStride),
        dstStride(dstStride),
        ifTranspose(ifTranspose),
        sid(sid) {}
};

// Its index and its stride count squares: one fractal for 16 bits, and two for the other types.
struct LoadData2dTransposeParams {
  engine::Field16 startIndex = 0;
  engine::Field8 repeatTimes = 0;
  engine::Field16 srcStride = 0, dstGap = 0, dstFracGap = 0;
  engine::Field8 addrMode = 0;

  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, int64_t dstGap,
                                      int64_t dstFracGap, int64_t addrMode = 0)
      : startIndex(startIndex),
        repeatTimes(repeatTimes),
        srcStride(srcStride),
        dstGap(dstGap),
        dstFracGap(dstFracGap),
        addrMode(addrMode) {}
};

struct Dn2NzParams {
  engine::Field16 dnNum = 0, nValue = 0;
  engine::Field32 dValue = 0;
  engine::Field<int64_t> srcDnMatrixStride = 0, srcDValue = 0;
  engine::Field16 dstNzC0Stride = 0, dstNzNStride = 0;
  engine::Field32 dstNzMatrixStride = 0;

  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(int64_t dnNum, int64_t nValue, int64_t dValue, int64_t srcDnMatrixStride, int64_t srcDValue,
                        int64_t dstNzC0Stride, int64_t dstNzNStride, int64_t dstNzMatrixStride)
      : dnNum(dnNum),
        nValue(nValue),
        dValue(dValue),
        srcDnMatrixStride(srcDnMatrixStride),
        srcDValue(srcDValue),
        dstNzC0Stride(dstNzC0Stride),
        dstNzNStride(dstNzNStride),
        dstNzMatrixStride(dstNzMatrixStride) {}
};

struct MmadParams {
  engine::Field16 m = 0, n = 0, k = 0;
  engine::Field8 unitFlag = 0;
  bool cmatrixSource = false, cmatrixInitVal = true;
  bool kDirectionAlign = false, disableGemv = false, isBias = false;

  constexpr MmadParams() = default;
  constexpr MmadParams(int64_t m, int64_t n, int64_t k, int64_t unitFlag, bool cmatrixSource, bool cmatrixInitVal)
      : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource), cmatrixInitVal(cmatrixInitVal) {}
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

// Who asks for the work: a call on tensors, or its twin in the C API.
struct Caller {
  const char* name;
  Form form = Form::tensor;
};

// cube_loads.cpp
void load_fractals(Ends ends, const AscendC::LoadData2DParams& fractals);
void load_fractals(Ends ends, const AscendC::LoadData2DParamsV2& fractals, Caller caller = {"LoadData"});
// In the C API, its index and its stride count fractals.
void load_squares(Ends ends, const AscendC::LoadData2dTransposeParams& squares,
                  Caller caller = {"LoadDataWithTranspose"});
void copy_dn_to_nz(Ends ends, const AscendC::Dn2NzParams& matrices);
// From L1 to the bias table or to the Fixpipe buffer. `ends.type` is the source's.
void copy_to_table(Ends ends, Type to_type, const AscendC::DataCopyParams& blocks, Caller caller = {"DataCopy"});
void fill_blocks(Type type, char* to, Bounded repeats, Bounded blocks, Bounded gap, const void* value);

// mmad.cpp
struct Matrix {
  Type type = Type::other;
  char* data = nullptr;
};

// Without a bias, its data is null.
void multiply_matrices(Matrix product, Matrix left, Matrix right, Matrix bias, const AscendC::MmadParams& sizes,
                       Caller caller = {"Mmad"});

// fixpipe.cpp
struct ResultCopy {
  const char* call;
  Matrix to, from;
  AscendC::CO2Layout layout;
  Bounded columns, rows;
  Bounded from_stride;  // from one strip of 16 columns to the next, in rows
  int64_t to_stride;    // in elements: between strips for NZ, rows for ND, and columns for DN
  QuantMode_t quantisation;
  uint64_t scale;
  const char* scales;  // one for each column, for the modes that take them
  bool has_relu, splits_channels;
  int64_t unit_flag;
  // Several matrices. The source's strides count rows of a strip, and the target's counts elements.
  int64_t matrices = 1, from_matrix = 0, to_matrix = 0, from_row = 1;
  // Into UB: 1 gives each vector core half of the rows, and 2 half of the columns. With 0, all go to `sub_block`.
  int64_t split = 0, sub_block = 0;
};

void copy_results(ResultCopy copy, Form form = Form::tensor);

struct CubeState {
  bool uses_hf32 = false, rounds_ties_to_zero = false;
  // What a DataCopy from L0C takes from earlier calls.
  int64_t matrices = 1, from_matrix = 0, to_matrix = 0;
  uint64_t scale = 0;
  const char* scales = nullptr;
  // With unitFlag, a fractal of L0C is full from the Mmad that finishes it to the Fixpipe that empties it.
  bool is_full[256] = {};

  void clear_unit_flags() { __builtin_memset(is_full, 0, sizeof is_full); }
};
extern PerCore<CubeState> cube_state;

}  // namespace npubench_cpu::ascend
