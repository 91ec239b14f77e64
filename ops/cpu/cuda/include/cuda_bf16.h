// __nv_bfloat16 and __nv_bfloat162.
#pragma once

#include "cuda_fp16.h"

using __nv_bfloat16 = npubench_cpu::Narrow<npubench_cpu::BFloatFormat>;
using __nv_bfloat162 = npubench_cpu::Pair<npubench_cpu::BFloatFormat>;
using __nv_bfloat16_raw = npubench_cpu::RawBits;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

NPUBENCH_CONVERSIONS(bfloat16, bfloat162, __nv_bfloat16, __nv_bfloat162)

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
