// The C API's registers, and its calls that work on registers alone.
#pragma once

#include "../registers/types.h"

#define NPUBENCH_VECTOR_OF(T) using vector_##T = AscendC::Reg::RegTensor<T>;
NPUBENCH_VECTOR_OF(int4x2_t)
NPUBENCH_VECTOR_OF(int8_t)
NPUBENCH_VECTOR_OF(uint8_t)
NPUBENCH_VECTOR_OF(int16_t)
NPUBENCH_VECTOR_OF(uint16_t)
NPUBENCH_VECTOR_OF(int32_t)
NPUBENCH_VECTOR_OF(uint32_t)
NPUBENCH_VECTOR_OF(int64_t)
NPUBENCH_VECTOR_OF(uint64_t)
NPUBENCH_VECTOR_OF(fp4x2_e2m1_t)
NPUBENCH_VECTOR_OF(fp4x2_e1m2_t)
NPUBENCH_VECTOR_OF(fp8_e4m3fn_t)
NPUBENCH_VECTOR_OF(fp8_e5m2_t)
NPUBENCH_VECTOR_OF(fp8_e8m0_t)
NPUBENCH_VECTOR_OF(hifloat8_t)
NPUBENCH_VECTOR_OF(half)
NPUBENCH_VECTOR_OF(bfloat16_t)
NPUBENCH_VECTOR_OF(float)
#undef NPUBENCH_VECTOR_OF
using vector_bool = npubench_cpu::ascend::MaskRegister;

namespace npubench_cpu::ascend {

template <class T>
using VectorOf = AscendC::Reg::RegTensor<T>;
// A scalar converts to the type of the lanes.
template <class T>
using ScalarOf = typename VectorOf<T>::ActualT;

}  // namespace npubench_cpu::ascend

// The names of the C API are global. They are written here, where the engine's own are in sight.
namespace npubench_cpu::ascend::c_api {

// In the order of the engine's Pattern.
enum MaskPatternName {
  PAT_ALL,
  PAT_VL1,
  PAT_VL2,
  PAT_VL3,
  PAT_VL4,
  PAT_VL8,
  PAT_VL16,
  PAT_VL32,
  PAT_VL64,
  PAT_VL128,
  PAT_M3,
  PAT_M4,
  PAT_H,
  PAT_Q,
  PAT_ALLF = 15
};

#define NPUBENCH_ON_LANES(name, parameters, body) \
  template <class T>                              \
  NPUBENCH_WRAPPER void name parameters {         \
    const char* const call = #name;               \
    body;                                         \
  }
#define NPUBENCH_ON_MASKS(name, parameters, body) \
  NPUBENCH_WRAPPER void name parameters {         \
    const char* const call = #name;               \
    body;                                         \
  }
#define NPUBENCH_OF_ONE(name, body) \
  NPUBENCH_ON_LANES(name, (VectorOf<T> & dst, const VectorOf<T>& src, const MaskRegister& mask), body)
#define NPUBENCH_OF_TWO(name, body) \
  NPUBENCH_ON_LANES(                \
      name, (VectorOf<T> & dst, const VectorOf<T>& src0, const VectorOf<T>& src1, const MaskRegister& mask), body)

#define NPUBENCH_UNARY(name, instruction) \
  NPUBENCH_OF_ONE(name, compute_register(call, Instruction::instruction, {}, dst, &mask, {src.reg}))
NPUBENCH_UNARY(asc_abs, abs)
NPUBENCH_UNARY(asc_neg, neg)
NPUBENCH_UNARY(asc_relu, relu)
NPUBENCH_UNARY(asc_not, bit_not)
NPUBENCH_UNARY(asc_exp, exp)
NPUBENCH_UNARY(asc_ln, ln)
NPUBENCH_UNARY(asc_sqrt, sqrt)
#undef NPUBENCH_UNARY

#define NPUBENCH_BINARY(name, instruction) \
  NPUBENCH_OF_TWO(name, compute_register(call, Instruction::instruction, {}, dst, &mask, {src0.reg}, {src1.reg}))
NPUBENCH_BINARY(asc_add, add)
NPUBENCH_BINARY(asc_sub, sub)
NPUBENCH_BINARY(asc_mul, mul)
NPUBENCH_BINARY(asc_div, div)
NPUBENCH_BINARY(asc_max, max)
NPUBENCH_BINARY(asc_min, min)
NPUBENCH_BINARY(asc_and, bit_and)
NPUBENCH_BINARY(asc_or, bit_or)
NPUBENCH_BINARY(asc_xor, bit_xor)
NPUBENCH_BINARY(asc_prelu, leaky_relu)
NPUBENCH_BINARY(asc_abs_sub, abs_sub)
#undef NPUBENCH_BINARY

#define NPUBENCH_WITH_SCALAR(name, instruction, third)                                                \
  NPUBENCH_ON_LANES(                                                                                  \
      name, (VectorOf<T> & dst, const VectorOf<T>& src, ScalarOf<T> value, const MaskRegister& mask), \
      compute_register(call, Instruction::instruction, {}, dst, &mask, {src.reg}, {nullptr, &value}, {third}))
NPUBENCH_WITH_SCALAR(asc_add_scalar, add, nullptr)
NPUBENCH_WITH_SCALAR(asc_mul_scalar, mul, nullptr)
NPUBENCH_WITH_SCALAR(asc_max_scalar, max, nullptr)
NPUBENCH_WITH_SCALAR(asc_min_scalar, min, nullptr)
NPUBENCH_WITH_SCALAR(asc_leakyrelu, leaky_relu, nullptr)
NPUBENCH_WITH_SCALAR(asc_shiftleft_scalar, shift_left, nullptr)
NPUBENCH_WITH_SCALAR(asc_shiftright_scalar, shift_right, nullptr)
NPUBENCH_WITH_SCALAR(asc_axpy, multiply_add, dst.reg)
#undef NPUBENCH_WITH_SCALAR

#define NPUBENCH_SHIFT(name, instruction)                                                                       \
  NPUBENCH_ON_LANES(name,                                                                                       \
                    (VectorOf<T> & dst, const VectorOf<T>& src, const VectorOf<std::make_signed_t<T>>& amounts, \
                     const MaskRegister& mask),                                                                 \
                    compute_register(call, Instruction::instruction, {}, dst, &mask, {src.reg}, {amounts.reg}))
NPUBENCH_SHIFT(asc_shiftleft, shift_left)
NPUBENCH_SHIFT(asc_shiftright, shift_right)
#undef NPUBENCH_SHIFT

#define NPUBENCH_WITH_CARRY(name, instruction)                                                                  \
  NPUBENCH_ON_LANES(name,                                                                                       \
                    (MaskRegister & carry, VectorOf<T> & dst, const VectorOf<T>& src0, const VectorOf<T>& src1, \
                     const MaskRegister& mask),                                                                 \
                    add_with_carry(call, Instruction::instruction, carry, dst, src0, src1, nullptr, mask))      \
  NPUBENCH_ON_LANES(name##c,                                                                                    \
                    (MaskRegister & carry, VectorOf<T> & dst, const VectorOf<T>& src0, const VectorOf<T>& src1, \
                     const MaskRegister& carry_in, const MaskRegister& mask),                                   \
                    add_with_carry(call, Instruction::instruction, carry, dst, src0, src1, &carry_in, mask))
NPUBENCH_WITH_CARRY(asc_add, add)
NPUBENCH_WITH_CARRY(asc_sub, sub)
#undef NPUBENCH_WITH_CARRY

#define NPUBENCH_COMPARISON(name, comparison)                                                                         \
  NPUBENCH_ON_LANES(name,                                                                                             \
                    (MaskRegister & dst, const VectorOf<T>& src0, const VectorOf<T>& src1, const MaskRegister& mask), \
                    compare_registers(call, Comparison::comparison, dst, src0, {src1.reg}, mask))                     \
  NPUBENCH_ON_LANES(name##_scalar,                                                                                    \
                    (MaskRegister & dst, const VectorOf<T>& src, ScalarOf<T> value, const MaskRegister& mask),        \
                    compare_registers(call, Comparison::comparison, dst, src, {nullptr, &value}, mask))
NPUBENCH_COMPARISON(asc_lt, less)
NPUBENCH_COMPARISON(asc_gt, greater)
NPUBENCH_COMPARISON(asc_eq, equal)
NPUBENCH_COMPARISON(asc_le, less_equal)
NPUBENCH_COMPARISON(asc_ge, greater_equal)
NPUBENCH_COMPARISON(asc_ne, not_equal)
#undef NPUBENCH_COMPARISON

#define NPUBENCH_REDUCTION(name, instruction, group)                                                   \
  template <class To, class From>                                                                      \
  NPUBENCH_WRAPPER void name(VectorOf<To>& dst, const VectorOf<From>& src, const MaskRegister& mask) { \
    reduce_register(#name, Instruction::instruction, Group::group, dst, src, mask);                    \
  }
NPUBENCH_REDUCTION(asc_reduce_sum, reduce_sum, whole)
NPUBENCH_REDUCTION(asc_reduce_max, reduce_max, whole)
NPUBENCH_REDUCTION(asc_reduce_min, reduce_min, whole)
NPUBENCH_REDUCTION(asc_reduce_sum_datablock, reduce_sum, block)
NPUBENCH_REDUCTION(asc_reduce_max_datablock, reduce_max, block)
NPUBENCH_REDUCTION(asc_reduce_min_datablock, reduce_min, block)
NPUBENCH_REDUCTION(asc_pair_reduce_sum, reduce_sum, pair)
#undef NPUBENCH_REDUCTION

NPUBENCH_OF_ONE(asc_rint, round_register(call, Rounding::nearest_even, dst, src, mask))
NPUBENCH_OF_ONE(asc_round, round_register(call, Rounding::nearest_away, dst, src, mask))
NPUBENCH_OF_ONE(asc_floor, round_register(call, Rounding::down, dst, src, mask))
NPUBENCH_OF_ONE(asc_ceil, round_register(call, Rounding::up, dst, src, mask))
NPUBENCH_OF_ONE(asc_trunc, round_register(call, Rounding::toward_zero, dst, src, mask))
NPUBENCH_OF_ONE(asc_copy, compute_register(call, Instruction::move, {true}, dst, &mask, {src.reg}))
NPUBENCH_OF_ONE(asc_duplicate, fill_register(call, false, dst, {src.reg}, &mask))
NPUBENCH_OF_ONE(asc_squeeze, squeeze_register(call, false, dst, src, mask))
NPUBENCH_OF_ONE(asc_squeeze_with_status, squeeze_register(call, true, dst, src, mask))
NPUBENCH_OF_TWO(asc_select, select_registers(call, dst, src0, src1, mask))
NPUBENCH_OF_TWO(asc_madd,
                compute_register(call, Instruction::multiply_add, {}, dst, &mask, {dst.reg}, {src0.reg}, {src1.reg}))

NPUBENCH_ON_LANES(asc_exp_sub,
                  (vector_float & dst, const VectorOf<T>& src0, const VectorOf<T>& src1, const MaskRegister& mask),
                  exp_of_difference(call, 0, dst, src0, src1, mask))
NPUBENCH_ON_LANES(asc_exp_sub_v2,
                  (vector_float & dst, const VectorOf<T>& src0, const VectorOf<T>& src1, const MaskRegister& mask),
                  exp_of_difference(call, 1, dst, src0, src1, mask))
NPUBENCH_ON_LANES(asc_mull,
                  (VectorOf<T> & low, VectorOf<T>& high, const VectorOf<T>& src0, const VectorOf<T>& src1,
                   const MaskRegister& mask),
                  multiply_long(call, low, high, src0, src1, mask))
NPUBENCH_ON_LANES(asc_duplicate_scalar, (VectorOf<T> & dst, ScalarOf<T> value),
                  fill_register(call, false, dst, {nullptr, &value}, nullptr))
NPUBENCH_ON_LANES(asc_duplicate_scalar, (VectorOf<T> & dst, ScalarOf<T> value, const MaskRegister& mask),
                  fill_register(call, false, dst, {nullptr, &value}, &mask))
NPUBENCH_ON_LANES(asc_arange, (VectorOf<T> & dst, ScalarOf<T> least), count_lanes(call, dst, &least, false))
NPUBENCH_ON_LANES(asc_arange_descend, (VectorOf<T> & dst, ScalarOf<T> least), count_lanes(call, dst, &least, true))
NPUBENCH_ON_LANES(asc_unsqueeze, (VectorOf<T> & dst, const MaskRegister& mask), count_active_before(call, dst, mask))
NPUBENCH_ON_LANES(asc_gather, (VectorOf<T> & dst, const VectorOf<T>& src, Vector indices),
                  permute_register(call, dst, src, indices))
NPUBENCH_ON_LANES(asc_copy, (MaskRegister & dst, const VectorOf<T>& src, int16_t part),
                  mask_from_register(call, dst, src, part))

#define NPUBENCH_INTERLEAVE(name, is_reverse)                                                                         \
  NPUBENCH_ON_LANES(name, (VectorOf<T> & dst0, VectorOf<T> & dst1, const VectorOf<T>& src0, const VectorOf<T>& src1), \
                    interleave_registers(call, is_reverse, dst0, dst1, src0, src1))
NPUBENCH_INTERLEAVE(asc_intlv, false)
NPUBENCH_INTERLEAVE(asc_deintlv, true)
#undef NPUBENCH_INTERLEAVE

#define NPUBENCH_HALVES(name, action, is_high)                                                         \
  NPUBENCH_ON_LANES(name, (VectorOf<T> & dst, Vector src), action##_register(call, is_high, dst, src)) \
  NPUBENCH_ON_MASKS(name, (MaskRegister & dst, const MaskRegister& src), action##_mask(call, is_high, dst, src))
NPUBENCH_HALVES(asc_pack_to_low, pack, false)
NPUBENCH_HALVES(asc_pack_to_high, pack, true)
NPUBENCH_HALVES(asc_unpack_lower, unpack, false)
NPUBENCH_HALVES(asc_unpack_upper, unpack, true)
#undef NPUBENCH_HALVES

#define NPUBENCH_HISTOGRAM(name, is_high, is_cumulative)                                            \
  NPUBENCH_ON_LANES(name, (VectorOf<T> & dst, const vector_uint8_t& src, const MaskRegister& mask), \
                    add_to_histogram(call, is_high, is_cumulative, dst, src, mask))
NPUBENCH_HISTOGRAM(asc_frequency_histogram_bin0, false, false)
NPUBENCH_HISTOGRAM(asc_frequency_histogram_bin1, true, false)
NPUBENCH_HISTOGRAM(asc_cumulative_histogram_bin0, false, true)
NPUBENCH_HISTOGRAM(asc_cumulative_histogram_bin1, true, true)
#undef NPUBENCH_HISTOGRAM

#define NPUBENCH_OF_TWO_MASKS(name, instruction)                                                                \
  NPUBENCH_ON_MASKS(                                                                                            \
      name, (MaskRegister & dst, const MaskRegister& src0, const MaskRegister& src1, const MaskRegister& mask), \
      combine_masks(call, Instruction::instruction, dst, src0, &src1, &mask))
NPUBENCH_OF_TWO_MASKS(asc_and, bit_and)
NPUBENCH_OF_TWO_MASKS(asc_or, bit_or)
NPUBENCH_OF_TWO_MASKS(asc_xor, bit_xor)
NPUBENCH_OF_TWO_MASKS(asc_select, select)
#undef NPUBENCH_OF_TWO_MASKS

NPUBENCH_ON_MASKS(asc_not, (MaskRegister & dst, const MaskRegister& src, const MaskRegister& mask),
                  combine_masks(call, Instruction::bit_not, dst, src, nullptr, &mask))
NPUBENCH_ON_MASKS(asc_copy, (MaskRegister & dst, const MaskRegister& src, const MaskRegister& mask),
                  combine_masks(call, Instruction::move, dst, src, nullptr, &mask))
NPUBENCH_ON_MASKS(asc_copy, (MaskRegister & dst, const MaskRegister& src),
                  combine_masks(call, Instruction::move, dst, src, nullptr, nullptr))

#define NPUBENCH_MASKS_FOR(bits)                                                                                    \
  NPUBENCH_WRAPPER MaskRegister asc_create_mask_b##bits(MaskPatternName pattern) {                                  \
    return mask_of_pattern("asc_create_mask", Pattern(pattern), 8 * kRegisterBytes / bits);                         \
  }                                                                                                                 \
  NPUBENCH_WRAPPER MaskRegister asc_update_mask_b##bits(uint32_t& left) {                                           \
    return mask_of_count("asc_update_mask", left, 8 * kRegisterBytes / bits);                                       \
  }                                                                                                                 \
  NPUBENCH_ON_MASKS(asc_intlv_b##bits,                                                                              \
                    (MaskRegister & dst0, MaskRegister & dst1, const MaskRegister& src0, const MaskRegister& src1), \
                    interleave_masks(call, false, bits / 8, dst0, dst1, src0, src1))                                \
  NPUBENCH_ON_MASKS(asc_deintlv_b##bits,                                                                            \
                    (MaskRegister & dst0, MaskRegister & dst1, const MaskRegister& src0, const MaskRegister& src1), \
                    interleave_masks(call, true, bits / 8, dst0, dst1, src0, src1))
NPUBENCH_MASKS_FOR(8)
NPUBENCH_MASKS_FOR(16)
NPUBENCH_MASKS_FOR(32)
#undef NPUBENCH_MASKS_FOR

inline MaskRegister asc_get_mask_spr_b16() { return mask_of_core("asc_get_mask_spr_b16", 2); }
inline MaskRegister asc_get_mask_spr_b32() { return mask_of_core("asc_get_mask_spr_b32", 4); }
inline void asc_clear_ar_spr() { squeezed->stored_bytes = 0; }
inline int64_t asc_get_squeeze_status() { return squeezed->stored_bytes; }

#undef NPUBENCH_OF_ONE
#undef NPUBENCH_OF_TWO

}  // namespace npubench_cpu::ascend::c_api

using namespace npubench_cpu::ascend::c_api;
