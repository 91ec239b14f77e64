// __half and __half2.
#pragma once

#include "device/narrow_floats.h"

using __half = npubench_cpu::Narrow<npubench_cpu::HalfFormat>;
using __half2 = npubench_cpu::Pair<npubench_cpu::HalfFormat>;
using __half_raw = npubench_cpu::RawBits;
using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;

NPUBENCH_CONVERSIONS(half, half2, __half, __half2)

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
