// Kernels that order their pipes by hand.

KERNEL(flags, kCores) {
  const Floats in = tile_number(0), result = tile_number(1);
  FOR_EACH_TILE {
    LOAD(in, job.x + start, size);
    if (BUG(flag_in_the_wrong_direction)) order<HardEvent::V_MTE2>();
    else if (BUG(barrier_for_a_flag)) PipeBarrier<PIPE_MTE2>();
    else if (!BUG(no_flag_after_the_copy_in)) order<HardEvent::MTE2_V>();
    if (BUG(flag_set_too_early)) SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    affine(result, in, size);
    if (!BUG(no_flag_before_the_next_copy_in)) order<HardEvent::V_MTE2>();
    if (BUG(flag_set_too_early)) WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    else if (!BUG(no_flag_before_the_copy_out)) order<HardEvent::V_MTE3>();
    STORE(job.out + start, result, size);
    if (!BUG(no_flag_before_the_next_result)) order<HardEvent::MTE3_V>();
  }
}

KERNEL(ping_pong, kCores / 2) {
  for (int id = 0; id < (BUG(one_flag_primed) ? 1 : 2); ++id) SetFlag<HardEvent::MTE3_MTE2>(BUG(primed_twice) ? 0 : id);
  int turn = 0;
  FOR_EACH_TILE {
    const int id = turn++ % 2;
    const Floats tile = tile_number(BUG(one_buffer_for_two_flags) ? 0 : id);
    WaitFlag<HardEvent::MTE3_MTE2>(id);
    LOAD(tile, job.x + start, size);
    SetFlag<HardEvent::MTE2_V>(BUG(id_out_of_range) ? 8 + id : id);
    WaitFlag<HardEvent::MTE2_V>(BUG(wait_for_another_id) ? 1 - id : id);
    affine(tile, tile, size);
    order<HardEvent::V_MTE3>();
    if (BUG(released_before_the_copy_out)) SetFlag<HardEvent::MTE3_MTE2>(id);
    STORE(job.out + start, tile, size);
    if (!BUG(released_before_the_copy_out)) SetFlag<HardEvent::MTE3_MTE2>(id);
  }
  for (int id = 0; id < (BUG(flags_not_drained) ? 0 : 2); ++id) WaitFlag<HardEvent::MTE3_MTE2>(id);
}

// No flag joins the copy in to the vector work, but the scalar pipe has waited for it.
KERNEL(order_through_the_scalar_pipe, kCores) {
  TPipe pipe;
  const Floats tile = tile_number(0);
  FOR_EACH_TILE {
    const TEventID id = pipe.AllocEventID<HardEvent::MTE2_S>();
    LOAD(tile, job.x + start, size);
    SetFlag<HardEvent::MTE2_S>(id);
    WaitFlag<HardEvent::MTE2_S>(id);
    affine(tile, tile, size);
    order<HardEvent::V_S>();
    STORE(job.out + start, tile, size);
    order<HardEvent::MTE3_S>();
    pipe.ReleaseEventID<HardEvent::MTE2_S>(id);
  }
}

KERNEL(copies_that_overlap, kCores) {
  const Floats tile = tile_number(0);
  FOR_EACH_TILE {
    Duplicate(tile, 0.0f, kTile);
    if (!BUG(copy_overtakes_the_zeros)) order<HardEvent::V_MTE2>();
    LOAD(tile, job.x, 16);
    if (!BUG(copy_overtakes_a_copy)) PipeBarrier<PIPE_MTE2>();
    LOAD(tile, job.x + start, size);
    order<HardEvent::MTE2_V>();
    affine(tile, tile, kTile);
    order<HardEvent::V_MTE3>();
    STORE(job.out + start, tile, size);
    PipeBarrier<PIPE_ALL>();
  }
}

// The compiler orders GetValue and SetValue against calls on tensors.
KERNEL(scalar_calls_between_tensor_calls, kCores) {
  const Floats tile = tile_number(0);
  FOR_EACH_TILE {
    LOAD(tile, job.x + start, size);
    for (int i = 0; i < size; ++i) tile.SetValue(i, 2 * tile.GetValue(i));
    if (BUG(set_value_past_the_buffer)) tile.SetValue(size, 0.0f);
    Adds(tile, tile, 1.0f, size);
    order<HardEvent::V_MTE3>();
    STORE(job.out + start, tile, size);
    order<HardEvent::MTE3_MTE2>();
  }
}

// It runs as a 910B.
KERNEL(older_chip, 48) {
  const Floats tile(TPosition::VECCALC, BUG(ub_of_a_950) ? 200 << 10 : 0, kTile);
  FOR_EACH_TILE {
    LOAD(tile, job.x + start, size);
    order<HardEvent::MTE2_V>();
    Muls(tile, tile, 2.0f, size);
    if (!BUG(no_barrier_between_vector_calls)) PipeBarrier<PIPE_V>();
    Adds(tile, tile, 1.0f, size);
    order<HardEvent::V_MTE3>();
    STORE(job.out + start, tile, size);
  }
}

// Only what the last of many turns computes is used.
KERNEL(last_turn_of_many, 1) {
  const Floats tile = tile_number(0), result = tile_number(1);
  for (int turn = 0; turn < 100; ++turn) {
    Duplicate(tile, 0.0f, 8);
    PipeBarrier<PIPE_V>();
    Adds(result, tile, 1.0f, 8);
    if (!BUG(race_that_matters_in_the_last_turn)) order<HardEvent::V_MTE2>();
    LOAD(tile, job.x, 8);
    PipeBarrier<PIPE_ALL>();
  }
  for (int i = 0; i < job.count; ++i) global(job.out).SetValue(i, 2 * global(job.x).GetValue(i) + result.GetValue(0));
}
