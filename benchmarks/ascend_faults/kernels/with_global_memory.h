// Kernels whose risk lies in how they use global memory.

KERNEL(scalar_stores_in_whole_lines, kCores) {
  const int share = BUG(cores_share_a_cache_line) ? 8 : 16;
  for (int start = GetBlockIdx() * share; start < job.count; start += kCores * share)
    for (int i = start; i < start + share && i < job.count + BUG(scalar_store_past_the_end); ++i)
      global(job.out).SetValue(i, 2 * global(job.x).GetValue(i < job.count ? i : 0) + 1);
}

// The last tile moves back to be whole, so two cores write some bytes, with the same values.
KERNEL(last_tile_moved_back, kCores) {
  const Floats tile = tile_number(0);
  FOR_EACH_TILE {
    const int first = size < kTile ? job.count - kTile : start;
    DataCopy(tile, global(job.x + first), kTile);
    PipeBarrier<PIPE_ALL>();
    affine(tile, tile, kTile);
    if (BUG(tiles_spill_into_the_next) && start + 2 * kTile < job.count) STORE(job.out + first + kTile, tile, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global(job.out + first), tile, kTile);
    PipeBarrier<PIPE_ALL>();
  }
}

KERNEL(atomic_copies, kCores) {
  const Floats tile = tile_number(0), ones = tile_number(1);
  Duplicate(ones, 1.0f, kTile);
  FOR_EACH_TILE {
    LOAD(tile, job.x + start, size);
    PipeBarrier<PIPE_ALL>();
    if (!BUG(sum_never_set)) STORE(job.out + start, ones, size);
    if (!BUG(sum_overtakes_its_first_value)) PipeBarrier<PIPE_MTE3>();
    SetAtomicAdd<float>();
    STORE(job.out + start, tile, size);
    STORE(job.out + start, tile, size);
    SetAtomicNone();
    PipeBarrier<PIPE_ALL>();
  }
}

KERNEL(through_the_workspace, kCores) {
  const Floats first = tile_number(0), second = tile_number(1);
  __gm__ float* own = job.workspace + (BUG(cores_share_a_workspace) ? 0 : GetBlockIdx() * kTile);
  if (BUG(workspace_too_small)) own += kWorkspaceFloats - 4 * kTile;
  FOR_EACH_TILE {
    LOAD(first, job.x + start, size);
    order<HardEvent::MTE2_MTE3>();
    STORE(own, first, size);
    if (!BUG(workspace_read_too_early)) order<HardEvent::MTE3_MTE2>();
    LOAD(second, own, size);
    order<HardEvent::MTE2_V>();
    affine(second, second, size);
    order<HardEvent::V_MTE3>();
    STORE(job.out + start, second, size);
    PipeBarrier<PIPE_ALL>();
  }
}

KERNEL(scalar_store_and_then_a_copy, kCores) {
  const Floats tile = tile_number(0), factor = tile_number(1);
  GlobalTensor<float> own = global(job.workspace + 16 * GetBlockIdx());
  own.SetValue(0, 2.0f);
  if (!BUG(copy_misses_a_cached_store)) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(own);
  PipeBarrier<PIPE_ALL>();
  DataCopy(factor, own, 8);
  FOR_EACH_TILE {
    LOAD(tile, job.x + start, size);
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, factor.GetValue(BUG(unwritten_workspace) ? 1 : 0), size);
    Adds(tile, tile, 1.0f, size);
    PipeBarrier<PIPE_ALL>();
    STORE(job.out + start, tile, size);
    PipeBarrier<PIPE_ALL>();
  }
}

KERNEL(fill_and_then_atomics, 1) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  Fill(global(job.out), job.count, 1.0f);
  if (!BUG(ub_reused_during_a_fill)) order<HardEvent::MTE3_MTE2>();
  pipe.InitBuffer(buffer, kTileBytes);
  const Floats tile = buffer.Get<float>();
  SetAtomicAdd<float>();
  FOR_EACH_TILE {
    LOAD(tile, job.x + start, size);
    order<HardEvent::MTE2_MTE3>();
    for (int twice = 0; twice < 2; ++twice) STORE(job.out + start, tile, size);
    order<HardEvent::MTE3_MTE2>();
  }
  SetAtomicNone();
}
