"""High-level math, against NumPy and the math module in float64."""

import math
from pathlib import Path

import numpy as np
import pytest

from tests.ops.ascend.programs import line_of, run

INPUT = np.random.default_rng(19).normal(0, 2, 1024).astype(np.float32)
ALL = INPUT.astype(np.float64)
X, Y = ALL[:300], ALL[512:812]
ROWS = ALL[:144].reshape(6, 24)[:, :20]
INTEGERS = np.arange(-4, 4)
erf, erfc, lgamma = map(np.vectorize, (math.erf, math.erfc, math.lgamma))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


TRIGONOMETRY = ("Sin", "Cos", "Tan", "Sinh", "Cosh", "Tanh")
SAME_IN_NUMPY = (*TRIGONOMETRY, "Log", "Log2", "Log10", "Floor", "Ceil", "Rint", "Round", "Trunc", "Sign")
with np.errstate(all="ignore"):
    # For each case, the values that start at each place of its output. All others stay -1.
    EXPECTED = {
        **{name: {0: getattr(np, name.lower())(X)} for name in SAME_IN_NUMPY},
        **{f"A{name.lower()}": {0: getattr(np, f"arc{name.lower()}")(X)} for name in TRIGONOMETRY},
        "Erf": {0: erf(X)},
        "Erfc": {0: erfc(X)},
        "Lgamma": {0: lgamma(X)},
        "Digamma": {0: (lgamma(X + 1e-7) - lgamma(X - 1e-7)) / 2e-7},
        "Sigmoid": {0: sigmoid(X)},
        "Gelu": {0: X / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (X + 0.044715 * X**3)))},
        "FasterGelu": {0: X * sigmoid(1.702 * X)},
        "Frac": {0: np.modf(X)[0]},
        "Power": {0: X**Y},
        "Fmod": {0: np.fmod(X, Y)},
        "Hypot": {0: np.hypot(X, Y)},
        "Swish": {0: X * sigmoid(X / 2)},
        "SwiGLU": {0: X * Y * sigmoid(2 * Y)},
        "Clamp": {0: np.minimum(np.maximum(X, -1.5), Y)},
        "power_of_a_number": {0: 2**ALL},
        "in_half": {0: np.tanh(INPUT[:512].astype(np.float16).astype(np.float64)).astype(np.float16)},
        "on_integers": {0: [*INTEGERS, *INTEGERS**3, *(INTEGERS ^ INTEGERS**3)]},
        "logic": {0: np.where(ALL[:512] < 0, 7, ALL[:512]), 512: np.log(ALL[:512])},
        "reductions": {0: ROWS.sum(1), 8: ROWS.max(0), 32: ALL[:120].reshape(6, 20).min(1), 40: ROWS.mean(1)},
        "running_sums": {0: ALL[:48].reshape(3, 16).cumsum(1).ravel(), 512: ALL[32:48].cumsum()},
        "broadcasts": {0: ALL[:3].repeat(8), 24: np.tile(ALL[:8], 3)},
        "far_sines": {0: [math.nan] * 8, 8: [math.sin(1e6)] * 8},
    }
FAULTS = {
    "scratch_is_kept": "left undefined",
    "reused_source_is_read": "left undefined",
    "scratch_is_an_operand": "overlaps an operand",
    "shapes_do_not_match": "cannot make 4 values from 2",
}


@pytest.fixture
def values(tmp_path):
    INPUT.tofile(tmp_path / "values.bin")
    return tmp_path / "values.bin"


@pytest.mark.parametrize("case", EXPECTED)
def test_a_call_gives_its_values(program, values, case):
    ran = run(program, case, values)
    assert (ran.fault, ran.outcome.code) == (None, 0), ran.why_it_failed
    expected = np.full(1024, -1.0)
    for start, part in EXPECTED[case].items():
        expected[start : start + len(part)] = part
    np.testing.assert_allclose(np.fromfile(values, np.float32), expected, rtol=1e-5, atol=2e-6)


def test_philox_gives_the_known_answer_of_random123(program, values):
    run(program, "philox", values)
    assert list(np.fromfile(values, np.uint32)[:4]) == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


def test_only_approximated_functions_have_a_note(program, values):
    assert any("less exact" in note for note in run(program, "Tanh", values).notes)
    assert not run(program, "Floor", values).notes


@pytest.mark.parametrize("case", FAULTS)
def test_a_mistake_is_a_fault_with_its_line(program, values, case):
    fault = run(program, case, values).fault or ""
    assert FAULTS[case] in fault
    assert line_of(Path(__file__).with_name("calls.h"), case) in fault


def test_a_type_that_the_hardware_refuses_is_an_error(program, values):
    assert "bfloat16_t" in run(program, "wrong_type", values).why_it_failed
