// test_right_kernels.py has what each must give.

THREADS(indices, dim3(2, 3), dim3(4, 2, 2)) {
  const int block = blockIdx.y * gridDim.x + blockIdx.x,
            rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + t;
  out[16 * block + rank] = 100 * block + laneid();
}

THREADS(block_sums, 4, 256) {
  __ubuf__ int sums[256];
  sums[t] = x[256 * blockIdx.x + t];
  for (int step = 128; step; step /= 2) {
    asc_syncthreads();
    if (t < step) sums[t] += sums[t + step];
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

template <class T>
__aicore__ T second_of(const T* values) {
  return values[1];
}

THREADS(scan_of_one_warp_in_step, 1, 32) {
  extern __ubuf__ int sums[];
  sums[t] = x[t];
  for (int step = 1; step < 32; step *= 2)
    if (t >= step) sums[t] += sums[t - step];
  out[t] = sums[t] + second_of(sums);
}

THREADS(shuffles, 1, 32) {
  out[t] = asc_shfl(t, 21, 16);
  out[32 + t] = asc_shfl_up(t, 2, 8);
  out[64 + t] = asc_shfl_down(int64_t(t) << 32, 3) >> 32;
  out[96 + t] = asc_shfl_xor(half(t), 5);
}

THREADS(votes_and_sums_in_branches, 1, 40) {
  if (t % 3 == 0) out[t] = asc_reduce_add(t);
  else out[t] = asc_reduce_min(float(-t));
  out[64 + t] = __popc(asc_activemask()) + 100 * asc_any(t == 35) + 1000 * asc_all(t < 32);
}

THREADS(branch_in_a_loop, 1, 32) {
  out[t] = 0;
  for (int i = 0; i < 4; ++i)
    if ((t + i) % 4 == 0) out[t] += asc_reduce_add(i);
}

THREADS(loops_of_different_lengths, 1, 32) {
  int seen = 0;
  for (int i = 0; i < t % 4; ++i) seen += __popc(asc_ballot(1));
  out[t] = seen + 1000 * asc_reduce_add(1);
}

THREADS(value_of_an_absent_lane_is_dropped, 1, 20) {
  const int next = asc_shfl_down(t, 1);
  out[t] = t < 19 ? next : 0;
}

THREADS(atomics, 3, 64) {
  __ubuf__ uint32_t count;
  if (t == 0) count = 0;
  asc_syncthreads();
  asc_atomic_inc(&count, 9);
  asc_atomic_add(out, 2);
  asc_atomic_max(out + 1, 64 * blockIdx.x + t);
  asc_atomic_and(out + 2, ~(1 << t % 8));
  for (int old = out[3]; asc_atomic_cas(out + 3, old, old + 1) != old;) old = out[3];
  asc_syncthreads();
  if (t == 0) out[4 + blockIdx.x] = count;
}

THREADS(all_store_one_flag, 2, 64) {
  if (x[t] > 5) out[0] = 1;
}

THREADS(last_block_sums, 8, 32) {
  const int sum = asc_reduce_add(x[32 * blockIdx.x + t]);
  if (t) return;
  unset[blockIdx.x] = sum;
  asc_threadfence();
  if (asc_atomic_add(out, 1) != 6) return;
  out[1] = 0;
  for (int block = 0; block < 8; ++block) out[1] += unset[block];
}

// The first warp of the first block waits for the last warp of the second.
THREADS(waiting_for_a_flag, 2, 64) {
  if (blockIdx.x == 1 && t == 63) {
    unset[0] = 42;
    asc_threadfence();
    asc_atomic_exch(out, 1);
  } else if (blockIdx.x == 0 && t == 0) {
    while (*(volatile int*)out != 1) {
    }
    out[1] = unset[0];
  }
}

THREADS(numbers, 1, 1) {
  uint32_t magic, shift;
  GetUintDivMagicAndShift(magic, shift, 7u);
  const half2 pair = __hfmax2(make_half2(2, 3), make_half2(4, 5), make_half2(1, -20));
  const int results[] = {__float2int_rn(2.5f),
                         __float2int_rna(2.5f),
                         __float2int_rd(-0.5f),
                         __float2int_rz(3e10f),
                         int(__float2half_ru(2049.0f)),
                         int(__float2half_rn(2049.0f)),
                         int(__float2half_rz(1e6f)),
                         int(__int2bfloat16_rd(-257)),
                         int(pair.x),
                         int(pair.y),
                         int(Simt::UintDiv<uint32_t>(100, magic, shift)),
                         __clz(uint64_t(1)),
                         max(3, 4)};
  for (int i = 0; i < 13; ++i) out[i] = results[i];
}

__simt_vf__ LAUNCH_BOUND(2048) inline void reverse(__ubuf__ int* to, __gm__ const int* from, int count) {
  count -= Simt::GetThreadIdx() + 1;
  to[Simt::GetThreadIdx()] = from[count];
}

template <bool kWaits>
__aicore__ void reverse_and_copy(const int* x, int* out) {
  const LocalTensor<int> local(TPosition::VECCALC, 0, 2048);
  GlobalTensor<int> output;
  output.SetGlobalBuffer(out + 2048 * GetBlockIdx());
  Simt::VF_CALL<reverse>(Simt::Dim3{2048}, (__ubuf__ int*)local.GetPhyAddr(), x + 2048 * GetBlockIdx(), 2048);
  if (kWaits) PipeBarrier<PIPE_ALL>();
  DataCopy(output, local, 2048);  // copy_before_the_threads_end
}

CORES(threads_then_a_copy, 2) { reverse_and_copy<true>(x, out); }
CORES(copy_before_the_threads_end, 2) { reverse_and_copy<false>(x, out); }

int side() { return 1; }
__aicore__ inline int side() { return 2; }
CORES(overload_for_the_device, 1) { out[0] = side(); }
