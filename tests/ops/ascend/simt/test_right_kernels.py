"""SIMT kernels that are right give the right values, and no fault."""

import numpy as np
import pytest

from tests.ops.ascend.programs import run

LANES = np.arange(32)
THREADS = np.arange(40)
IN_FIRST_WARP = THREADS < 32

# For each case, the values that start at each place of its output. All others stay -1.
EXPECTED = {
    "indices": {16 * block: 100 * block + np.arange(16) for block in range(6)},
    "block_sums": {0: np.arange(1024).reshape(4, 256).sum(1)},
    "scan_of_one_warp_in_step": {0: LANES.cumsum() + 1},
    "shuffles": {
        0: LANES // 16 * 16 + 5,
        32: np.where(LANES % 8 < 2, LANES, LANES - 2),
        64: np.where(LANES < 29, LANES + 3, LANES),
        96: LANES ^ 5,
    },
    "votes_and_sums_in_branches": {
        0: np.where(THREADS % 3 == 0, np.where(IN_FIRST_WARP, 165, 108), np.where(IN_FIRST_WARP, -31, -38)),
        64: np.where(IN_FIRST_WARP, 1032, 108),
    },
    "branch_in_a_loop": {0: -LANES % 4 * 8},
    "loops_of_different_lengths": {0: 32000 + np.array([0, 24, 40, 48])[LANES % 4]},
    "value_of_an_absent_lane_is_dropped": {0: [*range(1, 20), 0]},
    "atomics": {0: [383, 191, -256, 191, 4, 4, 4]},
    "all_store_one_flag": {0: [1]},
    "last_block_sums": {0: [7, 255 * 128]},
    "waiting_for_a_flag": {0: [1, 42]},
    "numbers": {0: [2, 3, -1, 2**31 - 1, 2050, 2048, 65504, -258, 9, -5, 14, 63, 4]},
    "threads_then_a_copy": {0: np.arange(4096).reshape(2, 2048)[:, ::-1].ravel()},
    "overload_for_the_device": {0: [2]},
}


@pytest.mark.parametrize("case", EXPECTED)
def test_a_right_kernel_gives_its_values(program, tmp_path, case):
    ran = run(program, case, tmp_path / "out.bin")
    assert (ran.fault, ran.outcome.code) == (None, 0), ran.why_it_failed
    expected = np.full(4096, -1)
    for start, values in EXPECTED[case].items():
        expected[start : start + len(values)] = values
    np.testing.assert_array_equal(np.fromfile(tmp_path / "out.bin", np.int32), expected)


def test_a_result_says_that_blocks_with_fences_were_not_judged(program, tmp_path):
    (note,) = run(program, "last_block_sums", tmp_path / "out.bin").notes
    assert "races between those blocks were not judged" in note
