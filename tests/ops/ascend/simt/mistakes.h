// test_mistakes.py has what the engine must say about each. A comment marks each line that it must name.

THREADS(no_barrier_before_a_read, 1, 64) {
  __ubuf__ int tile[64];
  tile[t] = x[t];
  out[t] = tile[t % 32];  // no_barrier_before_a_read
}

THREADS(no_barrier_before_a_write, 1, 64) {
  __ubuf__ half tile[64];
  tile[t] = x[t];
  asc_syncthreads();
  out[t] = tile[t | 32];
  tile[t] = half(0);  // no_barrier_before_a_write
}

THREADS(fence_for_a_barrier, 1, 64) {
  __ubuf__ int tile[64];
  tile[t] = x[t];
  asc_threadfence_block();
  out[t] = tile[t % 32];  // fence_for_a_barrier
}

THREADS(sum_without_an_atomic, 1, 64) {
  out[0] += x[t];  // sum_without_an_atomic
}

THREADS(zeroing_beside_atomics, 1, 64) {
  if (t == 0) out[0] = 0;
  asc_atomic_add(out, 1);  // zeroing_beside_atomics
}

THREADS(blocks_share_an_output, 2, 64) {
  out[t] = blockIdx.x;  // blocks_share_an_output
}

THREADS(ticket_without_a_fence, 2, 1) {
  unset[blockIdx.x] = 1;
  if (asc_atomic_add(out, 1) == 0) out[1] = unset[0] + unset[1];  // ticket_without_a_fence
}

THREADS(barrier_in_a_branch, 1, 64) {
  if (t < 32) asc_syncthreads();  // barrier_in_a_branch
}

THREADS(two_barriers, 1, 64) {
  if (t < 32) asc_syncthreads();
  else asc_syncthreads();  // two_barriers
}

THREADS(shuffle_from_an_absent_lane, 1, 32) {
  if (t < 16) out[t] = t + asc_shfl_down(t, 16);  // shuffle_from_an_absent_lane
}

THREADS(odd_shuffle_width, 1, 32) {
  out[t] = asc_shfl(t, 0, 12);  // odd_shuffle_width
}

THREADS(past_an_array, 1, 64) {
  __ubuf__ int tile[56];
  tile[t] = t;  // past_an_array
}

THREADS(past_a_tensor, 1, 64) {
  out[t] = t + x[kCount - 60 + t];  // past_a_tensor
}

THREADS(histogram_never_zeroed, 1, 64) {
  __ubuf__ int bins[8];
  asc_atomic_add(bins + t % 8, 1);  // histogram_never_zeroed
  asc_syncthreads();
  if (t < 8) out[t] = bins[t];
}

THREADS(flag_never_zeroed, 1, 1) {
  while (*(volatile int*)unset != 0) {  // flag_never_zeroed
  }
}

THREADS(misaligned_atomic, 1, 1) {
  asc_atomic_add((int64_t*)(out + 1), 1);  // misaligned_atomic
}

THREADS(misaligned_vector, 1, 8) {
  out[t] = int4(*(const int4*)(x + 2 * t)).w;  // misaligned_vector
}

THREADS(array_in_the_cache_of_simt, 1, 1) {
  __ubuf__ char large[220 << 10];  // array_in_the_cache_of_simt
  large[0] = 0;
}

THREADS(beyond_the_launch_bounds, 1, 2048) { out[t] = t; }
