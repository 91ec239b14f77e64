// __half and __half2.
#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "cuda_runtime.h"

#define One __half
#define Two __half2
#define OneRaw __half_raw
#define TwoRaw __half2_raw
#define Format npubench_cpu::HalfFormat
#define NPUBENCH_NAME(before, after) before##half##after
#ifdef __CUDA_NO_HALF_OPERATORS__
#define NPUBENCH_NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define NPUBENCH_NO_PAIR_OPERATORS
#endif
#include "device/sixteen_bit_types.h"
#include "device/sixteen_bit_arithmetic.h"

inline __half2 __half2half2(__half x) { return {x, x}; }

typedef __half nv_half;
typedef __half2 nv_half2;
typedef __half half, __nv_half;
typedef __half2 half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
