"""LoadData in 3D gives the matrix that NumPy unfolds, and the checker sees its mistakes."""

from pathlib import Path

import numpy as np
import pytest

from tests.ops.ascend.programs import build, line_of, run

SOURCE = Path(__file__).with_name("cases.asc")
MAP = np.random.default_rng(3).integers(1, 2000, (2, 7, 9, 16)).astype(np.float16)
IDENTITY = np.eye(32, dtype=np.float16).reshape(32, 2, 16).transpose(1, 0, 2)


def unfolded():
    padded = np.pad(MAP, [(0, 0), (3, 0), (1, 2), (0, 0)], constant_values=-5)
    return np.array([padded[:, y : y + 3, x : x + 3 : 2].ravel() for y in range(0, 8, 2) for x in range(10)])


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


@pytest.fixture
def load(program, tmp_path):
    def with_fields(fields, **options):
        (tmp_path / "map").write_bytes(IDENTITY.tobytes() + MAP.tobytes())
        words = [word for pair in fields.items() for word in pair]
        return run(program, tmp_path / "map", tmp_path / "result", *words, **options)

    return with_fields


@pytest.mark.parametrize(
    "fields, expected",
    [
        ({}, unfolded()[:32, :32]),
        ({"half_stride": 16}, unfolded()[:32, :32]),  # Fixpipe's srcNdStride counts rows on a 950
        ({"m_start": 8, "k_start": 160, "form": 3}, unfolded()[8:, 160:]),
        ({"m_start": 5, "k_start": 80, "form": 1}, unfolded()[5:37, 80:112]),
        ({"k_start": 48, "transposes": 1}, unfolded()[:32, 48:80].T),
        ({"k_start": 48, "to_l0b": 1}, unfolded()[:32, 48:80]),
        ({"rows": 16, "repeats": 2, "m_start": 2, "step": 1}, unfolded()[2:34, :32]),
        ({"columns": 16, "repeats": 2, "across": 1}, unfolded()[:32, np.r_[:16, 48:64]]),
    ],
)
def test_it_loads_a_part_of_the_unfolded_map(load, tmp_path, fields, expected):
    result = load(fields)
    assert (result.outcome.code, result.notes) == (0, ()), result
    np.testing.assert_array_equal(np.fromfile(tmp_path / "result", np.float32).reshape(32, 32), expected)


@pytest.mark.parametrize("to_l0b", [0, 1])
def test_a_910b_lays_the_matrix_out_without_a_stride(load, tmp_path, to_l0b):
    result = load({"dst_stride": 0, "to_l0b": to_l0b}, soc="Ascend910B1")
    assert result.outcome.code == 0, result
    np.testing.assert_array_equal(np.fromfile(tmp_path / "result", np.float32).reshape(32, 32), unfolded()[:32, :32])


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"waits": 0}, "MTE2_MTE1"),
        ({"dst_stride": 0}, "has no dstStride"),
        ({"k_start": 8}, "kStartPt"),
        ({"columns": 24}, "kExtension"),
        ({"m_start": 16}, "left undefined"),
        ({"columns": 48, "has_neighbour": 1}, "past the end"),
    ],
)
def test_a_mistake_is_a_fault_with_its_line(load, fields, words):
    message = "".join(load(fields).fault or "")
    assert words in message and line_of(SOURCE, "the load") in message, message


def test_a_load_needs_the_size_of_its_map(load):
    assert "Call SetFmatrix first" in "".join(load({"form": 2}).fault)


def test_fractals_past_the_last_tensor_in_l0_are_a_note(load):
    result = load({"columns": 48})
    assert result.outcome.code == 0 and "past the end" in result.notes[0], result


def test_a_loop_that_loads_over_its_own_fractals_gets_a_note(load):
    result = load({"loads": 2})
    assert result.outcome.code == 0 and "PipeBarrier<PIPE_MTE1>" in result.notes[0], result
