// The calls of Reg:: that make masks.
#pragma once

#include "types.h"

namespace AscendC::Reg {

template <class T, MaskPattern kPattern = MaskPattern::ALL, const RegTrait& kTrait = RegTraitNumOne>
NPUBENCH_WRAPPER MaskReg CreateMask() {
  return engine::mask_of_pattern("CreateMask", engine::Pattern(kPattern),
                                 kTrait.REG_NUM * engine::kRegisterBytes / sizeof(T));
}

template <class T, const RegTrait& kTrait = RegTraitNumOne>
NPUBENCH_WRAPPER MaskReg UpdateMask(uint32_t& left) {
  return engine::mask_of_count("UpdateMask", left, kTrait.REG_NUM * engine::kRegisterBytes / sizeof(T));
}

template <class T>
NPUBENCH_WRAPPER MaskReg MoveMask() {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes a type of 16 or 32 bits");
  return engine::mask_of_core("MoveMask", sizeof(T));
}

template <class T = DefaultType, int16_t kPart, class R>
NPUBENCH_WRAPPER void MaskGenWithRegTensor(MaskReg& dst, const R& src) {
  engine::mask_from_register("MaskGenWithRegTensor", dst, src, kPart);
}

#define NPUBENCH_OF_TWO_MASKS(Name, instruction)                                                            \
  NPUBENCH_WRAPPER void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
    engine::combine_masks(#Name, engine::Instruction::instruction, dst, src0, &src1, &mask);                \
  }
NPUBENCH_OF_TWO_MASKS(And, bit_and)
NPUBENCH_OF_TWO_MASKS(Or, bit_or)
NPUBENCH_OF_TWO_MASKS(Xor, bit_xor)
NPUBENCH_OF_TWO_MASKS(Select, select)
#undef NPUBENCH_OF_TWO_MASKS

NPUBENCH_WRAPPER void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  engine::combine_masks("Not", engine::Instruction::bit_not, dst, src, nullptr, &mask);
}

NPUBENCH_WRAPPER void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  engine::combine_masks("Move", engine::Instruction::move, dst, src, nullptr, &mask);
}

NPUBENCH_WRAPPER void Move(MaskReg& dst, const MaskReg& src) {
  engine::combine_masks("Move", engine::Instruction::move, dst, src, nullptr, nullptr);
}

template <class T>
NPUBENCH_WRAPPER void Interleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {
  engine::interleave_masks("Interleave", false, sizeof(T), dst0, dst1, src0, src1);
}

template <class T>
NPUBENCH_WRAPPER void DeInterleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {
  engine::interleave_masks("DeInterleave", true, sizeof(T), dst0, dst1, src0, src1);
}

template <HighLowPart kHalf = HighLowPart::LOWEST>
NPUBENCH_WRAPPER void Pack(MaskReg& dst, const MaskReg& src) {
  engine::pack_mask("Pack", kHalf == HighLowPart::HIGHEST, dst, src);
}

template <HighLowPart kHalf = HighLowPart::LOWEST>
NPUBENCH_WRAPPER void UnPack(MaskReg& dst, const MaskReg& src) {
  engine::unpack_mask("UnPack", kHalf == HighLowPart::HIGHEST, dst, src);
}

}  // namespace AscendC::Reg
