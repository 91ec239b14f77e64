// Compare, Select and GatherMask.
#pragma once

#include "masks.h"

namespace AscendC {

// In the order of the engine's SelectMode.
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, int64_t count) {
  engine::compare_tensors("Compare", engine::Comparison(mode), NPUBENCH_COUNTED, engine::tensor(dst), engine::tensor(a),
                          engine::tensor(b));
}

template <class T, class U, bool kSetsMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
             NPUBENCH_MASK(BinaryRepeatParams)) {
  engine::compare_tensors("Compare", engine::Comparison(mode), NPUBENCH_REPEATED, engine::tensor(dst),
                          engine::tensor(a), engine::tensor(b));
}

template <class T, bool kSetsMask = true>
void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, engine::MaskArgument mask,
             const BinaryRepeatParams& strides) {
  engine::compare_tensors("Compare", engine::Comparison(mode), engine::repeated(kSetsMask, mask, 1, strides), {},
                          engine::tensor(a), engine::tensor(b));
}

#define NPUBENCH_COMPARES_TEMPLATE                                                       \
  template <class = BinaryDefaultType, class = BinaryDefaultType, bool kSetsMask = true, \
            const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG, class U, class A, class B>
#define NPUBENCH_COMPARES(Name)                                                                                  \
  NPUBENCH_COMPARES_TEMPLATE                                                                                     \
  void Name(const LocalTensor<U>& dst, const A& a, const B& b, CMPMODE mode, int64_t count) {                    \
    engine::compare_tensors(#Name, engine::Comparison(mode), NPUBENCH_COUNTED, engine::tensor(dst),              \
                            NPUBENCH_EITHER(a, b, kConfig));                                                     \
  }                                                                                                              \
  NPUBENCH_COMPARES_TEMPLATE                                                                                     \
  void Name(const LocalTensor<U>& dst, const A& a, const B& b, CMPMODE mode, NPUBENCH_MASK(UnaryRepeatParams)) { \
    engine::compare_tensors(#Name, engine::Comparison(mode), NPUBENCH_REPEATED, engine::tensor(dst),             \
                            NPUBENCH_EITHER(a, b, kConfig));                                                     \
  }
NPUBENCH_COMPARES(Compares)
NPUBENCH_COMPARES(CompareScalar)
#undef NPUBENCH_COMPARES
#undef NPUBENCH_COMPARES_TEMPLATE

template <class T>
void GetCmpMask(const LocalTensor<T>& dst) {
  engine::move_compare_mask(engine::tensor(dst), false);
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src) {
  engine::move_compare_mask(engine::tensor(src), true);
}

}  // namespace AscendC

namespace npubench_cpu::ascend {

// In the mode with a scalar, one of two tensors gives its first element as that scalar.
template <const AscendC::BinaryConfig& kConfig, class T, class U, class A, class B>
void select_from(AscendC::SELMODE mode, const Extent& extent, const AscendC::LocalTensor<T>& dst,
                 const AscendC::LocalTensor<U>& bits, const A& a, const B& b) {
  if (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE)
    select(SelectMode(mode), extent, tensor(dst), tensor(bits), either < T,
           kConfig.scalarTensorIndex == 0 && is_tensor < B >> (a), either < T,
           kConfig.scalarTensorIndex == 1 && is_tensor < A >> (b));
  else select(SelectMode(mode), extent, tensor(dst), tensor(bits), either<T, false>(a), either<T, false>(b));
}

}  // namespace npubench_cpu::ascend

namespace AscendC {

template <class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG,
          class T, class U, class A, class B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& a, const B& b, SELMODE mode,
            int64_t count) {
  engine::select_from<kConfig>(mode, NPUBENCH_COUNTED, dst, bits, a, b);
}

template <class = BinaryDefaultType, class = BinaryDefaultType, bool kSetsMask = true,
          const BinaryConfig& kConfig = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& a, const B& b, SELMODE mode,
            NPUBENCH_MASK(BinaryRepeatParams)) {
  engine::select_from<kConfig>(mode, NPUBENCH_REPEATED, dst, bits, a, b);
}

// These two use the core's mask, and what SetCmpMask or Compare has left in CMPMASK.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, engine::Field8 repeats,
            const BinaryRepeatParams& strides) {
  engine::select(engine::SelectMode::tensor_and_scalar, engine::repeated(false, {}, repeats, strides),
                 engine::tensor(dst), engine::tensor(bits), engine::tensor(a), {});
}

template <class T, SELMODE kMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, engine::Field8 repeats,
            const BinaryRepeatParams& strides) {
  engine::select(engine::SelectMode(kMode), engine::repeated(false, {}, repeats, strides), engine::tensor(dst), {},
                 engine::tensor(a), engine::tensor(b));
}

struct GatherMaskParams {
  engine::Field8 src0BlockStride = 1;
  engine::Field16 repeatTimes = 0, src0RepeatStride = 8;
  engine::Field8 src1RepeatStride = 8;

  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(engine::Field8 block, engine::Field16 repeats, engine::Field16 repeat,
                             engine::Field8 pattern_repeat)
      : src0BlockStride(block), repeatTimes(repeats), src0RepeatStride(repeat), src1RepeatStride(pattern_repeat) {}
};

template <class T, class Pattern>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Pattern& pattern, bool is_counted,
                uint32_t count, const GatherMaskParams& shape, uint64_t& kept) {
  engine::Operand bits;
  int built_in = 0;
  if constexpr (engine::is_tensor<Pattern>) bits = engine::tensor(pattern);
  else built_in = pattern;
  kept = engine::gather_by_mask(
      engine::tensor(dst), engine::tensor(src), bits, built_in, is_counted, count, shape.repeatTimes.bounded(),
      {shape.src0BlockStride.bounded(), shape.src0RepeatStride.bounded()}, shape.src1RepeatStride.bounded());
}

// For a kernel that names the pattern's type.
template <class T, class U, class = std::enable_if_t<std::is_integral_v<U>>>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern, bool is_counted,
                uint32_t count, const GatherMaskParams& shape, uint64_t& kept) {
  GatherMask<T, LocalTensor<U>>(dst, src, pattern, is_counted, count, shape, kept);
}

}  // namespace AscendC
