"""Each mistake in a SIMT kernel is a fault that names its line."""

from pathlib import Path

import pytest

from tests.ops.ascend.programs import line_of, run

MISTAKES = Path(__file__).with_name("mistakes.h")
WORDS = {
    "no_barrier_before_a_read": "Put asc_syncthreads()",
    "no_barrier_before_a_write": "a race between threads",
    "fence_for_a_barrier": "a race between threads",
    "sum_without_an_atomic": "or use an atomic",
    "zeroing_beside_atomics": "a race between threads",
    "blocks_share_an_output": "may still be writing",
    "ticket_without_a_fence": "may still be writing",
    "barrier_in_a_branch": "thread 32 has returned",
    "two_barriers": "divergent barrier",
    "shuffle_from_an_absent_lane": "lane 16, which is not active",
    "odd_shuffle_width": "a width of 12",
    "past_an_array": "past the end of tile",
    "past_a_tensor": "past the end of",
    "histogram_never_zeroed": "nothing has written",
    "flag_never_zeroed": "nothing has written",
    "misaligned_atomic": "a multiple of 8 bytes",
    "misaligned_vector": "a multiple of 16 bytes, and is at byte 8",
    "array_in_the_cache_of_simt": "221,184",
    "beyond_the_launch_bounds": "__launch_bounds__(2048)",
}


@pytest.mark.parametrize("case", WORDS)
def test_a_mistake_is_a_fault(program, tmp_path, case):
    fault = run(program, case, tmp_path / "out.bin").fault or ""
    assert WORDS[case] in fault
    assert case == "beyond_the_launch_bounds" or line_of(MISTAKES, case) in fault


def test_threads_are_work_of_the_vector_pipe(program, tmp_path):
    fault = run(program, "copy_before_the_threads_end", tmp_path / "out.bin").fault or ""
    assert "V_MTE3" in fault
    assert line_of(MISTAKES.with_name("right_cases.h"), "copy_before_the_threads_end") in fault
