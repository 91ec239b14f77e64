// The C API's casts between registers. A name such as asc_float2half_rn_sat_v2 spells the two types, the rounding, the
// saturation, and the position of the narrow lane inside the wide one.
#pragma once

#include "arithmetic.h"

namespace npubench_cpu::ascend::c_api {

#define NPUBENCH_CAST(name, From, To, rounding, saturation, position)                                    \
  template <class = void>                                                                                \
  NPUBENCH_WRAPPER void name(vector_##To& dst, const vector_##From& src, const MaskRegister& mask) {     \
    cast_register(#name, {position, Rounding::rounding, Saturation::saturation, false}, dst, src, mask); \
  }

// How many positions there are.
#define NPUBENCH_AT_1(name, ...) NPUBENCH_CAST(name, __VA_ARGS__, 0)
#define NPUBENCH_AT_2(name, ...) NPUBENCH_AT_1(name, __VA_ARGS__) NPUBENCH_CAST(name##_v2, __VA_ARGS__, 1)
#define NPUBENCH_AT_4(name, ...) \
  NPUBENCH_AT_2(name, __VA_ARGS__) NPUBENCH_CAST(name##_v3, __VA_ARGS__, 2) NPUBENCH_CAST(name##_v4, __VA_ARGS__, 3)

// Whether there is a form that saturates.
#define NPUBENCH_PLAIN(positions, name, ...) NPUBENCH_AT_##positions(name, __VA_ARGS__, off)
#define NPUBENCH_SAT(positions, name, ...) \
  NPUBENCH_PLAIN(positions, name, __VA_ARGS__) NPUBENCH_AT_##positions(name##_sat, __VA_ARGS__, on)

// Which roundings there are.
#define NPUBENCH_EXACT(kind, positions, name, From, To) NPUBENCH_##kind(positions, name, From, To, nearest_even)
#define NPUBENCH_ROUNDED(kind, positions, name, From, To)                                                           \
  NPUBENCH_##kind(positions, name##_rn, From, To, nearest_even)                                                     \
      NPUBENCH_##kind(positions, name##_rna, From, To, nearest_away)                                                \
          NPUBENCH_##kind(positions, name##_rd, From, To, down) NPUBENCH_##kind(positions, name##_ru, From, To, up) \
              NPUBENCH_##kind(positions, name##_rz, From, To, toward_zero)

NPUBENCH_ROUNDED(SAT, 2, asc_float2half, float, half)
NPUBENCH_SAT(2, asc_float2half_ro, float, half, to_odd)
NPUBENCH_ROUNDED(SAT, 2, asc_float2bfloat16, float, bfloat16_t)
NPUBENCH_ROUNDED(SAT, 2, asc_float2int16, float, int16_t)
NPUBENCH_ROUNDED(SAT, 1, asc_float2int32, float, int32_t)
NPUBENCH_ROUNDED(SAT, 2, asc_float2int64, float, int64_t)
NPUBENCH_EXACT(SAT, 4, asc_float2e4m3_rn, float, fp8_e4m3fn_t)
NPUBENCH_EXACT(SAT, 4, asc_float2e5m2_rn, float, fp8_e5m2_t)
NPUBENCH_SAT(4, asc_float2hif8_rna, float, hifloat8_t, nearest_away)
NPUBENCH_SAT(4, asc_float2hif8_rh, float, hifloat8_t, hybrid)

NPUBENCH_EXACT(PLAIN, 2, asc_half2float, half, float)
NPUBENCH_ROUNDED(PLAIN, 1, asc_half2bfloat16, half, bfloat16_t)
NPUBENCH_ROUNDED(SAT, 4, asc_half2int4x2, half, int4x2_t)
NPUBENCH_ROUNDED(SAT, 2, asc_half2int8, half, int8_t)
NPUBENCH_ROUNDED(SAT, 2, asc_half2uint8, half, uint8_t)
NPUBENCH_ROUNDED(SAT, 1, asc_half2int16, half, int16_t)
NPUBENCH_ROUNDED(PLAIN, 2, asc_half2int32, half, int32_t)
NPUBENCH_SAT(2, asc_half2hif8_rna, half, hifloat8_t, nearest_away)
NPUBENCH_SAT(2, asc_half2hif8_rh, half, hifloat8_t, hybrid)

NPUBENCH_EXACT(PLAIN, 2, asc_bfloat162float, bfloat16_t, float)
NPUBENCH_ROUNDED(SAT, 1, asc_bfloat162half, bfloat16_t, half)
NPUBENCH_ROUNDED(SAT, 2, asc_bfloat162int32, bfloat16_t, int32_t)
NPUBENCH_ROUNDED(PLAIN, 4, asc_bfloat162e2m1x2, bfloat16_t, fp4x2_e2m1_t)
NPUBENCH_ROUNDED(PLAIN, 4, asc_bfloat162e1m2x2, bfloat16_t, fp4x2_e1m2_t)

NPUBENCH_EXACT(PLAIN, 4, asc_e4m32float, fp8_e4m3fn_t, float)
NPUBENCH_EXACT(PLAIN, 4, asc_e5m22float, fp8_e5m2_t, float)
NPUBENCH_EXACT(PLAIN, 4, asc_hif82float, hifloat8_t, float)
NPUBENCH_EXACT(PLAIN, 2, asc_hif82half, hifloat8_t, half)
NPUBENCH_EXACT(PLAIN, 4, asc_e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t)
NPUBENCH_EXACT(PLAIN, 4, asc_e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t)

NPUBENCH_EXACT(PLAIN, 4, asc_int4x22half, int4x2_t, half)
NPUBENCH_EXACT(PLAIN, 4, asc_int4x22bfloat16, int4x2_t, bfloat16_t)
NPUBENCH_EXACT(PLAIN, 4, asc_int4x22int16, int4x2_t, int16_t)
NPUBENCH_EXACT(PLAIN, 2, asc_int82half, int8_t, half)
NPUBENCH_EXACT(PLAIN, 2, asc_int82int16, int8_t, int16_t)
NPUBENCH_EXACT(PLAIN, 4, asc_int82int32, int8_t, int32_t)
NPUBENCH_EXACT(PLAIN, 2, asc_uint82half, uint8_t, half)
NPUBENCH_EXACT(PLAIN, 2, asc_uint82uint16, uint8_t, uint16_t)
NPUBENCH_EXACT(PLAIN, 4, asc_uint82uint32, uint8_t, uint32_t)
NPUBENCH_ROUNDED(PLAIN, 1, asc_int162half, int16_t, half)
NPUBENCH_EXACT(PLAIN, 2, asc_int162float, int16_t, float)
NPUBENCH_EXACT(SAT, 2, asc_int162uint8, int16_t, uint8_t)
NPUBENCH_EXACT(PLAIN, 2, asc_int162int32, int16_t, int32_t)
NPUBENCH_EXACT(PLAIN, 2, asc_int162uint32, int16_t, uint32_t)
NPUBENCH_EXACT(SAT, 2, asc_uint162uint8, uint16_t, uint8_t)
NPUBENCH_EXACT(PLAIN, 2, asc_uint162uint32, uint16_t, uint32_t)
NPUBENCH_ROUNDED(PLAIN, 1, asc_int322float, int32_t, float)
NPUBENCH_EXACT(SAT, 4, asc_int322uint8, int32_t, uint8_t)
NPUBENCH_EXACT(SAT, 2, asc_int322int16, int32_t, int16_t)
NPUBENCH_EXACT(SAT, 2, asc_int322uint16, int32_t, uint16_t)
NPUBENCH_EXACT(PLAIN, 2, asc_int322int64, int32_t, int64_t)
NPUBENCH_EXACT(SAT, 4, asc_uint322uint8, uint32_t, uint8_t)
NPUBENCH_EXACT(SAT, 2, asc_uint322int16, uint32_t, int16_t)
NPUBENCH_EXACT(SAT, 2, asc_uint322uint16, uint32_t, uint16_t)
NPUBENCH_ROUNDED(PLAIN, 2, asc_int642float, int64_t, float)
NPUBENCH_EXACT(SAT, 2, asc_int642int32, int64_t, int32_t)

#undef NPUBENCH_CAST
#undef NPUBENCH_AT_1
#undef NPUBENCH_AT_2
#undef NPUBENCH_AT_4
#undef NPUBENCH_PLAIN
#undef NPUBENCH_SAT
#undef NPUBENCH_EXACT
#undef NPUBENCH_ROUNDED

}  // namespace npubench_cpu::ascend::c_api
