// The maximum is found in registers, or by SIMT threads.

__simd_vf__ inline void find_largest(__ubuf__ float* result, __ubuf__ float* values, uint32_t count) {
  Reg::RegTensor<float> largest, next, of_lanes;
  const Reg::MaskReg all = Reg::CreateMask<float>();
  if (!BUG(accumulator_never_set)) Reg::Duplicate(largest, kLowest);
  const uint16_t steps = (count + 63) / 64;
  for (uint16_t i = 0; i < steps; ++i) {
    const Reg::MaskReg mask = BUG(no_mask_for_the_tail) ? all : Reg::UpdateMask<float>(count);
    Reg::LoadAlign(next, values + 64 * i);
    Reg::Max<float, Reg::MaskMergeMode::MERGING>(largest, largest, next, mask);
  }
  Reg::ReduceMax(of_lanes, largest, all);
  Reg::StoreAlign(result, of_lanes, all);
}

KERNEL(maximum_in_registers, 1) {
  const Floats all(TPosition::VECCALC, 8 * kTileBytes, job.count), result = tile_number(0);
  const uint8_t padding = AlignUp(job.count, 8) - job.count;
  DataCopyPad(all, global(job.x), DataCopyExtParams{1, uint32_t(4 * job.count), 0, 0, 0}, {false, 0, padding, 0.0f});
  order<HardEvent::MTE2_V>();
  asc_vf_call<find_largest>(address_of(result), address_of(all), job.count);
  if (!BUG(scalar_load_before_the_function_ends)) order<HardEvent::V_S>();
  subtract(job, *address_of(result));
}

__aicore__ inline float largest_of_thread(const Job& job, int first, int stride) {
  float largest = kLowest;
  for (int i = first; i < job.count + BUG(thread_reads_past_the_input); i += stride) largest = fmaxf(largest, job.x[i]);
  return largest;
}

__aicore__ inline void subtract_by_threads(const Job& job, float largest) {
  for (int i = threadIdx.x; i < job.count; i += blockDim.x) job.out[i] = job.x[i] - largest;
}

__global__ void reduce_by_shuffles(Job job) {
  __ubuf__ float of_warps[32];
  const int warps = (blockDim.x + 31) / 32;
  float largest = largest_of_thread(job, threadIdx.x, blockDim.x);
  for (int step = 16; step; step /= 2) largest = fmaxf(largest, asc_shfl_down(largest, step));
  if (laneid() == 0) of_warps[threadIdx.x / 32] = largest;
  if (!BUG(barrier_only_for_first_lanes) || laneid() == 0) asc_syncthreads();
  const bool has_value = laneid() < warps || BUG(more_lanes_than_warps);
  subtract_by_threads(job, asc_reduce_max(has_value ? of_warps[laneid()] : kLowest));
}

LAUNCHES(shuffles) { reduce_by_shuffles<<<1, BUG(last_warp_not_full) ? 120 : 128, 0, stream>>>(job); }

// The last steps need no barrier, since one warp's lanes run in step.
__global__ void reduce_as_a_tree(Job job) {
  __ubuf__ float values[kTile];
  const int t = threadIdx.x;
  values[t] = largest_of_thread(job, t, kTile);
  for (int step = kTile / 2; step; step /= 2) {
    if (step >= (BUG(barriers_end_one_step_early) ? 64 : 32)) asc_syncthreads();
    if (t < step) values[t] = fmaxf(values[t], values[t + step]);
  }
  asc_syncthreads();
  subtract_by_threads(job, values[0]);
}

LAUNCHES(tree_in_ub) { reduce_as_a_tree<<<1, kTile, 0, stream>>>(job); }

__global__ void reduce_with_atomics(Job job) {
  __ubuf__ float largest;
  if (threadIdx.x == 0 && !BUG(atomic_on_unwritten_ub)) largest = kLowest;
  asc_syncthreads();
  const float own = largest_of_thread(job, threadIdx.x, blockDim.x);
  if (BUG(threads_update_without_an_atomic)) largest = fmaxf(largest, own);
  else asc_atomic_max(&largest, own);
  asc_syncthreads();
  subtract_by_threads(job, largest);
}

LAUNCHES(atomics_in_ub) { reduce_with_atomics<<<1, 128, 0, stream>>>(job); }

// The block that takes the last ticket finishes the work.
__global__ void reduce_in_the_last_block(Job job) {
  __gm__ uint32_t* tickets = (__gm__ uint32_t*)job.workspace + kTile;
  const float own = asc_reduce_max(largest_of_thread(job, 32 * blockIdx.x + laneid(), 32 * kCores));
  uint32_t ticket = 0;
  if (laneid() == 0) {
    job.workspace[blockIdx.x] = own;
    if (!BUG(ticket_without_a_fence)) asc_threadfence();
    ticket = asc_atomic_add(tickets, 1);
  }
  if (asc_shfl(ticket, 0) == kCores - 1) subtract_by_threads(job, asc_reduce_max(job.workspace[laneid() % kCores]));
}

LAUNCHES(last_block_finishes) {
  clear_counters<<<1, 0, stream>>>(job);
  reduce_in_the_last_block<<<kCores, 32, 0, stream>>>(job);
}
