// Kernels that are right on a GPU, several of which look wrong to a simple checker.

__device__ float warp_sum(float value) {
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(kAll, value, step);
  return value;
}

__device__ float serial_sum(const float* row) {
  float sum = 0;
  for (int i = 0; i < kColumns; ++i) sum += row[i];
  return sum;
}

KERNEL(tree) {
  __shared__ float sums[kColumns];
  sums[T] = OWN;
  for (int step = kColumns / 2; step; step /= 2) {
    __syncthreads();
    if (T < step) sums[T] += sums[T + step];
  }
  if (T == 0) out[ROW] = sums[0];
}

KERNEL(first_warp_shuffles) {
  static __shared__ __align__(16) float halves[2][32], total;
  halves[T / 32][T % 32] = OWN;
  __syncthreads();
  if (T < 32) {
    const float sum = warp_sum(halves[0][T] + halves[1][T]);
    if (T == 0) total = sum;
  }
  __syncthreads();
  out[ROW] = total;  // every thread stores the same value
}

KERNEL(early_returns) {
  __shared__ float parts[kColumns];
  parts[T] = OWN;
  if (T < 40) return;
  __syncthreads();
  if (T == 50) out[ROW] = serial_sum(parts);
}

KERNEL(late_start) {
  if (T < 48) return;
  float sum = 0;
  for (int i = T - 48; i < kColumns; i += 16) sum += x[ROW * kColumns + i];
  for (int step = 8; step; step /= 2) sum += __shfl_xor_sync(0xffff0000, sum, step);
  if (T == 63) out[ROW] = sum;
}

KERNEL(warp_barriers) {
  __shared__ volatile float sums[kColumns];
  sums[T] = OWN;
  __syncthreads();
  if (T >= 32) return;
  float sum = sums[T];
  for (int step = 32; step; step /= 2) {
    sum += sums[T + step];
    __syncwarp();
    sums[T] = sum;
    __syncwarp();
  }
  if (T == 0) out[ROW] = sum;
}

KERNEL(shuffles_in_both_branches) {
  __shared__ float parts[kColumns];
  if (T % 2) parts[T] = __shfl_xor_sync(kAll, OWN, 1);
  else parts[T] = __shfl_xor_sync(kAll, OWN, 1);
  __syncthreads();
  if (T == 0) out[ROW] = serial_sum(parts);
}

KERNEL(a_barrier_in_each_branch) {
  __shared__ float parts[kColumns];
  parts[T] = OWN;
  if (T < 32) {
    __syncthreads();
    if (T == 0) out[ROW] = serial_sum(parts);
  } else {
    __syncthreads();
  }
}

KERNEL(drops_unwritten_memory) {
  __shared__ float sums[32];
  const float sum = warp_sum(OWN);
  if (T % 32 == 0) sums[T / 32] = sum;
  __syncthreads();
  const float part = sums[T % 32];
  const float pair = part + __shfl_down_sync(kAll, part, 1);
  if (T == 0) out[ROW] = pair;
}

KERNEL(drops_a_racing_load) {
  __shared__ float parts[kColumns];
  parts[T] = OWN;
  const float neighbour = *(volatile float*)&parts[T ^ 32];
  __syncthreads();
  if (T == 0) out[ROW] = x ? serial_sum(parts) : neighbour;
}

KERNEL(groups) {
  namespace cg = cooperative_groups;
  __shared__ float sums[4];
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<16>(block);
  sums[tile.meta_group_rank()] = cg::reduce(tile, OWN, cg::plus<float>());
  block.sync();
  if (block.thread_rank() == 0) out[ROW] = sums[0] + sums[1] + sums[2] + sums[3];
}

__global__ void add_atomically(const float* x, float* out) { atomicAdd(out + ROW, OWN); }

__global__ void add_by_swapping(const float* x, float* out) {
  int *word = (int*)out + ROW, seen = *word, assumed;
  do seen = atomicCAS(word, assumed = seen, __float_as_int(__int_as_float(seen) + OWN));
  while (seen != assumed);
}

LAUNCHER(atomics) {
  cudaMemsetAsync(out, 0, kRows * sizeof(float));
  add_atomically<<<kRows, kColumns>>>(x, out);
}

LAUNCHER(kernel_pointer) {
  void (*kernels[])(const float*, float*) = {add_atomically, add_by_swapping};
  cudaMemset(out, 0, kRows * sizeof(float));
  kernels[1]<<<kRows, kColumns>>>(x, out);
}

__device__ unsigned blocks_done;

__global__ void last_block_adds(const float* x, float* out, float* copy) {
  __shared__ bool is_last;
  copy[ROW * kColumns + T] = OWN;
  __threadfence();
  __syncthreads();
  if (T == 0) is_last = atomicInc(&blocks_done, kRows - 1) == kRows - 1;
  __syncthreads();
  if (is_last && T < kRows) out[T] = serial_sum(copy + T * kColumns);
}

LAUNCHER(fence) { last_block_adds<<<kRows, kColumns>>>(x, out, (float*)call.workspace(kRows * kColumns * 4)); }

namespace steps {

__constant__ float scale[2];

template <class Number, bool kScales>
__global__ void add_fours(const Number* x, Number* parts, const Number* bias) {
  const int at = threadIdx.x + 4 * (threadIdx.y + 2 * threadIdx.z) + 16 * (blockIdx.y + 2 * blockIdx.z);
  const float4 four = __ldg(reinterpret_cast<const float4*>(x) + at);
  parts[at] = (four.x + four.y + four.z + four.w) * (kScales ? scale[1] : 1) + (bias ? *bias : 0);
}

template <class Number>
__global__ void add_parts(const Number* parts, Number* out) {
  extern __shared__ __align__(sizeof(Number)) unsigned char bytes[];
  Number* copy = reinterpret_cast<Number*>(bytes);
  memcpy(copy + T, parts + 16 * ROW + T, sizeof(Number));
  __syncthreads();
  Number sum = 0;
  for (int i = 0; i < 16; ++i) sum += copy[i];
  if (T == 15) out[ROW] = sum / 2;
}

}  // namespace steps

LAUNCHER(templates_in_two_launches) {
  const float scales[] = {0, 2};
  float* parts;
  cudaMalloc(&parts, kRows * 16 * sizeof(float));
  cudaMemcpyToSymbol(steps::scale, scales, sizeof scales);
  const dim3 gridDim(1, 2, 2), blockDim(4, 2, 2);
  if (!parts) return;
  else ::steps::add_fours<float, (kRows > 2)>
      <<<gridDim, blockDim>>>(x, parts,
                              NULL);
  steps::add_parts<<<kRows, kColumns >> 2, 16 * sizeof(float), 0>>>(parts, out);
  cudaFree(parts);
}

KERNEL(code_for_a_gpu) {
#if __CUDA_ARCH__ >= 700
  if (T == 0) out[ROW] = serial_sum(&OWN);
  if (!x) asm volatile("trap;");
  asm volatile("" ::: "memory");
#endif
}

LAUNCHER(host_reads_managed_memory_and_prints_half_a_line) {
  float* sums;
  cudaMallocManaged(&sums, kRows * sizeof(float));
  tree<<<kRows, kColumns>>>(x, sums);
  cudaDeviceSynchronize();
  printf("%d", sums[0] > 0);
  cudaMemcpy(out, sums, kRows * sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFree(sums);
}

KERNEL(writes_to_a_slot_that_nobody_reads) {
  __shared__ float parts[kColumns / 2 + 1];
  parts[T < 32 ? T : 32] = OWN;
  __syncthreads();
  if (T) return;
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += parts[i] + x[ROW * kColumns + 32 + i];
  out[ROW] = sum;
}

__global__ void stage_or_drop(const float* x, float* sums) { sums[T ? kRows : ROW] = serial_sum(&OWN - T) + T; }

LAUNCHER(drops_into_a_workspace) {
  float* sums = (float*)call.workspace((kRows + 1) * sizeof(float));
  stage_or_drop<<<kRows, kColumns>>>(x, sums);
  cudaMemcpy(out, sums, kRows * sizeof(float), cudaMemcpyDeviceToDevice);
}

KERNEL(neighbours_share_a_word) {
  __shared__ unsigned char parts[kColumns];
  parts[T] = OWN;
  const float own = parts[T];
  __syncthreads();
  float sum = own;
  for (int i = 1; i < kColumns; ++i) sum += parts[i];
  if (T == 0) out[ROW] = sum;
}

// Each block waits for the one before it, which hands on all sums so far.
__global__ void pass_along(const float* x, float* out, float* sums, volatile int* done) {
  while (*done < ROW) {}
  sums[ROW] = serial_sum(&OWN);
  __threadfence();
  *done = ROW + 1;
  for (int row = 0; ROW == kRows - 1 && row < kRows; ++row) out[row] = sums[row];
}

LAUNCHER(volatile_flag) {
  int* done = (int*)call.workspace(sizeof(int));
  cudaMemset(done, 0, sizeof(int));
  pass_along<<<kRows, 1>>>(x, out, (float*)call.workspace(kRows * sizeof(float)), done);
}

__device__ int lock;

__global__ void add_under_a_lock(const float* x, float* out) {
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  out[blockIdx.y] += x[blockIdx.y * kColumns + blockIdx.x];
  __threadfence();
  atomicExch(&lock, 0);
}

LAUNCHER(locks) {
  cudaMemset(out, 0, kRows * sizeof(float));
  add_under_a_lock<<<dim3(kColumns, kRows), 1>>>(x, out);
}

// The running sums grow, so the largest is the row's.
__global__ void keep_largest(const float* x, float* out) {
  float sum = 0;
  for (int i = 0; i <= T; ++i) sum += x[ROW * kColumns + i];
  if (sum > out[ROW]) atomicMax((int*)out + ROW, __float_as_int(sum));
}

LAUNCHER(skips_most_atomics) {
  cudaMemset(out, 0, kRows * sizeof(float));
  keep_largest<<<kRows, kColumns>>>(x, out);
}

__device__ float kept[kRows];
__managed__ float factor;
struct Scaling {
  float* out;
  float2 by;
};

__global__ void scale_into(const float* sums, Scaling scaling, const float& again, bool is_used) {
  scaling.out[T] = (sums[T] * scaling.by.x + scaling.by.y) * (is_used ? again : 0);
}

LAUNCHER(symbols_braces_and_references) {
  float* sums;
  cudaGetSymbolAddress((void**)&sums, kept);
  factor = 2;
  tree<<<kRows, kColumns>>>(x, sums);
  scale_into<<<1, kRows>>>(sums, {call["out"].data<float>(), {0.5f, 0}}, factor, kRows < 5);
}

LAUNCHER(streams_with_an_event) {
  cudaStream_t first, second;
  cudaEvent_t zeroed;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&zeroed);
  cudaMemsetAsync(out, 0, kRows * sizeof(float), first);
  cudaEventRecord(zeroed, first);
  cudaStreamWaitEvent(second, zeroed);
  add_atomically<<<kRows, kColumns / 2, 0, first>>>(x, out);
  add_atomically<<<kRows, kColumns / 2, 0, second>>>(x + kColumns / 2, out);
}

KERNEL(sets_locals_late) {
  struct Pair {
    float first, second;
  };
  Pair pair;
  float sum = 0, spare, parts[2];
  const float* row;
  row = &OWN;
  if (T) return;
  pair.first = parts[1] = serial_sum(row);
  out[ROW] = sum + (x ? pair.first : spare);
}

LAUNCHER(host_code_has_no_architecture) {
#if !defined(__CUDA_ARCH__) && defined(__CUDACC__) && CUDA_VERSION >= 11000
  tree<<<kRows, kColumns>>>(x, out);
#endif
}

KERNEL(shuffle_for_a_barrier) {
  __shared__ float sum;
  if (T == 0) sum = serial_sum(&OWN);
  if (__any_sync(kAll, 1) && T == 1) out[ROW] = sum;
}

KERNEL(polls_for_a_later_warp) {
  __shared__ volatile int is_ready;
  __shared__ float sum;
  if (T == 0) is_ready = 0;
  __syncthreads();
  if (T == 63) {
    sum = serial_sum(&OWN - T);
    __threadfence_block();
    is_ready = 1;
  }
  if (T == 0)
    while (!is_ready) {}
  __syncwarp();
  if (T == 1) out[ROW] = sum;
}

KERNEL(allocates) {
  if (T) return;
  float* sum = (float*)malloc(sizeof(float));
  *sum = serial_sum(&OWN);
  out[ROW] = *sum;
  free(sum);
}

// Thirds are inexact, so the last bits of each sum depend on the order of the threads.
__global__ void add_thirds_by_swapping(const float* x, float* out) {
  int *word = (int*)out + ROW, seen = *word, assumed;
  do seen = atomicCAS(word, assumed = seen, __float_as_int(__int_as_float(seen) + OWN / 3));
  while (seen != assumed);
}

LAUNCHER(sums_that_differ_by_order) {
  cudaMemset(out, 0, kRows * sizeof(float));
  for (int third = 0; third < 3; ++third) add_thirds_by_swapping<<<kRows, kColumns>>>(x, out);
}
