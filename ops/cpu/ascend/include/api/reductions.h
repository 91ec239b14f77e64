// Reductions of a whole tensor, and of each repeat, block or pair of one.
#pragma once

#include "../calls/reductions.h"
#include "masks.h"

namespace AscendC {

enum class ReduceType { SUM, MAX, MIN };
// In the order of the engine's Order.
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace npubench_cpu::ascend {

constexpr Instruction instruction_of(AscendC::ReduceType type) {
  return type == AscendC::ReduceType::SUM   ? Instruction::reduce_sum
         : type == AscendC::ReduceType::MAX ? Instruction::reduce_max
                                            : Instruction::reduce_min;
}

}  // namespace npubench_cpu::ascend

namespace AscendC {

#define NPUBENCH_TENSORS const LocalTensor<T>&dst, const LocalTensor<U>&src
#define NPUBENCH_STRIDES engine::Field16 dst_stride, engine::Field16 block_stride, engine::Field16 repeat_stride
#define NPUBENCH_REDUCE(Name, type, part, ...)                                                                     \
  engine::reduce_parts(                                                                                            \
      #Name, engine::instruction_of(type), engine::Part::part,                                                     \
      engine::repeated(kSetsMask, mask, repeats.bounded(), {}, {block_stride.bounded(), repeat_stride.bounded()}), \
      engine::tensor(dst), engine::tensor(src), dst_stride.bounded(), ##__VA_ARGS__)

template <ReduceType kType, class T, class U, bool kSetsMask = true>
void ReduceRepeat(NPUBENCH_TENSORS, engine::MaskArgument mask, engine::Field8 repeats, NPUBENCH_STRIDES,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
  NPUBENCH_REDUCE(ReduceRepeat, kType, repeat, engine::Order(order));
}

template <ReduceType kType, class T, class U, bool kSetsMask = true>
void ReduceDataBlock(NPUBENCH_TENSORS, engine::MaskArgument mask, engine::Field8 repeats, NPUBENCH_STRIDES) {
  NPUBENCH_REDUCE(ReduceDataBlock, kType, block);
}

template <ReduceType kType, class T, class U, bool kSetsMask = true>
void ReducePairElem(NPUBENCH_TENSORS, engine::MaskArgument mask, engine::Field8 repeats, NPUBENCH_STRIDES) {
  static_assert(kType == ReduceType::SUM, "ReducePairElem only adds");
  NPUBENCH_REDUCE(ReducePairElem, kType, pair);
}

// The older names. Those for blocks and pairs take the repeats before the mask.
#define NPUBENCH_OLDER_NAMES(Suffix, kType)                                                                         \
  template <class T, bool kSetsMask = true, class U>                                                                \
  void WholeReduce##Suffix(NPUBENCH_TENSORS, engine::MaskArgument mask, engine::Field8 repeats, NPUBENCH_STRIDES,   \
                           ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                    \
    NPUBENCH_REDUCE(WholeReduce##Suffix, ReduceType::kType, repeat, engine::Order(order));                          \
  }                                                                                                                 \
  template <class T, bool kSetsMask = true, class U>                                                                \
  void BlockReduce##Suffix(NPUBENCH_TENSORS, engine::Field8 repeats, engine::MaskArgument mask, NPUBENCH_STRIDES) { \
    NPUBENCH_REDUCE(BlockReduce##Suffix, ReduceType::kType, block);                                                 \
  }
NPUBENCH_OLDER_NAMES(Sum, SUM)
NPUBENCH_OLDER_NAMES(Max, MAX)
NPUBENCH_OLDER_NAMES(Min, MIN)

template <class T, bool kSetsMask = true, class U>
void PairReduceSum(NPUBENCH_TENSORS, engine::Field8 repeats, engine::MaskArgument mask, NPUBENCH_STRIDES) {
  NPUBENCH_REDUCE(PairReduceSum, ReduceType::SUM, pair);
}

template <class T, bool kSetsMask = true, class U>
void RepeatReduceSum(NPUBENCH_TENSORS, engine::Field8 repeats, engine::MaskArgument mask, int32_t /*unused*/,
                     engine::Field16 block_stride, engine::Field16 dst_stride, engine::Field16 repeat_stride) {
  NPUBENCH_REDUCE(RepeatReduceSum, ReduceType::SUM, repeat);
}

#define NPUBENCH_WHOLE(Name, kType)                                                                                  \
  template <class T, bool kSetsMask = true>                                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, int64_t count,      \
            bool wants_index = false) {                                                                              \
    engine::reduce_whole(#Name, engine::instruction_of(ReduceType::kType), engine::first_elements(count, kSetsMask), \
                         engine::tensor(dst), engine::tensor(src), engine::tensor(scratch), wants_index);            \
  }                                                                                                                  \
  template <class T>                                                                                                 \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,                     \
            engine::MaskArgument mask, int64_t repeats, engine::Field16 repeat_stride, bool wants_index = false) {   \
    engine::reduce_whole(#Name, engine::instruction_of(ReduceType::kType),                                           \
                         engine::repeated(true, mask, {repeats, INT32_MAX}, {}, {{1, 1}, repeat_stride.bounded()}),  \
                         engine::tensor(dst), engine::tensor(src), engine::tensor(scratch), wants_index);            \
  }
NPUBENCH_WHOLE(ReduceSum, SUM)
NPUBENCH_WHOLE(ReduceMax, MAX)
NPUBENCH_WHOLE(ReduceMin, MIN)

#undef NPUBENCH_WHOLE
#undef NPUBENCH_OLDER_NAMES
#undef NPUBENCH_REDUCE
#undef NPUBENCH_STRIDES
#undef NPUBENCH_TENSORS

template <class T>
T GetReduceRepeatSumSpr() {
  return engine::value_of_bits<T>(engine::last_reduction("GetReduceRepeatSumSpr").sum);
}

// The index comes as the bits of a T.
template <class T>
void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  const engine::Reduced last = engine::last_reduction("GetReduceRepeatMaxMinSpr");
  value = engine::value_of_bits<T>(last.extreme);
  index = engine::value_of_bits<T>(last.index);
}

template <class T>
T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

template <class T>
void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC
