// The words that Ascend C adds to C++. Those for memories, kernels and SIMD functions are left to the rewriter.
#pragma once

#include "../calls/launch.h"
#include "../calls/operation.h"

#define NPUBENCH_ASCEND_CPU 1

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 3510
#endif
#if __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#else
#define __CCE_AICORE__ 310
#endif

#define __aicore__ __npubench_aicore__
#define __host_aicore__
#define __host__
#define __gm__
#define __ssbuf__
#define __local_mem__ __ubuf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#define __no_simd_vf_fusion__
#define __schedmode__(mode)
#define __maxnreg__(...) __launch_bounds__(2048)
#define __forceinline__ inline
#define __VEC_SCOPE__ if (const ::npubench_cpu::ascend::FunctionScope npubench_scope; true)

#define GM_ADDR uint8_t*

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The rewriter looks for npubench_kernel_type in the body of a kernel.
inline void npubench_kernel_type(unsigned /*cubes*/, unsigned /*vectors*/) {}
#define KERNEL_TASK_TYPE_DEFAULT(type) NPUBENCH_##type
#define NPUBENCH_KERNEL_TYPE_AIV_ONLY npubench_kernel_type(0, 1)
#define NPUBENCH_KERNEL_TYPE_AIC_ONLY npubench_kernel_type(1, 0)
#define NPUBENCH_KERNEL_TYPE_MIX_AIV_1_0 npubench_kernel_type(0, 1)
#define NPUBENCH_KERNEL_TYPE_MIX_AIC_1_0 npubench_kernel_type(1, 0)
#define NPUBENCH_KERNEL_TYPE_MIX_AIC_1_1 npubench_kernel_type(1, 1)
#define NPUBENCH_KERNEL_TYPE_MIX_AIC_1_2 npubench_kernel_type(1, 2)

// bisheng builds a kernel once for each kind of core. Here one build serves both, and asks at run time.
#define ASCEND_IS_AIC (::npubench_cpu::ascend::present_core->is_cube)
#define ASCEND_IS_AIV (!::npubench_cpu::ascend::present_core->is_cube)

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV

// For the same reason this is no constant, so it cannot be a template's argument.
inline constexpr struct {
  operator int32_t() const { return ASCEND_IS_AIC ? 1 : 2; }
} g_coreType{};

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

// The compiled engine, as the headers of the API call it.
namespace engine = ::npubench_cpu::ascend;
}  // namespace AscendC
