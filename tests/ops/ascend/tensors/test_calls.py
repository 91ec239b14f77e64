"""The calls on tensors, against NumPy. The input holds quarters, so every sum is exact."""

import numpy as np
import pytest

from tests.ops.ascend.programs import run

COUNT = 1024
X = (np.random.default_rng(19).integers(-400, 400, COUNT) / 4).astype(np.float32)
ROWS = X.reshape(-1, 64)
SHUFFLE = np.arange(100) * 7 % 100
IS_LESS = X[:128] < X[128:256]
ORDER = np.argsort(-X[:128], kind="stable")


def random_layouts():
    out = np.full(COUNT, -1.0)
    for drawn in (X[:640].reshape(40, 16) * 4 + 400).astype(int).tolist():
        mask = drawn[0] * 0x9E3779B97F4A7C15 | 1
        lanes = np.array([lane for lane in range(64) if mask >> lane & 1])
        blocks = np.array([[1 + drawn[3] % 3], [drawn[4] % 4], [drawn[5] % 4]])
        for repeat in range(1 + drawn[2] % 4):
            to, a, b = 8 * (repeat * (np.array(drawn[6:9])[:, None] % 25) + lanes // 8 * blocks) + lanes % 8
            out[drawn[1] % 32 * 8 + to] = X[a] - X[256 + b]
    return out


# For each case, the values that start at each place of its output. All others stay -1.
EXPECTED = {
    "blocks_with_gaps": {48 * i: X[24 * i :][:16] for i in range(3)},
    "copy_rounds_down": {0: X[:16]},
    "padding_repeats_the_first": {0: [*X[1:6], *[X[1]] * 3], 16: [*X[7:12], *[X[7]] * 3]},
    "padding_with_a_value": {16 * i: [7, 7, *X[5 * i :][:5], *[7] * 9] for i in range(2)},
    "padding_with_no_sides": {0: [*X[:5], 7, 7, 7]},
    "padding_from_the_register": {0: [9, *X[:3], 9, 9, 9, 9]},
    "compact_rows": {0: [*X[:3], *X[5:8], *X[10:13], *[7] * 7]},
    "unaligned_rows_out": {1 + 5 * i: X[16 * i :][:3] for i in range(3)},
    "loop_mode": {0: X[:8], 8: X[10:18], 32: X[100:108], 40: X[110:118], 64: X[:8]},
    "atomic_copies": {0: X[:16] - 1, 16: np.maximum(X[:16], -1), 32: X[:16]},
    "transposed_and_padded_by_nddma": {0: np.pad(X[:30].reshape(3, 10)[:, :4].T, ((0, 1), (1, 1)), constant_values=5)},
    "slices": {0: X[:200].reshape(5, 40)[[1, 3]][:, [*range(4, 12), *range(15, 23)]]},
    "to_nz": {0: X[:60].reshape(3, 20)[:, :8], 32: np.pad(X[:60].reshape(3, 20)[:, 8:12], ((0, 0), (0, 4)))},
    "strided_add": {
        128 * repeat + 16 * block: (X[64 * repeat + 8 * block :][:8] + X[512 + 8 * repeat :][:8])[: 20 - 8 * block]
        for repeat in range(3)
        for block in range(3)
    },
    "random_layouts": {0: random_layouts()},
    "bit_mask": {at: 2 * X[at] for at in (0, 2, 63, 64, 66, 127)},
    "counter_mode": {0: abs(X[:64]), 128: abs(X[64:70])},
    "a_count_resets_the_mask": {0: abs(X[:3]), 64: abs(X[:64])},
    "sum_over_repeats": {0: ROWS[:4].sum(0) - 1},
    "scalar_in_either_place": {0: 3 - X[:8], 8: X[5] - X[:8], 16: X[:8] - X[5]},
    "compound_calls": {0: [2 * X[:8] - 1, X[:8] * X[8:16] - 1, X[8:16] - X[:8], np.maximum(X[:8] - X[8:16], 0)]},
    "whole_tensors": {0: X * X},
    "casts_in_place": {0: X[:512]},
    "cast_with_a_scale": {0: np.floor(X[:64]) / 2},
    "indices": {0: 5 + np.arange(300)},
    "compare_and_select": {
        0: np.where(IS_LESS, X[:128], X[128:256])[:100],
        128: np.where(IS_LESS, X[:128], 0)[:100],
        256: np.where(np.tile(IS_LESS[:64], 2), X[:128], X[128:256]),
    },
    "select_by_the_register": {0: ROWS[:2].max(0)},
    "gather_by_mask": {0: X[1:128:4], 32: (X[:100] > 0).sum(), 64: X[:100][X[:100] > 0]},
    "whole_reductions": {
        0: [X[:1000].sum(), X[:100].sum(), ROWS[:6:2, :10].sum(), X[:700].min(), X[:1000].max(), X[:1000].argmax()]
    },
    "partial_reductions": {
        **{2 * row: ROWS[row, :50].sum() for row in range(4)},
        8: ROWS[:4].max(1),
        16: X[:128].reshape(16, 8).min(1),
        32: X[:64].reshape(32, 2).sum(1),
    },
    "gather_and_scatter": {0: X[SHUFFLE + 2], 128: X[np.argsort(SHUFFLE)]},
    "blocks": {0: X[:16].repeat(8), 128: X[:128].reshape(8, 16)[::-1, :8]},
    "interleaving": {0: X[:80].reshape(2, 40).T, 80: X[:80].reshape(40, 2).T},
    "transposed_blocks": {0: X[:256].reshape(16, 16).T},
    "channels_last": {0: X[:48].reshape(2, 3, 8).transpose(0, 2, 1)},
    "merged_sort": {0: X[ORDER], 128: ORDER},
    "scalar_calls": {0: [5, -2, 65506, 2 + 3 + 63 + 1]},
}


@pytest.fixture(scope="module")
def outputs(cases_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tensors")
    X.tofile(folder / "in")
    result = run(cases_program, folder / "in", folder / "out")
    assert result.outcome.code == 0, result
    records = np.fromfile(folder / "out", [("name", "S64"), ("values", np.float32, COUNT)])
    return {record["name"].decode(): record["values"] for record in records}


def test_every_case_has_its_values(outputs):
    assert set(outputs) == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_call_writes_what_numpy_gives_and_nothing_else(outputs, name):
    expected = np.full(COUNT, -1, np.float32)
    for start, values in EXPECTED[name].items():
        expected[start : start + np.size(values)] = np.ravel(values)
    np.testing.assert_array_equal(outputs[name], expected)
