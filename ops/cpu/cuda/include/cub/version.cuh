// The version that comes with this CUDA. From 2.8 on, code takes its operators from libcu++, so that must be there.
#pragma once

#include "../cuda_runtime.h"

#if !defined(NPUBENCH_HAS_LIBCUDACXX) || CUDART_VERSION == 12080
#define CUB_VERSION 200700
#elif CUDART_VERSION >= 13000
#define CUB_VERSION (300001 + 100 * NPUBENCH_CUDA_MINOR)
#elif CUDART_VERSION >= 12090
#define CUB_VERSION 200802
#elif CUDART_VERSION >= 12000
#define CUB_VERSION 200001
#else
#define CUB_VERSION 101500
#endif

#define CUB_MAJOR_VERSION (CUB_VERSION / 100000)
#define CUB_MINOR_VERSION (CUB_VERSION / 100 % 1000)
#define CUB_SUBMINOR_VERSION (CUB_VERSION % 100)
