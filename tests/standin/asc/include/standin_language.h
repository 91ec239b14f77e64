// What bisheng has built in: the keywords, the 16-bit floats and <<<>>>. Blocks and threads run one after another.
// The cycles are made up. They grow with the work, and tell nothing about a real device.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "standin_kernel.h"

#define __global__
#define __aicore__
#define __vector__
#define __gm__
#define __ubuf__
#define __simt_vf__
#define __simd_vf__
#define __launch_bounds__(threads)

using half = _Float16;

struct bfloat16_t {
  bfloat16_t(float value) {
    uint32_t wide;
    memcpy(&wide, &value, 4);
    bits = value != value ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator float() const {
    const uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, 4);
    return value;
  }
  uint16_t bits;
};

struct dim3 {
  dim3(uint32_t x = 0) : x(x) {}
  uint32_t x;
};
inline dim3 gridDim, blockIdx, blockDim, threadIdx;

namespace standin {

constexpr uint32_t kLanes = 64;
inline long cycles, vf_cycles;  // of the current block, and of its last vector function
inline uint64_t clock_cycles;

template <class Work>
void each_thread(dim3 threads, Work work) {
  blockDim = threads;
  for (threadIdx.x = 0; threadIdx.x < threads.x; ++threadIdx.x) work();
}

#ifdef ASCENDC_CPU_DEBUG
template <class Work>
struct Cores;  // in cpu_debug_launch.h
inline void look_at_argument(float* memory);  // likewise
template <class T>
void look_at_argument(T) {}
#else
template <class Work>
struct Cores {
  static void run(Work work) {
    if (!gridDim.x || gridDim.x > 65535) return standin_refused("Invalid numBlocks, valid range is [1, 65535]");
    long longest = 0;
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
      cycles = 0;
      work();
      longest = cycles > longest ? cycles : longest;
    }
    standin_launched(gridDim.x, 3000 + longest);
    if (getenv("STANDIN_UNDER_NPUSIM")) printf("standin: %ld %ld\n", 2000 + longest, vf_cycles);
  }
};
#endif

template <class Call>
struct Launch {
  Call call;
  dim3 blocks, threads;
};

struct Grid {
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
  Grid(dim3 blocks, dim3 threads, uint32_t, void*) : blocks(blocks), threads(threads) {}
#else
  Grid(uint32_t blocks, uint32_t, void*) : blocks(blocks), threads(1) {}
#endif
  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
#ifdef ASCENDC_CPU_DEBUG
    (look_at_argument(arguments), ...);
#endif
    auto call = [=](auto kernel) { kernel(arguments...); };
    return Launch<decltype(call)>{call, blocks, threads};
  }
  dim3 blocks, threads;
};

// The compiler turns kernel<<<a, b, c>>>(x) into kernel % Grid(a, b, c)(x).
template <class Call, class... Parameters>
void operator%(void (*kernel)(Parameters...), Launch<Call> launch) {
  gridDim = launch.blocks;
  auto work = [&] { each_thread(launch.threads, [&] { launch.call(kernel); }); };
  Cores<decltype(work)>::run(work);
}

}  // namespace standin
