// Kernels that are wrong on a GPU. Many of them give the right sums when threads run one after another.

KERNEL(no_barrier) {
  __shared__ float parts[kColumns];
  parts[T] = OWN;
  if (T == 63) out[ROW] = serial_sum(parts);
}

KERNEL(no_barrier_before_reuse) {
  __shared__ float parts[kColumns];
  parts[T] = OWN;
  __syncthreads();
  if (T == 0) out[ROW] = serial_sum(parts);
  if (T == 40) parts[5] = 0;
}

KERNEL(lockstep_assumed) {
  __shared__ volatile float sums[kColumns];
  sums[T] = OWN;
  __syncthreads();
  if (T < 32)
    for (int step = 32; step; step /= 2) sums[T] += sums[T + step];
  if (T == 0) out[ROW] = sums[0];
}

__device__ float staged[kRows];

__global__ void stage_with_no_barrier(const float* x) {
  __shared__ float parts[kColumns];
  parts[T] = OWN;
  if (T == 63) staged[ROW] = serial_sum(parts);
}

__global__ void copy_staged(float* out) { out[T] = staged[T]; }

LAUNCHER(race_into_a_variable) {
  stage_with_no_barrier<<<kRows, kColumns>>>(x);
  copy_staged<<<1, kRows>>>(out);
}

__global__ void add_column(const float* x, float* out) { out[T] += x[T * kColumns + blockIdx.x]; }

LAUNCHER(no_atomic) {
  cudaMemset(out, 0, kRows * sizeof(float));
  add_column<<<kColumns, kRows>>>(x, out);
}

KERNEL(zeroes_beside_atomics) {
  if (T == 0) out[ROW] = 0;
  atomicAdd(out + ROW, OWN);
}

KERNEL(barrier_in_a_branch) {
  if (T < 32) __syncthreads();
  __syncthreads();
}

KERNEL(shuffle_in_a_branch) {
  if (T % 32 < 16) warp_sum(OWN);
  __syncthreads();
}

KERNEL(shuffle_from_a_returned_lane) {
  if (T >= 16) return;
  const float sum = warp_sum(OWN + x[ROW * kColumns + T + 16] + x[ROW * kColumns + T + 32] + x[ROW * kColumns + T + 48]);
  if (T == 0) out[ROW] = sum;
}

KERNEL(one_shuffle_more) {
  if (T % 2) __shfl_xor_sync(kAll, 1, 2);
  __shfl_xor_sync(kAll, 1, 2);
}

KERNEL(lane_outside_the_mask) { __shfl_sync(0xffff, 1, 0); }

KERNEL(unwritten) {
  __shared__ float limits[2];
  if (T == 0) out[ROW] = fmaxf(serial_sum(&OWN), limits[1]);  // this hides NaN and zero alike
}

KERNEL(misaligned) {
  if (T == 0) out[ROW] = reinterpret_cast<const float4*>(x + 1)->y;
}

KERNEL(reads_past_the_end) {
  if (T == 0) out[ROW] = serial_sum(&OWN) + 0 * x[ROW * kColumns + kColumns];
}

KERNEL(reads_before_the_start) { out[ROW] = ((const char*)x)[-1]; }

KERNEL(writes_past_the_end) {
  if (T == 0) out[ROW] = out[ROW + 5] = serial_sum(&OWN);
}

KERNEL(writes_far_away) { out[1 << 20] = 0; }

KERNEL(overruns_shared_memory) {
  __shared__ float parts[kColumns - 1], after[kColumns];
  parts[T] = after[T] = OWN;
}

KERNEL(no_dynamic_shared_memory) {
  extern __shared__ float dynamic[];
  dynamic[T] = OWN;
}

KERNEL(null_pointer) { ((float*)(size_t)ROW)[T] = OWN; }
KERNEL(fails_an_assert) { assert(ROW < 2 || T < 7); }
KERNEL(ptx) { asm volatile("cp.async.wait_all;"); }

LAUNCHER(host_pointer) {
  const float on_host[kRows * kColumns] = {};
  tree<<<kRows, kColumns>>>(on_host, out);
}

LAUNCHER(forgets_to_zero) {
  float* sums;
  cudaMalloc(&sums, kRows * sizeof(float));
  add_atomically<<<kRows, kColumns>>>(x, sums);
  cudaMemcpy(out, sums, kRows * sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFree(sums);
}

LAUNCHER(block_too_large) { tree<<<1, dim3(64, 32)>>>(x, out); }
LAUNCHER(too_much_shared_memory) { tree<<<kRows, kColumns, 50000>>>(x, out); }

LAUNCHER(host_reads_the_device) { out[1] += 1; }
KERNEL(cast_to_a_narrow_integer) { out[ROW] = (signed char)fminf(OWN * OWN + 200, 128); }
KERNEL(traps) { __trap(); }

KERNEL(race_on_half_a_word) {
  __shared__ half first[2];
  if (T < 2) first[T] = OWN;
  __syncwarp();
  if (T == 40) out[ROW] = serial_sum(&OWN - T) - x[ROW * kColumns] + float(first[0]);
}

KERNEL(fence_for_a_barrier) {
  __shared__ float sum;
  if (T == 0) sum = serial_sum(&OWN);
  __threadfence_block();
  if (T == 63) out[ROW] = sum;
}

KERNEL(reads_beside_atomics) {
  __shared__ float sum;
  if (T == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, OWN);
  __threadfence_block();
  if (T == 63) out[ROW] = sum;
}

KERNEL(two_stores_and_a_read) {
  __shared__ float last;
  last = T == 63 ? serial_sum(&OWN - T) : T;
  __syncthreads();
  if (T == 0) out[ROW] = last;
}

enum Mistake { kStoreAfterTheFence, kFenceOfTheBlock, kPlainCounter, kLastByIndex };
__device__ unsigned tickets;

__global__ void last_block_copies(const float* x, float* out, Mistake mistake) {
  if (mistake == kStoreAfterTheFence) __threadfence();
  staged[ROW] = serial_sum(&OWN);
  if (mistake == kFenceOfTheBlock) __threadfence_block();
  if (mistake >= kPlainCounter) __threadfence();
  const unsigned ticket = mistake == kPlainCounter ? tickets++ : atomicInc(&tickets, kRows - 1);
  const bool is_last = (mistake == kLastByIndex ? ROW : ticket % kRows) == kRows - 1;
  for (int row = 0; is_last && row < kRows; ++row) out[row] = staged[row];
}

LAUNCHER(store_after_the_fence) { last_block_copies<<<kRows, 1>>>(x, out, kStoreAfterTheFence); }
LAUNCHER(fence_of_the_block) { last_block_copies<<<kRows, 1>>>(x, out, kFenceOfTheBlock); }
LAUNCHER(plain_counter) { last_block_copies<<<kRows, 1>>>(x, out, kPlainCounter); }
LAUNCHER(last_by_index) { last_block_copies<<<kRows, 1>>>(x, out, kLastByIndex); }

__global__ void add_within_a_block(const float* x, float* out) { atomicAdd_block(out + T, x[T * kColumns + ROW]); }

LAUNCHER(atomic_of_the_block) {
  cudaMemset(out, 0, kRows * sizeof(float));
  add_within_a_block<<<kColumns, kRows>>>(x, out);
}

__global__ void add_far_away(const float* x, float* sums) { sums[(5 << 20) + T] += x[T * kColumns + ROW]; }

LAUNCHER(race_far_into_a_workspace) {
  float* sums = (float*)call.workspace(21 << 20);
  cudaMemset(sums + (5 << 20), 0, kRows * sizeof(float));
  add_far_away<<<kColumns, kRows>>>(x, sums);
  cudaMemcpy(out, sums + (5 << 20), kRows * sizeof(float), cudaMemcpyDeviceToDevice);
}

LAUNCHER(streams_with_no_event) {
  cudaStream_t other;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaMemsetAsync(out, 0, kRows * sizeof(float));
  add_atomically<<<kRows, kColumns, 0, other>>>(x, out);
}

LAUNCHER(host_does_not_wait) {
  float* sums;
  cudaMallocHost(&sums, kRows * sizeof(float));
  tree<<<kRows, kColumns>>>(x, out);
  cudaMemcpyAsync(sums, out, kRows * sizeof(float), cudaMemcpyDeviceToHost);
  printf("%f", sums[0]);
}

static const float kOnes[kRows] = {1, 1, 1, 1};

LAUNCHER(static_host_memory) { scale_into<<<1, kRows>>>(kOnes, {out}, factor, true); }
LAUNCHER(address_of_a_symbol) { tree<<<kRows, kColumns>>>(x, staged); }
LAUNCHER(memset_of_a_symbol) { cudaMemset(staged, 0, sizeof staged); }
LAUNCHER(host_writes_a_constant) { steps::scale[1] = 2; }
LAUNCHER(host_copies_device_memory) { memcpy(out, kOnes, call["out"].bytes()); }

LAUNCHER(reference_to_the_host) {
  const float one = call["out"].size() / kRows;
  scale_into<<<1, kRows>>>(x, {out}, one, true);
}

LAUNCHER(over_its_launch_bounds) { add_in_large_memory<32><<<kRows, kColumns>>>(x, out); }

LAUNCHER(limit_of_another_kernel) {
  cudaFuncSetAttribute(add_in_large_memory<128>, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  add_in_large_memory<256><<<kRows, kColumns, 90000>>>(x, out);
}

LAUNCHER(static_and_dynamic_together) { tree<<<kRows, kColumns, 48 << 10>>>(x, out); }

KERNEL(unset_maximum) {
  float largest;
  if (T == 0) out[ROW] = fmaxf(largest, serial_sum(&OWN));
}

KERNEL(past_a_local_array) {
  float parts[4] = {};
  for (int i = 0; i < kColumns; ++i) parts[(i + T) % 5] += x[ROW * kColumns + i];
  if (T == 0) out[ROW] = parts[0] + parts[1] + parts[2] + parts[3];
}

KERNEL(cub_result_in_another_thread) {
  __shared__ cub::BlockReduce<float, kColumns>::TempStorage storage;
  const float sum = cub::BlockReduce<float, kColumns>(storage).Sum(OWN);
  if (T == 1) out[ROW] = sum;
}

KERNEL(cub_storage_used_again) {
  using Block = cub::BlockReduce<float, kColumns>;
  __shared__ Block::TempStorage storage;
  const float sum = Block(storage).Sum(OWN), count = Block(storage).Sum(1.0f);
  if (T == 0) out[ROW] = sum * count / kColumns;
}
