// Kernels on raw pointers, which only a 950 has: registers, the C API, mutexes and SIMT.

__simd_vf__ inline void affine_in_registers(__ubuf__ float* to, __ubuf__ float* from, uint32_t size) {
  Reg::RegTensor<float> values, ones;
  if (!BUG(register_never_set)) Reg::Duplicate(ones, 1.0f);
  const uint16_t steps = (size + 63) / 64 + BUG(one_register_too_many);
  for (uint16_t i = 0; i < steps; ++i) {
    const Reg::MaskReg mask = BUG(one_register_too_many) ? Reg::CreateMask<float>() : Reg::UpdateMask<float>(size);
    Reg::LoadAlign(values, from + i * 64 + (BUG(misaligned_register_load) ? 4 : 0));
    Reg::Muls(values, values, 2.0f, mask);
    Reg::Add(values, values, ones, mask);
    if (!BUG(last_register_not_stored) || i + 1 < steps) Reg::StoreAlign(to + i * 64, values, mask);
  }
}

KERNEL(registers, kCores) {
  const Floats result = tile_number(0), in = tile_number(1);
  FOR_EACH_TILE {
    LOAD(in, job.x + start, size);
    if (!BUG(function_before_its_copy_in)) order<HardEvent::MTE2_V>();
    asc_vf_call<affine_in_registers>(address_of(result), address_of(in), size);
    if (!BUG(copy_out_before_the_function_ends)) order<HardEvent::V_MTE3>();
    STORE(job.out + start, result, size);
    PipeBarrier<PIPE_ALL>();
  }
}

// Each row is shorter than a register, so each load takes in the next row too.
__simd_vf__ inline void affine_on_short_rows(__ubuf__ float* tile, uint16_t rows) {
  Reg::RegTensor<float> values;
  uint32_t columns = 32;
  const Reg::MaskReg mask = Reg::UpdateMask<float>(columns);
  for (uint16_t row = 0; row < rows; ++row) {
    Reg::LoadAlign(values, tile + 32 * row);
    Reg::Muls(values, values, 2.0f, mask);
    Reg::Adds(values, values, 1.0f, mask);
    Reg::StoreAlign(tile + 32 * row, values, mask);
  }
}

KERNEL(loads_past_short_rows_under_mutexes, kCores) {
  int turn = 0;
  FOR_EACH_TILE {
    const int id = turn++ % 2;
    const Floats tile = tile_number(id);
    Mutex::Lock<PIPE_MTE2>(id);
    LOAD(tile, job.x + start, size);
    if (!BUG(lock_inside_a_lock)) Mutex::Unlock<PIPE_MTE2>(id);
    const int vector_id = BUG(mutex_of_another_buffer) ? id + 2 : id;
    if (!BUG(unlock_without_a_lock)) Mutex::Lock<PIPE_V>(vector_id);
    asc_vf_call<affine_on_short_rows>(address_of(tile), (size + 31) / 32);
    if (BUG(unlock_on_another_pipe)) Mutex::Unlock<PIPE_MTE3>(vector_id);
    Mutex::Unlock<PIPE_V>(vector_id);
    Mutex::Lock<PIPE_MTE3>(id);
    STORE(job.out + start, tile, size);
    if (!BUG(mutex_left_locked) || size == kTile) Mutex::Unlock<PIPE_MTE3>(id);
  }
}

KERNEL(c_api_and_scalar_loops, kCores) {
  asc_init();
  __ubuf__ float in[kTile];
  __ubuf__ float result[kTile];
  FOR_EACH_TILE {
    asc_copy_gm2ub_align(in, job.x + start, size * sizeof(float));
    if (!BUG(raw_load_before_the_copy_in)) asc_sync_notify(PIPE_MTE2, PIPE_S, EVENT_ID0);
    if (!BUG(raw_load_before_the_copy_in)) asc_sync_wait(PIPE_MTE2, PIPE_S, EVENT_ID0);
    for (int i = 0; i < size; ++i) result[i] = 2 * in[i + BUG(raw_load_from_the_next_array)] + 1;
    if (BUG(raw_store_into_the_next_array)) in[size] = 0;
    if (!BUG(copy_out_before_the_raw_stores)) asc_sync_notify(PIPE_S, PIPE_MTE3, EVENT_ID0);
    if (!BUG(copy_out_before_the_raw_stores) && !BUG(notify_without_a_wait))
      asc_sync_wait(PIPE_S, PIPE_MTE3, EVENT_ID0);
    asc_copy_ub2gm_align(job.out + start, result, size * sizeof(float));
    if (!BUG(raw_stores_during_the_copy_out)) asc_sync_pipe(PIPE_ALL);
    else order<HardEvent::S_MTE2>();
  }
}

__simt_vf__ inline void affine_by_threads(__ubuf__ float* to, __ubuf__ float* from, int size) {
  for (int i = threadIdx.x; i < size + BUG(thread_past_the_buffer); i += blockDim.x) to[i] = 2 * from[i] + 1;
}

KERNEL(threads_between_copies, kCores) {
  const Floats in = tile_number(0),
               result(TPosition::VECCALC, BUG(buffer_in_the_cache_of_simt) ? 230 << 10 : 4096, kTile);
  FOR_EACH_TILE {
    LOAD(in, job.x + start, size);
    if (!BUG(threads_before_the_copy_in)) order<HardEvent::MTE2_V>();
    asc_vf_call<affine_by_threads>(dim3(64), address_of(result), address_of(in), size);
    if (!BUG(copy_out_before_the_threads_end)) order<HardEvent::V_MTE3>();
    STORE(job.out + start, result, size);
    PipeBarrier<PIPE_ALL>();
  }
}

// Each thread finishes the value of the thread at the other end of its block.
__global__ void exchange_through_ub(Job job) {
  __ubuf__ float tile[kTile];
  const int stride = BUG(stride_of_one_block) ? kTile : gridDim.x * kTile;
  for (int start = blockIdx.x * kTile; start < job.count; start += stride) {
    const int own = start + threadIdx.x, other = kTile - 1 - threadIdx.x;
    if (BUG(return_before_a_barrier) && own >= job.count) return;
    if (own < job.count) tile[threadIdx.x] = 2 * job.x[own] + (BUG(stride_of_one_block) ? blockIdx.x : 0);
    if (!BUG(no_barrier_after_the_stores)) asc_syncthreads();
    if (start + other < job.count || BUG(thread_past_the_tensor)) job.out[start + other] = tile[other] + 1;
    if (!BUG(no_barrier_before_the_next_stores)) asc_syncthreads();
  }
}

LAUNCHES(threads_that_exchange) { exchange_through_ub<<<kCores, kTile, 0, stream>>>(job); }
