// The cube's calls: LoadData, Mmad and Fixpipe, and the copies that only it needs.
#pragma once

#include "../calls/cube.h"
#include "copies.h"

namespace npubench_cpu::ascend {

template <class T>
Matrix matrix_of(const Elements<T>& tensor) {
  return {type_of<T>, tensor.data};
}

template <class Params, class... Allowed>
using IfOneOf = std::enable_if_t<(std::is_same_v<Params, Allowed> || ...)>;

}  // namespace npubench_cpu::ascend

namespace AscendC {

using ::QuantMode_t;

template <class T, class Params, class = engine::IfOneOf<Params, LoadData2DParams, LoadData2DParamsV2>>
void LoadData(const LocalTensor<T>& dst, const engine::Elements<T>& src, const Params& fractals) {
  engine::load_fractals(engine::ends_of(dst, src), fractals);
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& squares) {
  engine::load_squares(engine::ends_of(dst, src), squares);
}

template <class T, bool kHasSmallC0 = false, class Params, engine::IfOneOf<Params, Dn2NzParams>* = nullptr>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& matrices) {
  if (kHasSmallC0) engine::lacks("DataCopy with enableSmallC0");
  engine::copy_dn_to_nz(engine::ends_of(dst, src), matrices);
}

// A bias of 16 bits becomes float in its table.
template <class T, class U, class = std::enable_if_t<!std::is_same_v<T, U>>>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& blocks) {
  engine::copy_to_table({engine::type_of<U>, dst.data, src.data}, engine::type_of<T>, blocks);
}

template <class T>
struct InitConstValueParams {
  engine::Field16 repeatTimes = 0, blockNum = 0, dstGap = 0;
  T initValue{};

  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(int64_t repeatTimes, int64_t blockNum, int64_t dstGap, T initValue)
      : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}
};

template <class T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<engine::Converted<T>>& blocks) {
  engine::fill_blocks(engine::type_of<T>, dst.data, blocks.repeatTimes.bounded(), blocks.blockNum.bounded(),
                      blocks.dstGap.bounded(), &blocks.initValue);
}

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<engine::Converted<T>>& blocks) {
  Fill(dst, blocks);
}

template <class T, class U, class S, class V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& left, const LocalTensor<S>& right,
          const LocalTensor<V>& bias, const MmadParams& sizes) {
  using engine::matrix_of;
  engine::multiply_matrices(matrix_of(dst), matrix_of(left), matrix_of(right), matrix_of(bias), sizes);
}

template <class T, class U, class S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& left, const LocalTensor<S>& right, const MmadParams& sizes) {
  Mmad(dst, left, right, LocalTensor<T>(), sizes);
}

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };

inline void SetHF32Mode(bool is_on) { engine::cube_state->uses_hf32 = is_on; }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool to_zero) { engine::cube_state->rounds_ties_to_zero = to_zero; }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which an Mmad finishes its fractals, which changes no value.
inline void SetMMColumnMajor() {}
inline void SetMMRowMajor() {}
inline void SetMMLayoutTransform(bool) {}

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

// In NZ, dstStride counts blocks of 32 bytes. srcNdStride counts fractals on a 910B. On a 950 it counts their rows,
// as Huawei's batch_matmul sample shows.
struct FixpipeParamsV220 {
  engine::Field16 nSize = 0, mSize = 0, srcStride = 0;
  engine::Field32 dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  engine::Field16 ndNum = 1, srcNdStride = 0, dstNdStride = 0;
  engine::Field8 unitFlag = 0;
  bool isChannelSplit = false;

  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride, bool reluEn,
                              QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0, int64_t ndNum = 1,
                              int64_t srcNdStride = 0, int64_t dstNdStride = 0, int64_t unitFlag = 0)
      : nSize(nSize),
        mSize(mSize),
        srcStride(srcStride),
        dstStride(dstStride),
        reluEn(reluEn),
        quantPre(quantPre),
        deqScalar(deqScalar),
        ndNum(ndNum),
        srcNdStride(srcNdStride),
        dstNdStride(dstNdStride),
        unitFlag(unitFlag) {}
};

struct Nz2NdParams {
  engine::Field16 ndNum = 1, srcNdStride = 0;
  engine::Field32 dstNdStride = 0;
};

struct Nz2DnParams {
  engine::Field16 dnNum = 1, srcNzMatrixStride = 0;
  engine::Field32 dstDnMatrixStride = 0;
  engine::Field16 srcNzC0Stride = 0;
};

template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  engine::Field16 nSize = 0, mSize = 0, srcStride = 0;
  engine::Field32 dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false, isChannelSplit = false;
  engine::Field8 unitFlag = 0, dualDstCtl = 0, subBlockId = 0;
  std::conditional_t<kLayout == CO2Layout::NZ, uint8_t,
                     std::conditional_t<kLayout == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>
      params{};

  constexpr FixpipeParamsArch3510() = default;
  constexpr FixpipeParamsArch3510(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride)
      : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride) {}
};

template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<kLayout>;

struct DataCopyCO12DstParams {
  engine::Field16 nSize = 0, mSize = 0;
  engine::Field32 dstStride = 0;
  engine::Field16 srcStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false, nz2ndEn = false;
  engine::Field8 unitFlag = 0, sid = 0;

  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(int64_t nSize, int64_t mSize, int64_t dstStride, int64_t srcStride,
                                  QuantMode_t quantPre, uint8_t reluPre, bool channelSplit, bool nz2ndEn)
      : nSize(nSize),
        mSize(mSize),
        dstStride(dstStride),
        srcStride(srcStride),
        quantPre(quantPre),
        reluPre(reluPre),
        channelSplit(channelSplit),
        nz2ndEn(nz2ndEn) {}
};

}  // namespace AscendC

namespace npubench_cpu::ascend {

// What all forms of Fixpipe's parameters have.
template <class Params>
ResultCopy result_copy(Matrix to, Matrix from, AscendC::CO2Layout layout, const Params& params, const char* scales) {
  return {"Fixpipe",
          to,
          from,
          layout,
          params.nSize.bounded(),
          params.mSize.bounded(),
          params.srcStride.bounded(),
          params.dstStride.given,
          params.quantPre,
          params.deqScalar,
          scales,
          params.reluEn,
          params.isChannelSplit,
          params.unitFlag.given};
}

inline void add_form(ResultCopy& copy, const AscendC::FixpipeParamsV220& params) {
  if (copy.layout == AscendC::CO2Layout::NZ) {
    copy.to_stride *= kBlockBytes / bytes_of(copy.to.type);
    return;
  }
  copy.matrices = params.ndNum.bounded().checked(copy.call, "ndNum");
  if (copy.matrices < 2) return;
  const Bounded stride = params.srcNdStride.bounded();
  copy.from_matrix = __NPU_ARCH__ == 2201 ? 16 * stride.checked(copy.call, "srcNdStride", 512)
                                          : stride.checked(copy.call, "srcNdStride");
  copy.to_matrix = params.dstNdStride.bounded().checked(copy.call, "dstNdStride");
}

template <AscendC::CO2Layout kLayout>
void add_form(ResultCopy& copy, const AscendC::FixpipeParamsArch3510<kLayout>& all) {
  copy.split = all.dualDstCtl.given;
  copy.sub_block = all.subBlockId.given;
  if constexpr (kLayout == AscendC::CO2Layout::ROW_MAJOR) {
    copy.matrices = all.params.ndNum.bounded().checked(copy.call, "ndNum");
    copy.from_matrix = all.params.srcNdStride.bounded().checked(copy.call, "srcNdStride");
    copy.to_matrix = all.params.dstNdStride.bounded().checked(copy.call, "dstNdStride");
  } else if constexpr (kLayout == AscendC::CO2Layout::COLUMN_MAJOR) {
    copy.matrices = all.params.dnNum.bounded().checked(copy.call, "dnNum");
    copy.from_matrix = all.params.srcNzMatrixStride.bounded().checked(copy.call, "srcNzMatrixStride");
    copy.to_matrix = all.params.dstDnMatrixStride.bounded().checked(copy.call, "dstDnMatrixStride");
    require_range(copy.call, "srcNzC0Stride", copy.from_row = all.params.srcNzC0Stride.given, 1, UINT16_MAX);
  }
}

}  // namespace npubench_cpu::ascend

namespace AscendC {

template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, class Params = FixpipeParamsV220>
void Fixpipe(const engine::Elements<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const Params& params) {
  static_assert(
      std::is_same_v<Params, FixpipeParamsV220> || std::is_same_v<Params, FixpipeParamsArch3510<kConfig.format>>,
      "Fixpipe's parameters must have the layout of its FixpipeConfig");
  const bool is_to_ub = engine::space_of(dst.data) == engine::Space::ub;
  if (is_to_ub != kConfig.isToUB)
    engine::error("Fixpipe%s needs a FixpipeConfig whose isToUB says whether dst is in UB",
                  engine::place(engine::site_here()).text);
  // A 910B leaves a copy to L1 in NZ.
  const bool keeps_nz = __NPU_ARCH__ == 2201 && engine::is_local(dst.data);
  engine::ResultCopy copy =
      engine::result_copy(engine::matrix_of(dst), engine::matrix_of(src), keeps_nz ? CO2Layout::NZ : kConfig.format,
                          params, scales.data ? scales.data : engine::cube_state->scales);
  engine::add_form(copy, params);
  engine::copy_results(copy);
}

template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, class Params = FixpipeParamsV220>
void Fixpipe(const engine::Elements<T>& dst, const LocalTensor<U>& src, const Params& params) {
  Fixpipe<T, U, kConfig>(dst, src, LocalTensor<uint64_t>(), params);
}

template <class T, class U, class Params, engine::IfOneOf<Params, DataCopyCO12DstParams>* = nullptr>
void DataCopy(const engine::Elements<T>& dst, const LocalTensor<U>& src, const Params& params) {
  const engine::CubeState& state = *engine::cube_state;
  engine::copy_results({"DataCopy", engine::matrix_of(dst), engine::matrix_of(src),
                        params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, params.nSize.bounded(),
                        params.mSize.bounded(), params.srcStride.bounded(),
                        params.dstStride.given * int64_t(params.nz2ndEn ? 1 : engine::kBlockBytes / sizeof(T)),
                        params.quantPre, state.scale, state.scales, params.reluPre != 0, params.channelSplit,
                        params.unitFlag.given, params.nz2ndEn ? state.matrices : 1, state.from_matrix,
                        state.to_matrix});
}

inline void SetFixpipePreQuantFlag(uint64_t scale) { engine::cube_state->scale = scale; }

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride, uint32_t dst_stride) {
  engine::cube_state->matrices = matrices;
  engine::cube_state->from_matrix = src_stride * (__NPU_ARCH__ == 2201 ? 16 : 1);
  engine::cube_state->to_matrix = dst_stride;
}

template <class T, bool = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clears_unit_flags = false) {
  engine::cube_state->scales = scales.data;
  if (clears_unit_flags) engine::cube_state->clear_unit_flags();
}

template <class T>
void SetFixPipeConfig(const LocalTensor<T>& /*for ReLU*/, const LocalTensor<T>& scales,
                      bool clears_unit_flags = false) {
  SetFixPipeConfig(scales, clears_unit_flags);
}

}  // namespace AscendC
