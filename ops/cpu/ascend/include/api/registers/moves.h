// The calls of Reg:: that fill registers, or move their lanes about.
#pragma once

#include "types.h"

namespace AscendC::Reg {

enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

template <class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::MERGING, class R>
NPUBENCH_WRAPPER void Move(R& dst, const R& src, const MaskReg& mask) {
  static_assert(kMode == MaskMergeMode::MERGING, "Move takes only MaskMergeMode::MERGING");
  engine::compute_register("Move", engine::Instruction::move, {true}, dst, &mask, {src.reg});
}

template <class T = DefaultType, class R>
NPUBENCH_WRAPPER void Move(R& dst, const R& src) {
  engine::compute_register("Move", engine::Instruction::move, {}, dst, nullptr, {src.reg});
}

template <class T = DefaultType, class R>
NPUBENCH_WRAPPER void Select(R& dst, const R& if_set, const R& if_clear, const MaskReg& mask) {
  engine::select_registers("Select", dst, if_set, if_clear, mask);
}

template <class T = DefaultType, class Scalar, class R>
NPUBENCH_WRAPPER void Duplicate(R& dst, Scalar scalar) {
  const auto value = static_cast<typename R::ActualT>(scalar);
  engine::fill_register("Duplicate", false, dst, {nullptr, &value}, nullptr);
}

template <class T = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class Scalar, class R>
NPUBENCH_WRAPPER std::enable_if_t<!std::is_same_v<Scalar, R>> Duplicate(R& dst, Scalar scalar, const MaskReg& mask) {
  const auto value = static_cast<typename R::ActualT>(scalar);
  engine::fill_register("Duplicate", kMode == MaskMergeMode::MERGING, dst, {nullptr, &value}, &mask);
}

template <class T = DefaultType, HighLowPart kLane = HighLowPart::LOWEST, MaskMergeMode kMode = MaskMergeMode::ZEROING,
          class R>
NPUBENCH_WRAPPER void Duplicate(R& dst, const R& src, const MaskReg& mask) {
  static_assert(kLane == HighLowPart::LOWEST, "Duplicate takes only HighLowPart::LOWEST");
  engine::fill_register("Duplicate", kMode == MaskMergeMode::MERGING, dst, {src.reg}, &mask);
}

template <class T = DefaultType, IndexOrder kOrder = IndexOrder::INCREASE_ORDER, class Scalar, class R>
NPUBENCH_WRAPPER void Arange(R& dst, Scalar least) {
  const auto value = static_cast<typename R::ActualT>(least);
  engine::count_lanes("Arange", dst, &value, kOrder == IndexOrder::DECREASE_ORDER);
}

template <class T = DefaultType, class R>
NPUBENCH_WRAPPER void Interleave(R& dst0, R& dst1, const R& src0, const R& src1) {
  engine::interleave_registers("Interleave", false, dst0, dst1, src0, src1);
}

template <class T = DefaultType, class R>
NPUBENCH_WRAPPER void DeInterleave(R& dst0, R& dst1, const R& src0, const R& src1) {
  engine::interleave_registers("DeInterleave", true, dst0, dst1, src0, src1);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart kHalf = HighLowPart::LOWEST, class To, class From>
NPUBENCH_WRAPPER void Pack(To& dst, const From& src) {
  engine::pack_register("Pack", kHalf == HighLowPart::HIGHEST, dst, src);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart kHalf = HighLowPart::LOWEST, class To, class From>
NPUBENCH_WRAPPER void UnPack(To& dst, const From& src) {
  engine::unpack_register("UnPack", kHalf == HighLowPart::HIGHEST, dst, src);
}

template <class T = DefaultType, GatherMaskMode kMode = GatherMaskMode::NO_STORE_REG, class R>
NPUBENCH_WRAPPER void Squeeze(R& dst, const R& src, const MaskReg& mask) {
  engine::squeeze_register("Squeeze", kMode == GatherMaskMode::STORE_REG, dst, src, mask);
}

template <class T = DefaultType, class R>
NPUBENCH_WRAPPER void Unsqueeze(R& dst, const MaskReg& mask) {
  engine::count_active_before("Unsqueeze", dst, mask);
}

template <class T = DefaultType, class U = DefaultType, class R, class Indices>
NPUBENCH_WRAPPER void Gather(R& dst, const R& src, const Indices& indices) {
  engine::permute_register("Gather", dst, src, indices);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType kBins, HistogramsType kType, class From,
          class To>
NPUBENCH_WRAPPER void Histograms(To& dst, const From& src, const MaskReg& mask) {
  engine::add_to_histogram("Histograms", kBins == HistogramsBinType::BIN1, kType == HistogramsType::ACCUMULATE, dst,
                           src, mask);
}

}  // namespace AscendC::Reg
