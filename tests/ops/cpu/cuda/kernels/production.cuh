// Right kernels that use what production code does: CUB, inline PTX, 8-bit floats and the other ways to launch.

KERNEL(cub_reductions) {
  using Block = cub::BlockReduce<float, 1024>;
  using Best = cub::BlockReduce<cub::KeyValuePair<int, float>, kColumns>;
  using Warp = cub::WarpReduce<int, 8>;
  __shared__ union {
    Block::TempStorage sums;
    Best::TempStorage best;
  } storage;
  __shared__ Warp::TempStorage of_warps[kColumns / 8];
  const int of_eight = Warp(of_warps[T / 8]).Sum(T % 8, 5);
  assert(T % 8 || of_eight == 10);
  const auto best = Best(storage.best).Reduce(cub::KeyValuePair<int, float>(T, T % 20), cub::ArgMax());
  assert(T || (best.key == 19 && best.value == 19));
  __syncthreads();
  const float sum = Block(storage.sums).Sum(OWN, blockDim.x);
  if (T == 0) out[ROW] = sum;
}

struct RunningTotal {
  int total;
  __device__ int operator()(int of_block) { return (total += of_block) - of_block; }
};

KERNEL(cub_scans) {
  using Block = cub::BlockScan<int, kColumns>;
  using Warp = cub::WarpScan<int, 16>;
  __shared__ Block::TempStorage storage;
  __shared__ Warp::TempStorage of_warps[kColumns / 16];
  const auto larger = [](int a, int b) { return a > b ? a : b; };
  int items[2] = {1, 2}, before, total;
  Warp(of_warps[T / 16]).ExclusiveSum(2, before, total);
  assert(before == T % 16 * 2 && total == 32);
  Block(storage).ExclusiveScan(int(T), before, 7, larger, total);
  assert(before == (T > 8 ? T - 1 : 7) && total == 63);
  __syncthreads();
  RunningTotal running = {100};
  Block(storage).ExclusiveSum(items, items, running);
  assert(items[0] == 100 + 3 * T && items[1] == 101 + 3 * T && (T || running.total == 292));
  __syncthreads();
  Block(storage).InclusiveSum(int(OWN), total);
  if (T == kColumns - 1) out[ROW] = total;
}

KERNEL(ptx_loads_and_stores) {
  __shared__ __align__(16) float parts[kColumns];
  const unsigned shared = __cvta_generic_to_shared(parts);
  float own = 0, sum = 0;
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;\n\t@p ld.global.nc.L1::no_allocate.f32 %0, [%1 + 4]; }"
               : "+f"(own)
               : "l"(&OWN - 1), "r"(kRows));
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(shared + 4 * T), "f"(own) : "memory");
  asm volatile("bar.sync 0;");
  for (int i = 0; i < kColumns; i += 4) {
    float4 four;
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(four.x), "=f"(four.y), "=f"(four.z), "=f"(four.w)
                 : "r"(shared + 4 * i));
    sum += four.x + four.y + four.z + four.w;
  }
  if (T == 0) asm volatile("st.release.gpu.global.f32 [%0], %1;" ::"l"(out + ROW), "f"(sum) : "memory");
}

// The values are those of the PTX manual's definitions.
KERNEL(ptx_values) {
  unsigned word, lane;
  unsigned short pair;
  float value;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  assert(lane == T % 32);
  asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(word) : "f"(T % 2 ? -300.0f : 2.5f));
  assert(int(word) == (T % 2 ? -128 : 2));
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(1.0f), "f"(-2.0f));
  assert(word == 0x3c00c000);
  asm("{ .reg .f16 low, high; mov.b32 {low, high}, %1; cvt.f32.f16 %0, high; }" : "=f"(value) : "r"(word));
  asm("mov.b32 %0, {%1, %2};" : "=r"(lane) : "h"(short(-2)), "h"(short(3)));
  assert(value == 1 && lane == 0x0003fffe);
  asm("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(word));
  assert(word == 0x40004000);
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(1000.0f), "f"(-1.0f));
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(word) : "h"(pair));
  assert(pair == 0x7eb8 && word == 0x5f00bc00);
  asm("cvt.rz.bf16.f32 %0, %1;" : "=h"(pair) : "f"(1.999f));
  assert(pair == 0x3fff);
  asm("lop3.b32 %0, %1, 0x0f0f, %2, %3;" : "=r"(word) : "r"(0x1234), "n"(0x6400), "n"((0xf0 & 0xcc) | 0xaa));
  assert(word == 0x6604);
  asm("prmt.b32 %0, %1, %2, 0x9410;" : "=r"(word) : "r"(0x8122), "r"(0x33));
  assert(word == 0xff338122);
  asm("bfe.s32 %0, %0, 12, 4;" : "+r"(word));
  assert(int(word) == -8);
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(value) : "f"(-140.0f));
  assert(value == 0);
  asm("max.NaN.f32 %0, %1, 0f3F800000;" : "=f"(value) : "f"(NAN));
  assert(isnan(value));
  if (T == 0) out[ROW] = serial_sum(&OWN);
}

__global__ void add_by_ptx(const float* x, float* out) {
  asm volatile("red.relaxed.gpu.global.add.f32 [%0], %1;" ::"l"(out + ROW), "f"(OWN) : "memory");
}

template <int kThreads>
__global__ void __launch_bounds__(kThreads, 2) add_in_large_memory(const float* x, float* out, double scale = 1) {
  extern __shared__ float large[];
  large[20000 + T] = OWN;
  __syncthreads();
  if (T == 0) out[ROW] += scale * serial_sum(large + 20000);
}

LAUNCHER(launch_calls) {
  const void* kernel = (const void*)add_in_large_memory<kColumns>;
  cudaFuncAttributes attributes;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  cudaFuncGetAttributes(&attributes, add_in_large_memory<kColumns>);
  assert(attributes.maxThreadsPerBlock == kColumns && attributes.maxDynamicSharedSizeBytes == 100000);
  double scale = 2;
  void* arguments[] = {&x, &out, &scale};
  cudaMemset(out, 0, kRows * sizeof(float));
  cudaLaunchKernel(kernel, kRows, kColumns, arguments, 90000, nullptr);
  cudaLaunchConfig_t config = {kRows, kColumns, 90000};
  cudaLaunchKernelEx(&config, add_in_large_memory<kColumns>, x, out, -2);
  add_by_ptx<<<kRows, kColumns>>>(x, out);
}

template <class Item>
struct Wrapped {
  Item item;
  __device__ void operator+=(const Wrapped& other) { item += other.item; }
};

// `zero` keeps the compiler from working these out. nvcc's PTX for the casts is cvt.rzi, which clamps.
KERNEL(casts_and_narrow_types) {
  const float zero = OWN < 0, huge = 1e30f + zero, minus = zero - 3.5f;
  const int implicit = huge;
  assert(implicit == INT_MAX && int(-huge) == INT_MIN && int(zero / zero) == 0 && int(minus) == -3);
  assert(unsigned(minus) == 0 && unsigned(huge) == UINT_MAX && (unsigned char)(minus - 1) == 0);
  assert(int64_t(double(huge)) == INT64_MAX && uint64_t(huge) == UINT64_MAX && uint64_t(2 * minus) == 0);
  assert(int64_t(minus * 3) == -10 && uint64_t(1e19f + zero) == 9999999980506447872u);
  // The compiler would like to share, hoist and vectorise these.
  unsigned zeros = unsigned(minus * 5);
  if (zeros == 0) zeros += unsigned(minus * 5);
  for (int i = 0; i < kRows + ROW; ++i) zeros += unsigned(minus * 7) + unsigned(minus * i) + (int(huge * 3) - INT_MAX);
  __shared__ int4 fours[kColumns];
  fours[T] = {int(huge * x[0]), int(huge * x[1]), int(huge * x[2]), int(huge * x[3])};
  __syncthreads();
  assert(zeros == 0 && fours[0].x == INT_MAX && fours[1].w == INT_MAX && lrintf(huge) > 0);
  Wrapped<half> wrapped = {100.0f + zero};
  wrapped += wrapped;
  const signed char clamped = wrapped.item;
  assert(clamped == 127 && float(__nv_fp8_e4m3(huge)) == 448 && float(__nv_fp8_e5m2(wrapped.item)) == 192);
  if (T == 0) out[ROW] = serial_sum(&OWN);
}
