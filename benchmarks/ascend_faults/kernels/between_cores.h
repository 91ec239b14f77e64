// Each core finds the maximum of its own tiles, and then needs those of the others.

__aicore__ inline float largest_in_the_workspace(const Job& job, int count) {
  const Floats all = tile_number(5), result = tile_number(6);
  PipeBarrier<PIPE_ALL>();
  LOAD(all, job.workspace, count);
  order<HardEvent::MTE2_V>();
  ReduceMax(result, all, tile_number(7), count);
  return result.GetValue(0);
}

__aicore__ inline void meet_with_sync_all(const Job& job) {
  if (BUG(idle_core_returns) && GetBlockIdx() * kTile >= job.count) return;
  const Floats own = largest_of_own_tiles(job);
  if (BUG(sync_all_before_the_store)) SyncAll();
  if (BUG(whole_blocks_in_slots_of_one_value)) DataCopy(global(job.workspace + GetBlockIdx()), own, 8);
  else if (!BUG(idle_core_stores_nothing) || GetBlockIdx() * kTile < job.count)
    STORE(job.workspace + GetBlockIdx(), own, 1);
  if (!BUG(no_sync_all) && !BUG(sync_all_before_the_store)) SyncAll();
  if (BUG(sync_all_for_each_tile)) FOR_EACH_TILE SyncAll();
  subtract(job, largest_in_the_workspace(job, GetBlockNum()));
}

KERNEL(sync_all_with_idle_cores, BUG(more_blocks_than_cores) ? 100 : 32) { meet_with_sync_all(job); }
// It runs as a 910B.
KERNEL(sync_all_on_the_older_chip, BUG(cores_of_a_950) ? 64 : 48) { meet_with_sync_all(job); }

KERNEL(workspace_used_twice, kCores) {
  const Floats own = largest_of_own_tiles(job);
  STORE(job.workspace + GetBlockIdx(), own, 1);
  SyncAll();
  const float largest = largest_in_the_workspace(job, kCores);
  if (!BUG(slot_overwritten_while_others_read)) SyncAll();
  own.SetValue(0, 0.0f);
  STORE(job.workspace + GetBlockIdx(), own, 1);
  subtract(job, largest);
}

__global__ __mix__(0, 1) void meet_through_flags(Job job) {
  STORE(job.workspace + GetBlockIdx(), largest_of_own_tiles(job), 1);
  if (BUG(cross_core_flag_on_another_pipe)) CrossCoreSetFlag<0, PIPE_V>(3);
  else if (!BUG(one_core_sets_no_flag) || GetBlockIdx() > 0) CrossCoreSetFlag<0, PIPE_MTE3>(3);
  if (!BUG(cross_core_flag_never_awaited)) CrossCoreWaitFlag(3);
  subtract(job, largest_in_the_workspace(job, kCores));
}

LAUNCHES(cross_core_flags) { meet_through_flags<<<kCores, 0, stream>>>(job); }

// The cores that poll race by design, so the result says that races between cores were not judged.
KERNEL(polling_a_flag, 2) {
  GlobalTensor<float> flag = global(job.workspace + kTile);
  const auto flush = [&] { DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(flag); };
  if (GetBlockIdx() == 0) flag.SetValue(0, 0.0f), flush();
  SyncAll();
  STORE(job.workspace + GetBlockIdx(), largest_of_own_tiles(job), 1);
  order<HardEvent::MTE3_S>();
  if (GetBlockIdx() == 0) flag.SetValue(0, 1.0f), flush();
  while (flag.GetValue(0) != 1.0f)
    if (!BUG(polling_a_cached_line)) flush();
  SyncAll();
  subtract(job, largest_in_the_workspace(job, 2));
}

KERNEL(scalar_stores_and_flushes, kCores) {
  const int pitch = BUG(slots_share_a_cache_line) ? 1 : 16;
  GlobalTensor<float> slots = global(job.workspace), own = slots[pitch * GetBlockIdx()];
  float largest = largest_of_own_tiles(job).GetValue(0);
  if (BUG(line_cached_before_it_is_written)) slots.GetValue(pitch * (kCores - 1) + 1);
  own.SetValue(0, largest);
  if (!BUG(store_stays_in_the_cache)) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(own);
  SyncAll();
  for (int core = 0; core < kCores; ++core) largest = Std::max(largest, slots.GetValue(pitch * core));
  subtract(job, largest);
}

KERNEL(atomic_maximum, kCores) {
  const Floats own = largest_of_own_tiles(job);
  if (GetBlockIdx() == 0 && !BUG(maximum_starts_undefined)) STORE(job.workspace, own, 1);
  if (!BUG(atomics_overtake_the_first_value)) SyncAll();
  else PipeBarrier<PIPE_ALL>();
  if (!BUG(plain_copies_for_atomics)) SetAtomicMax<float>();
  STORE(job.workspace, own, 1);
  SetAtomicNone();
  if (!BUG(read_before_all_atomics)) SyncAll();
  subtract(job, largest_in_the_workspace(job, 1));
}

__global__ __vector__ void clear_counters(Job job) {
  Duplicate(tile_number(0), 0.0f, kTile);
  order<HardEvent::V_MTE3>();
  STORE(job.workspace + kTile, tile_number(0), kTile);
}

__global__ __vector__ void meet_through_counters(Job job) {
  STORE(job.workspace + GetBlockIdx(), largest_of_own_tiles(job), 1);
  SyncAll(global(job.workspace + kTile).ReinterpretCast<int32_t>(), tile_number(8).ReinterpretCast<int32_t>());
  subtract(job, largest_in_the_workspace(job, kCores));
}

LAUNCHES(sync_all_through_counters) {
  if (!BUG(counters_never_cleared)) clear_counters<<<1, 0, stream>>>(job);
  meet_through_counters<<<kCores, 0, stream>>>(job);
}

__global__ __vector__ void store_own_maximum(Job job) {
  STORE(job.workspace + GetBlockIdx(), largest_of_own_tiles(job), 1);
}
__global__ __vector__ void subtract_maximum(Job job) { subtract(job, largest_in_the_workspace(job, kCores)); }

LAUNCHES(two_launches) {
  store_own_maximum<<<BUG(fewer_blocks_in_the_first_launch) ? kCores / 2 : kCores, 0, stream>>>(job);
  subtract_maximum<<<kCores, 0, stream>>>(job);
}
