// Comes before the toolkit's libcu++, which then takes the compiler for a plain C++ one and uses no PTX.
#pragma once
#define NPUBENCH_USES_LIBCUDACXX

#pragma push_macro("__NVCC__")
#pragma push_macro("__CUDACC__")
#pragma push_macro("__CUDA_ARCH__")
#undef __NVCC__
#undef __CUDACC__
#undef __CUDA_ARCH__
#define LIBCUDACXX_ENABLE_HOST_NVFP16
#include <cuda/std/version>
#include <nv/target>
#pragma pop_macro("__CUDA_ARCH__")
#pragma pop_macro("__CUDACC__")
#pragma pop_macro("__NVCC__")
