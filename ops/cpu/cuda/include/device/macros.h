// The macros that nvcc defines. Production kernels choose their branch by them, and the branch to check is a GPU's.
#pragma once

// That of the installed toolkit, if there is one.
#ifndef NPUBENCH_CUDA_MAJOR
#define NPUBENCH_CUDA_MAJOR 12
#define NPUBENCH_CUDA_MINOR 8
#endif

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ NPUBENCH_CUDA_MAJOR
#define __CUDACC_VER_MINOR__ NPUBENCH_CUDA_MINOR
#define __CUDACC_VER_BUILD__ 99
#define __CUDA_API_VER_MAJOR__ NPUBENCH_CUDA_MAJOR
#define __CUDA_API_VER_MINOR__ NPUBENCH_CUDA_MINOR
#define CUDART_VERSION (1000 * NPUBENCH_CUDA_MAJOR + 10 * NPUBENCH_CUDA_MINOR)
#define __CUDART_API_VERSION CUDART_VERSION
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ 900
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature
#ifndef NPUBENCH_HOST_PASS
#define __CUDA_ARCH__ 900
#endif

// Code looks for these to learn what has been included.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__
#define __HOST_DEFINES_H__

// These stay in the text, and the rewriter replaces them.
#define __global__ __global__
#define __device__ __device__
#define __constant__ __constant__
#define __managed__ __managed__
#define __shared__ __shared__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)

#define __host__
#define __grid_constant__
#define __noinline__
#define __inline_hint__
#define __forceinline__ inline
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(condition) ((void)0)
#define CUDARTAPI
#define CUDART_CB
