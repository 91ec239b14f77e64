// What the vector calls on tensors take beside their operands: masks, repeats and strides.
#pragma once

#include "../calls/vectors.h"
#include "copies.h"
#include "modes.h"

namespace AscendC {

constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, MAX_REPEAT_TIMES = 255;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {}, FULL_MASK = ~0ull;

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { engine::set_mask_mode(true); }
inline void SetMaskNorm() { engine::set_mask_mode(false); }
inline void ResetMask() { engine::reset_mask(); }

template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  engine::set_mask(high, low);
}

template <class T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  if (kMode == MaskMode::COUNTER) engine::set_mask(0, length);
  else engine::set_mask_length(length);
}

struct UnaryRepeatParams {
  engine::Field16 dstBlkStride = 1, srcBlkStride = 1;
  engine::Field8 dstRepStride = 8, srcRepStride = 8;
  bool halfBlock = false;
  uint32_t blockNumber = 8;
  bool repeatStrideMode = false, strideSizeMode = false;

  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(engine::Field16 dst_block, engine::Field16 src_block, engine::Field8 dst_repeat,
                              engine::Field8 src_repeat, bool is_high_half = false)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat),
        halfBlock(is_high_half) {}
};

struct BinaryRepeatParams {
  engine::Field8 dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
  engine::Field8 dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
  uint32_t blockNumber = 8;
  bool repeatStrideMode = false, strideSizeMode = false;

  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(engine::Field8 dst_block, engine::Field8 a_block, engine::Field8 b_block,
                               engine::Field8 dst_repeat, engine::Field8 a_repeat, engine::Field8 b_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(a_block),
        src1BlkStride(b_block),
        dstRepStride(dst_repeat),
        src0RepStride(a_repeat),
        src1RepStride(b_repeat) {}
};

// Which of two tensors is the one whose first element serves as the scalar.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

}  // namespace AscendC

namespace npubench_cpu::ascend {

inline Extent repeated(bool sets_mask, MaskArgument mask, Field8 repeats, const AscendC::UnaryRepeatParams& strides) {
  const Strides source{strides.srcBlkStride.bounded(), strides.srcRepStride.bounded()};
  return repeated(sets_mask, mask, repeats.bounded(), {strides.dstBlkStride.bounded(), strides.dstRepStride.bounded()},
                  source, source);
}

inline Extent repeated(bool sets_mask, MaskArgument mask, Field8 repeats, const AscendC::BinaryRepeatParams& strides) {
  return repeated(sets_mask, mask, repeats.bounded(), {strides.dstBlkStride.bounded(), strides.dstRepStride.bounded()},
                  {strides.src0BlkStride.bounded(), strides.src0RepStride.bounded()},
                  {strides.src1BlkStride.bounded(), strides.src1RepStride.bounded()});
}

template <class T>
Operand tensor(const AscendC::LocalTensor<T>& tensor) {
  return {Operand::Kind::tensor, type_of<T>, tensor.data};
}

template <class T, class Number>
Operand number(const Number& value) {
  return {Operand::Kind::number, type_of<T>, nullptr, bits_of_value<T>(static_cast<T>(value))};
}

template <class>
inline constexpr bool is_tensor = false;
template <class T>
inline constexpr bool is_tensor<AscendC::LocalTensor<T>> = true;

// One of the two sources of a call such as Adds, where either may be the scalar.
template <class T, bool kIsScalar, class Source>
Operand either(const Source& source) {
  if constexpr (is_tensor<Source>) {
    static_assert(std::is_same_v<T, typename Source::PrimType>, "the operands of this call must have one type");
    return {kIsScalar ? Operand::Kind::element : Operand::Kind::tensor, type_of<T>, source.data};
  } else {
    return number<T>(source);
  }
}

template <class A, class B>
using ElementOfEither = typename std::conditional_t<is_tensor<A>, A, B>::PrimType;

// The last parameters of a call in its two forms, and the extent that each gives.
#define NPUBENCH_COUNTED engine::first_elements(count)
#define NPUBENCH_REPEATED engine::repeated(kSetsMask, mask, repeats, strides)
#define NPUBENCH_MASK(Strides) engine::MaskArgument mask, engine::Field8 repeats, const Strides &strides

// The two sources, as arguments for the engine.
#define NPUBENCH_EITHER(a, b, config)                                                                      \
  engine::either<engine::ElementOfEither<A, B>, engine::is_tensor<B> && config.scalarTensorIndex == 0>(a), \
      engine::either<engine::ElementOfEither<A, B>, engine::is_tensor<A> && config.scalarTensorIndex == 1>(b)

}  // namespace npubench_cpu::ascend
