// All of this header that runs on the CPU is in cuda_runtime.h.
#include "cuda_runtime.h"
