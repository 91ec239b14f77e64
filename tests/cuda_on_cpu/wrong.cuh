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
