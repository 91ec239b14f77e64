"""The right kernels in kernels/, and for each of their bugs the kind of fault that must catch it."""

from enum import Enum
from typing import Mapping, NamedTuple


class Kind(Enum):
    """Each value is a pattern for the reason of such a FAIL."""

    ORDER_BETWEEN_PIPES = r"may still be \w+\. Set and wait for"
    ORDER_IN_A_PIPE = r"may still be \w+\. Put PipeBarrier"
    ORDER_BETWEEN_CORES = r"may still be \w+\. Give each core"
    ORDER_BETWEEN_THREADS = r"a race between threads"
    HANG = r"would hang"
    FLAG_MISUSED = r"again, which was set|ends with (\w+ with id \d|the cross-core flag.*) still set"
    QUEUE_MISUSED = r"not from this queue|already freed|still in (it|the queue)|finds the queue full"
    USE_AFTER_FREE = r"after FreeTensor"
    MUTEX_MISUSED = r"mutex \d+"
    OUT_OF_BOUNDS = r"past the end of|before the start of"
    BEYOND_CAPACITY = r"of which a kernel"
    MISALIGNED_OR_OVERLAPPING = r"at a multiple of \d+ bytes|overlap"
    NO_MEMORY = r"has no memory"
    FIELD_OVERFLOW = r"the hardware takes"
    SCALAR_CACHE = r"cache"
    UNDEFINED_DATA = r"nothing has (written|set)|left undefined|is not active there|to start as zero"


class Kernel(NamedTuple):
    entry: str
    name: str
    bugs: Mapping[str, Kind]
    soc: str = "ascend950"


KERNELS = (
    Kernel(
        "affine",
        "queues",
        {
            "buffer_sized_in_elements": Kind.OUT_OF_BOUNDS,
            "tiles_beyond_ub": Kind.BEYOND_CAPACITY,
            "no_init_buffer": Kind.NO_MEMORY,
            "no_global_buffer": Kind.NO_MEMORY,
            "input_off_by_one": Kind.OUT_OF_BOUNDS,
            "input_not_queued": Kind.ORDER_BETWEEN_PIPES,
            "no_enqueue": Kind.HANG,
            "no_dequeue": Kind.QUEUE_MISUSED,
            "freed_before_use": Kind.USE_AFTER_FREE,
            "count_in_bytes": Kind.OUT_OF_BOUNDS,
            "computed_after_enqueue": Kind.ORDER_BETWEEN_PIPES,
            "freed_to_another_queue": Kind.QUEUE_MISUSED,
            "input_never_freed": Kind.HANG,
            "freed_twice": Kind.QUEUE_MISUSED,
            "output_not_queued": Kind.ORDER_BETWEEN_PIPES,
            "tail_rounded_up": Kind.OUT_OF_BOUNDS,
            "no_offset_for_the_core": Kind.ORDER_BETWEEN_CORES,
            "output_freed_and_copied_again": Kind.USE_AFTER_FREE,
        },
    ),
    Kernel(
        "affine",
        "prefetching",
        {
            "one_buffer_for_two_tiles": Kind.HANG,
            "fetch_after_the_last_tile": Kind.QUEUE_MISUSED,
            "queue_too_shallow": Kind.QUEUE_MISUSED,
        },
    ),
    Kernel("affine", "in_place_in_a_bound_queue", {"vector_work_in_a_bound_queue": Kind.ORDER_BETWEEN_PIPES}),
    Kernel("affine", "copying_out_of_the_input_queue", {"input_reused_during_its_copy_out": Kind.ORDER_BETWEEN_PIPES}),
    Kernel(
        "affine",
        "whole_tiles_of_which_a_part_is_kept",
        {
            "tbuf_without_memory": Kind.NO_MEMORY,
            "operands_partly_overlap": Kind.MISALIGNED_OR_OVERLAPPING,
            "constants_partly_set": Kind.UNDEFINED_DATA,
            "misaligned_operand": Kind.MISALIGNED_OR_OVERLAPPING,
            "read_past_a_buffer": Kind.OUT_OF_BOUNDS,
        },
    ),
    Kernel(
        "affine",
        "pools_that_take_turns",
        {"pool_too_small": Kind.OUT_OF_BOUNDS, "pool_reused_too_early": Kind.ORDER_BETWEEN_PIPES},
    ),
    Kernel(
        "affine",
        "repeats_and_masks",
        {
            "too_many_repeats": Kind.FIELD_OVERFLOW,
            "too_many_blocks": Kind.FIELD_OVERFLOW,
            "stride_in_bytes": Kind.FIELD_OVERFLOW,
            "length_beyond_16_bits": Kind.FIELD_OVERFLOW,
        },
    ),
    Kernel(
        "affine",
        "flags",
        {
            "flag_in_the_wrong_direction": Kind.ORDER_BETWEEN_PIPES,
            "barrier_for_a_flag": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_after_the_copy_in": Kind.ORDER_BETWEEN_PIPES,
            "flag_set_too_early": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_next_copy_in": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_copy_out": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_next_result": Kind.ORDER_BETWEEN_PIPES,
        },
    ),
    Kernel(
        "affine",
        "ping_pong",
        {
            "one_flag_primed": Kind.HANG,
            "primed_twice": Kind.FLAG_MISUSED,
            "one_buffer_for_two_flags": Kind.ORDER_BETWEEN_PIPES,
            "id_out_of_range": Kind.FIELD_OVERFLOW,
            "wait_for_another_id": Kind.HANG,
            "released_before_the_copy_out": Kind.ORDER_BETWEEN_PIPES,
            "flags_not_drained": Kind.FLAG_MISUSED,
        },
    ),
    Kernel("affine", "last_turn_of_many", {"race_that_matters_in_the_last_turn": Kind.ORDER_BETWEEN_PIPES}),
    Kernel("affine", "fill_and_then_atomics", {"ub_reused_during_a_fill": Kind.ORDER_BETWEEN_PIPES}),
    Kernel("affine", "order_through_the_scalar_pipe", {}),
    Kernel(
        "affine",
        "copies_that_overlap",
        {"copy_overtakes_the_zeros": Kind.ORDER_BETWEEN_PIPES, "copy_overtakes_a_copy": Kind.ORDER_IN_A_PIPE},
    ),
    Kernel("affine", "scalar_calls_between_tensor_calls", {"set_value_past_the_buffer": Kind.OUT_OF_BOUNDS}),
    Kernel(
        "affine",
        "older_chip",
        {"ub_of_a_950": Kind.BEYOND_CAPACITY, "no_barrier_between_vector_calls": Kind.ORDER_IN_A_PIPE},
        "ascend910b",
    ),
    Kernel(
        "affine",
        "scalar_stores_in_whole_lines",
        {"cores_share_a_cache_line": Kind.SCALAR_CACHE, "scalar_store_past_the_end": Kind.OUT_OF_BOUNDS},
    ),
    Kernel("affine", "last_tile_moved_back", {"tiles_spill_into_the_next": Kind.ORDER_BETWEEN_CORES}),
    Kernel(
        "affine",
        "atomic_copies",
        {"sum_never_set": Kind.UNDEFINED_DATA, "sum_overtakes_its_first_value": Kind.ORDER_IN_A_PIPE},
    ),
    Kernel(
        "affine",
        "through_the_workspace",
        {
            "cores_share_a_workspace": Kind.ORDER_BETWEEN_CORES,
            "workspace_too_small": Kind.OUT_OF_BOUNDS,
            "workspace_read_too_early": Kind.ORDER_BETWEEN_PIPES,
        },
    ),
    Kernel(
        "affine",
        "scalar_store_and_then_a_copy",
        {"copy_misses_a_cached_store": Kind.SCALAR_CACHE, "unwritten_workspace": Kind.UNDEFINED_DATA},
    ),
    Kernel(
        "affine",
        "registers",
        {
            "register_never_set": Kind.UNDEFINED_DATA,
            "one_register_too_many": Kind.OUT_OF_BOUNDS,
            "misaligned_register_load": Kind.MISALIGNED_OR_OVERLAPPING,
            "last_register_not_stored": Kind.UNDEFINED_DATA,
            "function_before_its_copy_in": Kind.ORDER_BETWEEN_PIPES,
            "copy_out_before_the_function_ends": Kind.ORDER_BETWEEN_PIPES,
        },
    ),
    Kernel(
        "affine",
        "loads_past_short_rows_under_mutexes",
        {
            "lock_inside_a_lock": Kind.MUTEX_MISUSED,
            "mutex_of_another_buffer": Kind.ORDER_BETWEEN_PIPES,
            "unlock_without_a_lock": Kind.MUTEX_MISUSED,
            "unlock_on_another_pipe": Kind.MUTEX_MISUSED,
            "mutex_left_locked": Kind.MUTEX_MISUSED,
        },
    ),
    Kernel(
        "affine",
        "c_api_and_scalar_loops",
        {
            "raw_load_before_the_copy_in": Kind.ORDER_BETWEEN_PIPES,
            "raw_load_from_the_next_array": Kind.OUT_OF_BOUNDS,
            "raw_store_into_the_next_array": Kind.OUT_OF_BOUNDS,
            "copy_out_before_the_raw_stores": Kind.ORDER_BETWEEN_PIPES,
            "notify_without_a_wait": Kind.FLAG_MISUSED,
            "raw_stores_during_the_copy_out": Kind.ORDER_BETWEEN_PIPES,
        },
    ),
    Kernel(
        "affine",
        "threads_between_copies",
        {
            "thread_past_the_buffer": Kind.OUT_OF_BOUNDS,
            "buffer_in_the_cache_of_simt": Kind.BEYOND_CAPACITY,
            "threads_before_the_copy_in": Kind.ORDER_BETWEEN_PIPES,
            "copy_out_before_the_threads_end": Kind.ORDER_BETWEEN_PIPES,
        },
    ),
    Kernel(
        "affine",
        "threads_that_exchange",
        {
            "stride_of_one_block": Kind.ORDER_BETWEEN_CORES,
            "return_before_a_barrier": Kind.HANG,
            "no_barrier_after_the_stores": Kind.ORDER_BETWEEN_THREADS,
            "thread_past_the_tensor": Kind.OUT_OF_BOUNDS,
            "no_barrier_before_the_next_stores": Kind.ORDER_BETWEEN_THREADS,
        },
    ),
    Kernel(
        "below_max",
        "on_one_core",
        {
            "running_maximum_never_set": Kind.UNDEFINED_DATA,
            "padding_without_a_value": Kind.UNDEFINED_DATA,
            "result_taken_from_the_scratch": Kind.UNDEFINED_DATA,
        },
    ),
    Kernel(
        "below_max",
        "sync_all_with_idle_cores",
        {
            "idle_core_returns": Kind.HANG,
            "sync_all_before_the_store": Kind.ORDER_BETWEEN_CORES,
            "whole_blocks_in_slots_of_one_value": Kind.ORDER_BETWEEN_CORES,
            "idle_core_stores_nothing": Kind.UNDEFINED_DATA,
            "no_sync_all": Kind.ORDER_BETWEEN_CORES,
            "sync_all_for_each_tile": Kind.HANG,
            "more_blocks_than_cores": Kind.HANG,
        },
    ),
    Kernel("below_max", "sync_all_on_the_older_chip", {"cores_of_a_950": Kind.HANG}, "ascend910b"),
    Kernel("below_max", "workspace_used_twice", {"slot_overwritten_while_others_read": Kind.ORDER_BETWEEN_CORES}),
    Kernel(
        "below_max",
        "cross_core_flags",
        {
            "cross_core_flag_on_another_pipe": Kind.ORDER_BETWEEN_CORES,
            "one_core_sets_no_flag": Kind.HANG,
            "cross_core_flag_never_awaited": Kind.FLAG_MISUSED,
        },
    ),
    Kernel(
        "below_max",
        "scalar_stores_and_flushes",
        {
            "slots_share_a_cache_line": Kind.SCALAR_CACHE,
            "line_cached_before_it_is_written": Kind.SCALAR_CACHE,
            "store_stays_in_the_cache": Kind.SCALAR_CACHE,
        },
    ),
    Kernel(
        "below_max",
        "atomic_maximum",
        {
            "maximum_starts_undefined": Kind.UNDEFINED_DATA,
            "atomics_overtake_the_first_value": Kind.ORDER_BETWEEN_CORES,
            "plain_copies_for_atomics": Kind.ORDER_BETWEEN_CORES,
            "read_before_all_atomics": Kind.ORDER_BETWEEN_CORES,
        },
    ),
    Kernel("below_max", "sync_all_through_counters", {"counters_never_cleared": Kind.UNDEFINED_DATA}),
    Kernel("below_max", "polling_a_flag", {"polling_a_cached_line": Kind.SCALAR_CACHE}),
    Kernel("below_max", "two_launches", {"fewer_blocks_in_the_first_launch": Kind.UNDEFINED_DATA}),
    Kernel(
        "below_max",
        "maximum_in_registers",
        {
            "accumulator_never_set": Kind.UNDEFINED_DATA,
            "no_mask_for_the_tail": Kind.UNDEFINED_DATA,
            "scalar_load_before_the_function_ends": Kind.ORDER_BETWEEN_PIPES,
        },
    ),
    Kernel(
        "below_max",
        "shuffles",
        {
            "thread_reads_past_the_input": Kind.OUT_OF_BOUNDS,
            "barrier_only_for_first_lanes": Kind.HANG,
            "more_lanes_than_warps": Kind.UNDEFINED_DATA,
            "last_warp_not_full": Kind.UNDEFINED_DATA,
        },
    ),
    Kernel("below_max", "tree_in_ub", {"barriers_end_one_step_early": Kind.ORDER_BETWEEN_THREADS}),
    Kernel(
        "below_max",
        "atomics_in_ub",
        {"atomic_on_unwritten_ub": Kind.UNDEFINED_DATA, "threads_update_without_an_atomic": Kind.ORDER_BETWEEN_THREADS},
    ),
    Kernel("below_max", "last_block_finishes", {"ticket_without_a_fence": Kind.ORDER_BETWEEN_CORES}),
    Kernel(
        "gram",
        "on_the_cube",
        {
            "no_flag_after_the_copy_to_l1": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_next_copy_to_l1": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_product": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_next_load_to_l0": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_fixpipe": Kind.ORDER_BETWEEN_PIPES,
            "no_flag_before_the_next_sums": Kind.ORDER_BETWEEN_PIPES,
            "sums_never_cleared": Kind.UNDEFINED_DATA,
            "fractal_stride_in_rows": Kind.OUT_OF_BOUNDS,
            "tail_read_from_the_next_row": Kind.OUT_OF_BOUNDS,
        },
    ),
)
