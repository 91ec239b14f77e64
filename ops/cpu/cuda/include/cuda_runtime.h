// CUDA for a C++ compiler. Every .cu file gets this header first, as it does under nvcc.
// It uses C headers only, because each edit of a kernel pays for all of them again.
#pragma once

#define NPUBENCH_CPU 1

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Kernels are often wholly inside `#if __CUDA_ARCH__ >= 700`, and the code that a GPU would run is the code to check.
#define __CUDA_ARCH__ 900

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
// __shared__ is no macro: cpu_rewrite.py replaces each of its declarations.

#include "device/arithmetic.h"
#include "device/atomics.h"
#include "device/bits.h"
#include "device/launch.h"
#include "device/loads.h"
#include "device/runtime_calls.h"
#include "device/vectors.h"
#include "device/waits.h"
