// The driver's calls do not run on the CPU. Kernels include this header for its version.
#pragma once
#define __cuda_cuda_h__

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
