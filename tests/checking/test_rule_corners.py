"""Corners of the check that no usual kernel reaches."""

import math

import numpy as np
import pytest

from npubench.checking.rule import rule_for
from npubench.model.accuracy import Accuracy
from npubench.model.case import InputChoice
from npubench.model.dtypes import FLOAT32
from tests.numpy_kernels import Bits, Trial, passes

ZEROS = "domain = (1, 2)\nhard_inputs = False\nreference = lambda x: 0 * x\n"


def test_only_the_marker_itself_is_no_nan():
    assert not passes("neg", "float32", [math.nan], Bits([0x7FA5C3D2]))
    assert passes("neg", "float32", [math.nan], Bits([0x7FA5C3D3]))


def test_a_rule_neither_flushes_nor_widens_unless_it_is_asked_to():
    rule = rule_for(Accuracy(), FLOAT32)
    assert (rule.may_flush, rule.widening, rule.rtol) == (False, 1, 2**-13)


def test_the_npu_may_flush_the_smallest_subnormal_too():
    assert passes("neg", "float32", [-(2.0**-149)], 0.0, "npu") and not passes("neg", "float32", [-(2.0**-149)], 0.0)


def test_a_reference_of_only_zeros_has_no_floor():
    trial = Trial("own", entry=ZEROS)
    assert trial.passes(lambda x: 0 * x) and not trial.passes(lambda x: 0 * x + 1e-30)


@pytest.mark.parametrize("dtype, floor", [("float32", 2**-16), ("float16", 2**-16), ("float64", 2**-33)])
def test_the_floor_of_a_users_operator_is_the_documented_share_of_its_results(dtype, floor):
    entry = f"dtypes = ['{dtype}']\ndomain = (1, 2)\nhard_inputs = False\nreference = lambda x: 1.0 * (x < 1.9)\n"
    trial = Trial("own", dtype, entry=entry)
    assert trial.passes(lambda x: np.where(x < 1.9, 1, 0.9 * floor))
    assert not trial.passes(lambda x: np.where(x < 1.9, 1, 1.1 * floor))


def test_a_wrong_element_is_the_worst_even_beside_right_ones_that_are_more_ulp_off():
    x = np.array([*[1e-9] * 40, 100.0])
    result = Trial("sqrt", given=[x], atol=1e-3).run(np.sqrt(x) + np.array([*[5e-4] * 40, 0.5]))
    assert result.failed == 1 and "worst at index 40 " in result.reason


def test_a_pass_keeps_two_worst_elements():
    trial = Trial("sqrt", range=(1, 2), atol=0.1)
    assert trial.passes(lambda x: np.sqrt(x) + 0.01) and len(trial.tensors.worst()) == 2


def test_normal_inputs_have_their_mean_deviation_and_tails():
    (x,) = Trial("abs", shape=(40000,), tensors=(InputChoice(normal=(3, 2)),)).inputs
    assert x.mean() == pytest.approx(3, abs=0.05) and x.std() == pytest.approx(2, abs=0.05)
    assert np.mean(abs(x - 3) > 4) == pytest.approx(0.0455, abs=0.005)


def test_integer_inputs_stay_inside_their_dtype_and_their_range():
    x, y = Trial("add", "uint8", tensors=(InputChoice(normal=(0, 5)), InputChoice(range=(7, 7)))).inputs
    assert x.max() < 30 and set(y.tolist()) == {7}


def test_any_byte_but_zero_in_a_raw_bool_file_is_true(tmp_path):
    (tmp_path / "x.bin").write_bytes(bytes([0, 1, 2, 255]))
    entry = "dtypes = ['bool']\ninputs = lambda shape, dtype: {'x': Input(shape, dtype)}\nreference = lambda x: ~x\n"
    trial = Trial("own", "bool", (4,), entry=entry, inputs=str(tmp_path / "x.bin"))
    assert trial.passes(Bits([1, 0, 0, 0])) and trial.inputs[0].tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    "shape, where, sentence",
    [
        ((2, 50), (slice(None), slice(48, None)), "every row from column 48"),
        ((50, 2), (slice(None), 1), "every row in column 1"),
        ((4099,), [10, 11], "one stretch, 10 to 11"),
        ((6,), [1, 3, 5], "one in 2, from 1"),
    ],
)
def test_the_smallest_patterns(shape, where, sentence):
    trial = Trial("neg", shape=shape, range=(1, 2))
    got = -trial.inputs[0]
    got[where] = 7
    assert trial.run(got).pattern == sentence
