// DataCopy and DataCopyPad, and the state of a core that changes what they do.
#pragma once

#include "../calls/copies.h"
#include "tensors.h"

namespace npubench_cpu::ascend {

template <class T>
Ends ends_of(const Elements<T>& to, const Elements<T>& from) {
  // A type of the user's own moves as the integer of its size.
  constexpr Type kBySize[] = {Type::uint8, Type::uint16, Type::uint32, Type::uint64};
  return {type_of<T> == Type::other ? kBySize[__builtin_ctz(sizeof(T)) & 3] : type_of<T>, to.data, from.data};
}

template <class T>
uint64_t bits_of_value(T value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T value_of_bits(uint64_t bits) {
  T value;
  __builtin_memcpy((void*)&value, &bits, sizeof value);
  return value;
}

// A parameter that converts its argument to T, and takes no part in deducing T.
template <class T>
using Converted = std::common_type_t<T>;

}  // namespace npubench_cpu::ascend

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct DataCopyPadParams {
  bool isPad = false;
  engine::Field8 leftPadding = 0, rightPadding = 0;
  uint64_t paddingValue = 0;

  constexpr DataCopyPadParams() = default;
  constexpr DataCopyPadParams(bool is_padded, engine::Field8 left, engine::Field8 right, uint64_t value)
      : isPad(is_padded), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

template <class T>
struct DataCopyPadExtParams {
  bool isPad = false;
  engine::Field8 leftPadding = 0, rightPadding = 0;
  T paddingValue{};

  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool is_padded, engine::Field8 left, engine::Field8 right, T value)
      : isPad(is_padded), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

#define NPUBENCH_COPIES(To, From)                                                                   \
  template <class T>                                                                                \
  void DataCopy(const To<T>& dst, const From<T>& src, int64_t count) {                              \
    engine::copy_elements(engine::ends_of(dst, src), count);                                        \
  }                                                                                                 \
  template <class T>                                                                                \
  void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& blocks) {               \
    engine::copy_blocks(engine::ends_of(dst, src), blocks);                                         \
  }                                                                                                 \
  template <class T>                                                                                \
  void DataCopy(const To<T>& dst, const From<T>& src, const SliceInfo to[], const SliceInfo from[], \
                uint32_t rank = 1) {                                                                \
    engine::copy_slices(engine::ends_of(dst, src), to, from, rank);                                 \
  }
NPUBENCH_COPIES(LocalTensor, GlobalTensor)
NPUBENCH_COPIES(GlobalTensor, LocalTensor)
NPUBENCH_COPIES(LocalTensor, LocalTensor)
#undef NPUBENCH_COPIES

template <class T, bool kHasSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& matrices) {
  if (kHasSmallC0) engine::lacks("DataCopy with enableSmallC0");
  engine::copy_nd_to_nz(engine::ends_of(dst, src), matrices);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& matrices) {
  engine::copy_nz_to_nd(engine::ends_of(dst, src), matrices);
}

template <class T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& rows,
                 const DataCopyPadExtParams<T>& pad) {
  const engine::Padding padding{pad.leftPadding.given * int64_t(sizeof(T)), pad.rightPadding.given * int64_t(sizeof(T)),
                                pad.isPad, engine::bits_of_value(pad.paddingValue)};
  engine::copy_unaligned(engine::ends_of(dst, src), rows, padding, kMode == PaddingMode::Compact);
}

template <class T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& rows) {
  engine::copy_unaligned(engine::ends_of(dst, src), rows, {}, kMode == PaddingMode::Compact);
}

// The older forms, whose length has only 16 bits.
template <class T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& rows,
                 const DataCopyPadParams& pad) {
  const engine::Padding padding{pad.leftPadding.given * int64_t(sizeof(T)), pad.rightPadding.given * int64_t(sizeof(T)),
                                pad.isPad, pad.paddingValue};
  engine::copy_unaligned(engine::ends_of(dst, src), rows, padding, kMode == PaddingMode::Compact);
}

template <class T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& rows) {
  engine::copy_unaligned(engine::ends_of(dst, src), rows, {}, kMode == PaddingMode::Compact);
}

template <class T, TPosition = TPosition::MAX>
void SetPadValue(T value) {
  engine::set_pad_value(engine::bits_of_value(value));
}

inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType way) {
  engine::set_loop_mode(way == DataCopyMVType::OUT_TO_UB, loops);
}

inline void ResetLoopModePara(DataCopyMVType way) { engine::reset_loop_mode(way == DataCopyMVType::OUT_TO_UB); }

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

template <uint8_t kRank>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[kRank] = {};
  uint32_t loopDstStride[kRank] = {}, loopSize[kRank] = {};
  uint8_t loopLpSize[kRank] = {}, loopRpSize[kRank] = {};
};

template <class T, uint8_t kRank>
struct NdDmaParams {
  NdDmaLoopInfo<kRank> loopInfo;
  T constantValue;
};

// The older names.
using MultiCopyConfig = NdDmaConfig;
template <uint8_t kRank>
using MultiCopyLoopInfo = NdDmaLoopInfo<kRank>;
template <class T, uint8_t kRank>
using MultiCopyParams = NdDmaParams<T, kRank>;

template <class T, uint8_t kRank, const NdDmaConfig& kConfig = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, kRank>& shape) {
  static_assert(kRank >= 1 && kRank <= 5, "an NDDMA copy has 1 to 5 dimensions");
  const NdDmaLoopInfo<kRank>& loops = shape.loopInfo;
  engine::Dimension dimensions[kRank];
  for (int axis = 0; axis < kRank; ++axis)
    dimensions[axis] = {loops.loopSize[axis], int64_t(loops.loopSrcStride[axis]), loops.loopDstStride[axis],
                        kConfig.loopLpSize == kConfig.unsetPad ? loops.loopLpSize[axis] : kConfig.loopLpSize,
                        kConfig.loopRpSize == kConfig.unsetPad ? loops.loopRpSize[axis] : kConfig.loopRpSize};
  engine::copy_dimensions(engine::ends_of(dst, src), dimensions, kRank,
                          kConfig.isNearestValueMode ? nullptr : &shape.constantValue);
}

// Here NDDMA has no cache, so it always reads what this call would make it read.
inline void NdDmaDci() {}

template <class T>
void SetAtomicAdd() {
  engine::set_dma_atomic("SetAtomicAdd", engine::Instruction::add, engine::type_of<T>);
}

template <class T>
void SetAtomicMax() {
  engine::set_dma_atomic("SetAtomicMax", engine::Instruction::max, engine::type_of<T>);
}

template <class T>
void SetAtomicMin() {
  engine::set_dma_atomic("SetAtomicMin", engine::Instruction::min, engine::type_of<T>);
}

template <class T>
void SetAtomicType() {
  engine::set_dma_atomic("SetAtomicType", engine::dma_atomic->instruction, engine::type_of<T>);
}

inline void DisableDmaAtomic() { engine::dma_atomic->instruction = engine::Instruction::none; }
inline void SetAtomicNone() { DisableDmaAtomic(); }

}  // namespace AscendC
