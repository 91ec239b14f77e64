// Kernels on TPipe, its queues and its buffers.

KERNEL(queues, kCores) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in_queue;
  TQue<TPosition::VECOUT, 1> out_queue;
  pipe.InitBuffer(in_queue, 2, BUG(buffer_sized_in_elements) ? kTile : BUG(tiles_beyond_ub) ? 128 << 10 : kTileBytes);
  if (!BUG(no_init_buffer)) pipe.InitBuffer(out_queue, 2, kTileBytes);
  FOR_EACH_TILE {
    Floats in = in_queue.AllocTensor<float>();
    if (BUG(no_global_buffer)) DataCopy(in, GlobalTensor<float>(), kTile);
    else LOAD(in, job.x + start + BUG(input_off_by_one), size);
    if (!BUG(input_not_queued)) {
      if (!BUG(no_enqueue)) in_queue.EnQue(in);
      if (!BUG(no_dequeue)) in = in_queue.DeQue<float>();
    }
    Floats result = out_queue.AllocTensor<float>();
    if (BUG(freed_before_use)) in_queue.FreeTensor(in);
    if (BUG(count_in_bytes)) Duplicate(result, 0.0f, 4 * size);
    Muls(result, in, 2.0f, size);
    if (!BUG(computed_after_enqueue)) Adds(result, result, 1.0f, size);
    if (BUG(freed_to_another_queue)) out_queue.FreeTensor(in);
    if (!BUG(input_never_freed)) in_queue.FreeTensor(in);
    if (BUG(freed_twice)) in_queue.FreeTensor(in);
    if (!BUG(output_not_queued)) {
      out_queue.EnQue(result);
      if (BUG(computed_after_enqueue)) Adds(result, result, 1.0f, size);
      result = out_queue.DeQue<float>();
    }
    if (BUG(tail_rounded_up)) DataCopy(global(job.out + start), result, AlignUp(size, 8));
    else STORE(job.out + (BUG(no_offset_for_the_core) ? start - GetBlockIdx() * kTile : start), result, size);
    if (BUG(output_freed_and_copied_again)) out_queue.FreeTensor(result), STORE(job.out + start, result, size);
    out_queue.FreeTensor(result);
  }
}

template <int kDepth>
__aicore__ void load_one_tile_ahead(const Job& job) {
  TPipe pipe;
  TQue<TPosition::VECIN, kDepth> in_queue;
  TQue<TPosition::VECOUT, 1> out_queue;
  pipe.InitBuffer(in_queue, BUG(one_buffer_for_two_tiles) ? 1 : 2, kTileBytes);
  pipe.InitBuffer(out_queue, 1, kTileBytes);
  const auto fetch = [&](int start) {
    if (start >= job.count && !BUG(fetch_after_the_last_tile)) return;
    const Floats in = in_queue.template AllocTensor<float>();
    if (start < job.count) LOAD(in, job.x + start, size_at(job, start));
    in_queue.EnQue(in);
  };
  fetch(GetBlockIdx() * kTile);
  FOR_EACH_TILE {
    fetch(start + kCores * kTile);
    const Floats in = in_queue.template DeQue<float>(), result = out_queue.AllocTensor<float>();
    affine(result, in, size);
    in_queue.FreeTensor(in);
    out_queue.EnQue(result);
    STORE(job.out + start, out_queue.DeQue<float>(), size);
    out_queue.FreeTensor(result);
  }
}

KERNEL(prefetching, kCores) { BUG(queue_too_shallow) ? load_one_tile_ahead<1>(job) : load_one_tile_ahead<2>(job); }

// A bound queue orders only its two copies.
KERNEL(in_place_in_a_bound_queue, kCores) {
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 2, kTileBytes);
  FOR_EACH_TILE {
    Floats tile = queue.AllocTensor<float>();
    LOAD(tile, job.x + start, size);
    if (BUG(vector_work_in_a_bound_queue)) queue.EnQue(tile);
    else queue.EnQue<TPosition::GM, TPosition::VECIN>(tile);
    tile = BUG(vector_work_in_a_bound_queue) ? queue.DeQue<float>()
                                             : queue.DeQue<TPosition::GM, TPosition::VECIN, float>();
    affine(tile, tile, size);
    queue.EnQue<TPosition::VECOUT, TPosition::GM>(tile);
    tile = queue.DeQue<TPosition::VECOUT, TPosition::GM, float>();
    STORE(job.out + start, tile, size);
    queue.FreeTensor(tile);
  }
}

// Freeing an input orders the vector pipe before the next copy, but not the copy out.
KERNEL(copying_out_of_the_input_queue, kCores) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 2, kTileBytes);
  FOR_EACH_TILE {
    const Floats tile = queue.AllocTensor<float>();
    LOAD(tile, job.x + start, size);
    queue.EnQue(tile);
    affine(tile, queue.DeQue<float>(), size);
    order<HardEvent::V_MTE3>();
    STORE(job.out + start, tile, size);
    if (!BUG(input_reused_during_its_copy_out)) order<HardEvent::MTE3_MTE2>();
    queue.FreeTensor(tile);
  }
}

KERNEL(whole_tiles_of_which_a_part_is_kept, kCores) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer, constants;
  pipe.InitBuffer(buffer, 2 * kTileBytes);
  if (!BUG(tbuf_without_memory)) pipe.InitBuffer(constants, kTileBytes);
  const Floats in = buffer.Get<float>(), result = in[BUG(operands_partly_overlap) ? 8 : kTile];
  const Floats ones = constants.Get<float>();
  Duplicate(ones, 1.0f, BUG(constants_partly_set) ? kTile / 2 : kTile);
  FOR_EACH_TILE {
    LOAD(in, job.x + start, size);
    PipeBarrier<PIPE_ALL>();
    Add(result, in, in, kTile);
    Add(result, result, ones[BUG(misaligned_operand) ? 1 : BUG(read_past_a_buffer) ? 8 : 0], kTile);
    PipeBarrier<PIPE_ALL>();
    STORE(job.out + start, result, size);
  }
}

KERNEL(pools_that_take_turns, kCores) {
  TPipe pipe;
  TBufPool<TPosition::VECCALC> first, second;
  pipe.InitBufPool(first, kTileBytes);
  pipe.InitBufPool(second, kTileBytes, first);
  int turn = 0;
  FOR_EACH_TILE {
    TBufPool<TPosition::VECCALC>& pool = turn++ % 2 ? second : first;
    TBuf<TPosition::VECCALC> buffer;
    pool.InitBuffer(buffer, BUG(pool_too_small) ? 2 * kTileBytes : kTileBytes);
    LOAD(buffer.Get<float>(), job.x + start, size);
    order<HardEvent::MTE2_V>();
    affine(buffer.Get<float>(), buffer.Get<float>(), size);
    order<HardEvent::V_MTE3>();
    STORE(job.out + start, buffer.Get<float>(), size);
    if (!BUG(pool_reused_too_early)) order<HardEvent::MTE3_MTE2>();
    pool.Reset();
  }
}

KERNEL(repeats_and_masks, 1) {
  const Floats all(TPosition::VECCALC, 0, 20000);
  const int repeats = BUG(too_many_repeats) ? 300 : (job.count + 63) / 64;
  if (BUG(too_many_blocks)) DataCopyPad(all, global(job.x), DataCopyExtParams{uint16_t(job.count), 4, 0, 0, 0}, {});
  else LOAD(all, job.x, job.count);
  PipeBarrier<PIPE_ALL>();
  UnaryRepeatParams strides;
  strides.srcRepStride = BUG(stride_in_bytes) ? 256 : 8;
  Muls(all, all, 2.0f, 64, repeats, strides);
  Adds(all, all, 1.0f, 64, repeats, {1, 1, 8, 8});
  PipeBarrier<PIPE_ALL>();
  if (BUG(length_beyond_16_bits)) {
    DataCopyParams rows;
    rows.blockLen = 65536 + job.count;
    DataCopyPad(global(job.out), all, rows);
  }
  STORE(job.out, all, job.count);
}
