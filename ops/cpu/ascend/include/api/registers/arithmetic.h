// The calls of Reg:: that compute with lanes.
#pragma once

#include "types.h"

namespace AscendC::Reg {

using LogAlgo = LnAlgo;
using Log2Algo = LnAlgo;
using Log10Algo = LnAlgo;
using AscendC::DivAlgo;
using AscendC::ExpAlgo;
using AscendC::LnAlgo;
using AscendC::SqrtAlgo;

template <class Algo>
struct SpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  Algo algo = Algo::INTRINSIC;
};

template <class Algo>
struct SpecificModeWithPrecision {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  Algo algo = Algo::INTRINSIC;
};

using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = LnSpecificMode;
using Log2SpecificMode = LnSpecificMode;
using Log10SpecificMode = LnSpecificMode;
using DivSpecificMode = SpecificModeWithPrecision<DivAlgo>;
using SqrtSpecificMode = SpecificModeWithPrecision<SqrtAlgo>;

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait kDefaultCastTrait{RegLayout::ZERO};

enum class ReduceType { SUM, MAX, MIN };
enum class PairReduce { SUM };

}  // namespace AscendC::Reg

namespace npubench_cpu::ascend {

constexpr Mode mode_of(AscendC::Reg::MaskMergeMode mode) {
  return {mode == AscendC::Reg::MaskMergeMode::MERGING, false};
}

template <class Specific>
constexpr Mode mode_of(const Specific* mode) {
  return {mode_of(mode->mrgMode).is_merging, keeps_subnormals(mode->algo)};
}

template <auto kMode>
inline constexpr Mode kModeOf = mode_of(kMode);

constexpr Instruction reduction_of(AscendC::Reg::ReduceType type) {
  return type == AscendC::Reg::ReduceType::SUM   ? Instruction::reduce_sum
         : type == AscendC::Reg::ReduceType::MAX ? Instruction::reduce_max
                                                 : Instruction::reduce_min;
}

}  // namespace npubench_cpu::ascend

namespace AscendC::Reg {

#define NPUBENCH_UNARY(Name, instruction)                                                                             \
  template <class T = DefaultType, auto kMode = MaskMergeMode::ZEROING, class R>                                      \
  NPUBENCH_WRAPPER void Name(R& dst, const R& src, const MaskReg& mask) {                                             \
    engine::compute_register(#Name, engine::Instruction::instruction, engine::kModeOf<kMode>, dst, &mask, {src.reg}); \
  }
NPUBENCH_UNARY(Abs, abs)
NPUBENCH_UNARY(Neg, neg)
NPUBENCH_UNARY(Relu, relu)
NPUBENCH_UNARY(Not, bit_not)
NPUBENCH_UNARY(Exp, exp)
NPUBENCH_UNARY(Ln, ln)
NPUBENCH_UNARY(Log, ln)
NPUBENCH_UNARY(Log2, log2)
NPUBENCH_UNARY(Log10, log10)
NPUBENCH_UNARY(Sqrt, sqrt)
#undef NPUBENCH_UNARY

// The sources come last, in the order in which the instruction takes them.
#define NPUBENCH_BINARY(Name, instruction, ...)                                                           \
  template <class T = DefaultType, auto kMode = MaskMergeMode::ZEROING, class R>                          \
  NPUBENCH_WRAPPER void Name(R& dst, const R& src0, const R& src1, const MaskReg& mask) {                 \
    engine::compute_register(#Name, engine::Instruction::instruction, engine::kModeOf<kMode>, dst, &mask, \
                             __VA_ARGS__);                                                                \
  }
NPUBENCH_BINARY(Add, add, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Sub, sub, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Mul, mul, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Div, div, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Max, max, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Min, min, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(And, bit_and, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Or, bit_or, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Xor, bit_xor, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(Prelu, leaky_relu, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(AbsSub, abs_sub, {src0.reg}, {src1.reg})
NPUBENCH_BINARY(MulAddDst, multiply_add, {src0.reg}, {src1.reg}, {dst.reg})
NPUBENCH_BINARY(MulDstAdd, multiply_add, {dst.reg}, {src0.reg}, {src1.reg})
#undef NPUBENCH_BINARY

#define NPUBENCH_WITH_SCALAR(Name, instruction, third)                                                               \
  template <class T = DefaultType, class Scalar, MaskMergeMode kMode = MaskMergeMode::ZEROING, class R>              \
  NPUBENCH_WRAPPER void Name(R& dst, const R& src, Scalar scalar, const MaskReg& mask) {                             \
    const auto value = static_cast<typename R::ActualT>(scalar);                                                     \
    engine::compute_register(#Name, engine::Instruction::instruction, engine::kModeOf<kMode>, dst, &mask, {src.reg}, \
                             {nullptr, &value}, {third});                                                            \
  }
NPUBENCH_WITH_SCALAR(Adds, add, nullptr)
NPUBENCH_WITH_SCALAR(Muls, mul, nullptr)
NPUBENCH_WITH_SCALAR(Maxs, max, nullptr)
NPUBENCH_WITH_SCALAR(Mins, min, nullptr)
NPUBENCH_WITH_SCALAR(LeakyRelu, leaky_relu, nullptr)
NPUBENCH_WITH_SCALAR(ShiftLefts, shift_left, nullptr)
NPUBENCH_WITH_SCALAR(ShiftRights, shift_right, nullptr)
NPUBENCH_WITH_SCALAR(Axpy, multiply_add, dst.reg)
#undef NPUBENCH_WITH_SCALAR

#define NPUBENCH_SHIFT(Name, instruction)                                                                            \
  template <class T = DefaultType, class U = DefaultType, MaskMergeMode kMode = MaskMergeMode::ZEROING, class R,     \
            class Amounts>                                                                                           \
  NPUBENCH_WRAPPER void Name(R& dst, const R& src, const Amounts& amounts, const MaskReg& mask) {                    \
    static_assert(sizeof(typename R::ActualT) == sizeof(typename Amounts::ActualT) && sizeof(R) == sizeof(Amounts),  \
                  "the amounts of a shift must be as wide as its values");                                           \
    engine::compute_register(#Name, engine::Instruction::instruction, engine::kModeOf<kMode>, dst, &mask, {src.reg}, \
                             {amounts.reg});                                                                         \
  }
NPUBENCH_SHIFT(ShiftLeft, shift_left)
NPUBENCH_SHIFT(ShiftRight, shift_right)
#undef NPUBENCH_SHIFT

#define NPUBENCH_WITH_CARRY(Name, instruction)                                                                    \
  template <class T = DefaultType, class R>                                                                       \
  NPUBENCH_WRAPPER void Name(MaskReg& carry, R& dst, const R& src0, const R& src1, const MaskReg& mask) {         \
    engine::add_with_carry(#Name, engine::Instruction::instruction, carry, dst, src0, src1, nullptr, mask);       \
  }                                                                                                               \
  template <class T = DefaultType, class R>                                                                       \
  NPUBENCH_WRAPPER void Name##C(MaskReg& carry, R& dst, const R& src0, const R& src1, const MaskReg& carry_in,    \
                                const MaskReg& mask) {                                                            \
    engine::add_with_carry(#Name "C", engine::Instruction::instruction, carry, dst, src0, src1, &carry_in, mask); \
  }
NPUBENCH_WITH_CARRY(Add, add)
NPUBENCH_WITH_CARRY(Sub, sub)
#undef NPUBENCH_WITH_CARRY

template <class T = DefaultType, class U = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, class R, class Part,
          const RegTrait& kTrait>
NPUBENCH_WRAPPER void Abs(R& dst, const RegTensor<Complex<Part>, kTrait>& src, const MaskReg& mask) {
  engine::complex_magnitude("Abs", dst, src, mask);
}

template <class T = DefaultType, class R>
NPUBENCH_WRAPPER void Mull(R& low, R& high, const R& src0, const R& src1, const MaskReg& mask) {
  engine::multiply_long("Mull", low, high, src0, src1, mask);
}

template <class T = DefaultType, class U = DefaultType, RegLayout kLayout = RegLayout::ZERO,
          MaskMergeMode = MaskMergeMode::ZEROING, class To, class From>
NPUBENCH_WRAPPER void ExpSub(To& dst, const From& src0, const From& src1, const MaskReg& mask) {
  engine::exp_of_difference("ExpSub", int(kLayout), dst, src0, src1, mask);
}

template <class T = DefaultType, class U = DefaultType, class Scalar, RegLayout kLayout = RegLayout::ZERO, class To,
          class From>
NPUBENCH_WRAPPER void MulsCast(To& dst, const From& src, Scalar scalar, const MaskReg& mask) {
  engine::scale_and_cast("MulsCast", int(kLayout), dst, src, scalar, mask);
}

template <class T = DefaultType, class U = DefaultType, const CastTrait& kTrait = kDefaultCastTrait, class To,
          class From>
NPUBENCH_WRAPPER void Cast(To& dst, const From& src, const MaskReg& mask) {
  constexpr engine::CastMode mode{int(kTrait.layoutMode), engine::rounding_of(kTrait.roundMode),
                                  kTrait.satMode == SatMode::SAT ? engine::Saturation::on : engine::Saturation::off,
                                  kTrait.mrgMode == MaskMergeMode::MERGING};
  engine::cast_register("Cast", mode, dst, src, mask);
}

template <class T = DefaultType, RoundMode kRounding = RoundMode::CAST_NONE, MaskMergeMode = MaskMergeMode::ZEROING,
          class R>
NPUBENCH_WRAPPER void Truncate(R& dst, const R& src, const MaskReg& mask) {
  engine::round_register("Truncate", engine::rounding_of(kRounding), dst, src, mask);
}

template <class T = DefaultType, CMPMODE kMode = CMPMODE::EQ, class R>
NPUBENCH_WRAPPER void Compare(MaskReg& dst, const R& src0, const R& src1, const MaskReg& mask) {
  engine::compare_registers("Compare", engine::Comparison(kMode), dst, src0, {src1.reg}, mask);
}

template <class T = DefaultType, CMPMODE kMode = CMPMODE::EQ, class R, class Scalar>
NPUBENCH_WRAPPER void Compares(MaskReg& dst, const R& src, Scalar scalar, const MaskReg& mask) {
  const auto value = static_cast<typename R::ActualT>(scalar);
  engine::compare_registers("Compares", engine::Comparison(kMode), dst, src, {nullptr, &value}, mask);
}

template <ReduceType kType = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode = MaskMergeMode::ZEROING, class To, class From>
NPUBENCH_WRAPPER void Reduce(To& dst, const From& src, const MaskReg& mask) {
  engine::reduce_register("Reduce", engine::reduction_of(kType), engine::Group::whole, dst, src, mask);
}

template <ReduceType kType = ReduceType::SUM, class T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, class To,
          class From>
NPUBENCH_WRAPPER void ReduceDataBlock(To& dst, const From& src, const MaskReg& mask) {
  engine::reduce_register("ReduceDataBlock", engine::reduction_of(kType), engine::Group::block, dst, src, mask);
}

template <PairReduce = PairReduce::SUM, class T = DefaultType, MaskMergeMode = MaskMergeMode::ZEROING, class R>
NPUBENCH_WRAPPER void PairReduceElem(R& dst, const R& src, const MaskReg& mask) {
  engine::reduce_register("PairReduceElem", engine::Instruction::reduce_sum, engine::Group::pair, dst, src, mask);
}

}  // namespace AscendC::Reg
