"""What a FAIL says: the worst element, the pattern, the map, and memory that was touched."""

import math

import numpy as np
import pytest

from npubench.checking.bits import round_to
from npubench.model.dtypes import FLOAT32
from npubench.model.errors import SideError
from npubench.model.records import SideResult
from npubench.model.status import Status
from npubench.model.verdict import Agreement, Band, Output, StrayWrite, WrongMap
from npubench.system.progress import Progress
from tests.numpy_kernels import Bits, Trial

ALL = slice(None)


def wrong_at(where, shape=(4099,), dtype="float32"):
    trial = Trial("neg", dtype, shape, range=(1, 2))
    got = -trial.inputs[0]
    got[where] = 7
    return trial.run(got)


@pytest.mark.parametrize(
    "shape, where, sentence",
    [
        ((4099,), slice(4096, None), "only the last 3 of 4,099, past the last whole 32 bytes"),
        ((4103,), slice(4100, None), "only the last 3 of 4,103, past the last whole 16 bytes"),
        ((4130,), slice(4096, None), "only the last 34 of 4,130, past the last whole 256 bytes"),
        ((4099,), -1, "only the last 1 of 4,099"),
        ((4099,), slice(8), "only the first 8 of 4,099"),
        ((4099,), slice(2048, 3072), "one stretch, 2,048 to 3,071"),
        ((99999,), slice(32000, 66000), "one stretch, 32,000 to 65,999"),
        ((4099,), [*range(100, 150), *range(155, 200)], "one stretch, 100 to 199, with a few exceptions"),
        ((4099,), ALL, "every element"),
        ((4099,), np.arange(4099) % 50 != 7, "every element, with a few exceptions"),
        ((99999,), slice(3, None, 4), "one in 4, from 3"),
        ((99999,), np.arange(99999) % 256 >= 248, "only the last 8 of every 256"),
        ((4099,), [5, 70, 900], None),
        ((4099,), 70, None),
        ((78, 250), (ALL, slice(248, None)), "every row from column 248"),
        ((78, 250), (ALL, 0), "every row in column 0"),
        ((3, 26, 2500), (ALL, ALL, slice(32, 64)), "every row in columns 32 to 63"),
        ((78, 250), slice(64, None), "only from row 64"),
        ((78, 250), 77, "only in row 77"),
        ((78, 250), (slice(16, 32), slice(240, None)), "only in rows 16 to 31, from column 240"),
        ((78, 2500), [13, 26, 50], "only in 3 of 78 rows, from row 13"),
        ((78, 250), ALL, "every element"),
        ((78, 250), ([1, 5, 9], [7, 100, 3]), None),
    ],
)
def test_a_failure_says_where(shape, where, sentence):
    result = wrong_at(where, shape)
    assert (result.status, result.stage, result.pattern) == (Status.FAIL, "check", sentence)
    assert result.reason.endswith(sentence or "ULP)")


@pytest.mark.parametrize(
    "is_wrong, sentence",
    [
        (lambda x: (abs(x) < 5e-5) & (x != 0), "only where |x| < 1e-4"),
        (lambda x: abs(x) < 0.05, "only where |x| < 0.1"),
        (lambda x: abs(x) >= 8388609, "only where |x| >= 8388609"),
        (lambda x: x >= 8388609, "only where x >= 8388609"),
        (lambda x: x <= -8388609, "only where x <= -8388609"),
        (lambda x: x < 0, "only where x < 0"),
        (lambda x: x > 0, "only where x > 0"),
        (lambda x: x == 0, "only where x is 0"),
        (np.isnan, "only where x is NaN"),
        (np.isinf, "only where x is infinite"),
        (lambda x: ~np.isfinite(x), "only where x is infinite or NaN"),
        (lambda x: np.sin(1e3 * x) > 0.9, None),
    ],
)
def test_a_failure_says_for_which_inputs(is_wrong, sentence):
    assert Trial("neg").run(lambda x: np.where(is_wrong(x), 7, -x)).pattern == sentence


def test_the_telling_input_is_chosen():
    result = Trial("add").run(lambda x, y: np.where(np.isnan(y), 0, x + y))
    assert (result.pattern, result.error_input) == ("only where y is NaN", "y")


def test_the_reason_names_the_tensor_the_coordinates_and_the_values():
    trial = Trial("add", given=[[[1.0, 2, 3], [4, 5, 6]], np.ones((2, 3))])
    assert trial.run([2, 3.5, 4, 5, 6, 14]).reason == (
        "2 of 6 wrong; worst at out[1, 2]: input 6, 1, got 14, expected 7 (8,388,608 ULP)"
    )
    trial = Trial("add", "int64", given=[[1, 2**62, 1], [1, 1, 1]])
    assert trial.run([2, 2**62, 2]).reason == (
        f"1 of 3 wrong; worst at index 1 of out: input {2**62}, 1, got {2**62}, expected {2**62 + 1} (1 off)"
    )
    both = Trial("rms_norm", shape=(2, 3)).run((np.zeros(6), np.zeros(2)))
    assert both.failed == 8 and "worst at y[" in both.reason and both.reason.endswith("also 2 wrong in rstd")


def test_differences_are_counted_by_kind_with_an_example_of_each():
    trial = Trial("round", given=[[*[9.0] * 20, 1, 1e-40, math.nan, 1, 1, -0.1, 2.5, 1]])
    got = round_to(np.array([*[math.nan] * 20, 0, 0, 0, 1, math.inf, 0, 3, 2]), FLOAT32)
    got[20] = 0x7FA5C3D2
    result = trial.run(Bits(got))
    assert result.differences == {
        "never written": 1,
        "NaN dropped": 1,
        "unexpected NaN": 20,
        "infinity misplaced": 1,
        "sign of zero": 1,
        "tie rounded the other way": 1,
        "wrong value": 1,
    }
    assert [element.index for element in trial.tensors.worst()] == [*range(12), 20, 22, 24, 27, 26, 25]
    assert (result.failed, result.max_ulp) == (26, math.inf)
    tie = Trial("add", "bfloat16", given=[[1.0], [2**-8]]).run([1 + 2**-7])
    assert tie.differences == {"tie rounded the other way": 1}
    assert "got nothing, expected 1 (never written)" in Trial("abs", given=[[1.0]]).run(Bits([0x7FA5C3D2])).reason


def test_the_map_shows_each_cells_share_rounded_up():
    assert wrong_at((ALL, 2), (2, 3)).wrong_map == WrongMap("out", (2, 3), 2, 3, (0, 0, 100) * 2)
    flat = wrong_at([0, *range(50000, 100000)], (100000,)).wrong_map
    assert (flat.rows, flat.columns, flat.shares) == (1, 256, (1, *[0] * 127, *[100] * 128))
    assert set(wrong_at(ALL, (78, 250)).wrong_map.shares) == {100}
    tall = wrong_at(slice(16, None, 2), (32, 128)).wrong_map
    assert (tall.rows, tall.columns, tall.shares) == (16, 64, (0,) * 512 + (50,) * 512)


def test_the_histogram_and_the_error_by_input():
    x = np.array([0, 0.5, 0.25, 0.75, -20, -30, math.inf, math.nan])
    trial = Trial("atan", given=[x])
    steps = np.array([0, 1, 2, 3, 4, 5000, 0, -0x7FC00000]).astype(np.uint32)
    result = trial.run(Bits(round_to(np.arctan(x), FLOAT32) + steps))
    assert result.ulp_histogram == (2, 1, 2, 1, *[0] * 9, 1)
    assert result.error_by_input[:-1] == (
        Band(-100, -10, 5000, 2, 1),
        Band(0, 0, 0, 1, 0),
        Band(0.1, 1, 3, 3, 0),
        Band(math.inf, math.inf, 0, 1, 0),
    )
    assert math.isnan(result.error_by_input[-1].low) and result.error_by_input[-1].failed == 1


def test_a_pass_keeps_little_and_both_sides_show_at_each_others_worst():
    trial = Trial("sqrt", shape=(2, 40000), range=(4, 4))
    steps = np.zeros((2, 80000), np.uint32)
    steps[0, [5, 6, 40001, 70000]], steps[1, 9] = (1, 2, 7, 3), 9000
    npu = trial.run(Bits(0x40000000 + steps[0]), "npu")
    assert (npu.status, npu.max_ulp, npu.ulp_histogram) == (Status.PASS, 7, (79996, 1, 2, 1))
    assert not (npu.reason or npu.wrong_map or npu.error_by_input or trial.tensors.agreement())
    assert [element.coordinates for element in trial.tensors.worst()] == [(1, 1), (0, 6)]
    trial.run(Bits(0x40000000 + steps[1]), "cuda")
    first = trial.tensors.worst()[0]
    assert (first.index, first.inputs, first.reference, first.bits, first.tensor) == (9, (4,), 2, "40000000", "out")
    assert (first.npu, first.cuda.ok, first.cuda.ulp) == (Output(2, "40000000", 0, True), False, 9000)
    assert trial.tensors.agreement() == Agreement(79995, 9000, 80000)


def test_two_nans_agree_but_two_unwritten_elements_and_two_zeros_do_not():
    trial = Trial("neg", given=[[math.nan, 1, 0, 1]])
    trial.run(Bits([0x7FC00000, 0x7FA5C3D2, 0, 0xBF800000]), "npu")
    trial.run(Bits([0xFFC00001, 0x7FA5C3D2, 0x80000000, 0xBF800000]), "cuda")
    assert trial.tensors.agreement() == Agreement(2, math.inf, 4)
    for npu, cuda, agreement in (
        (0x7FA5C3D2, 0x7FC00000, (0, math.inf)),
        (0x7FC00000, 0, (0, math.inf)),
        (0x7FC00000, 0x7FC00001, (1, 0)),
        (5, 5, (1, 0)),
    ):
        trial = Trial("neg", given=[[math.nan]])
        trial.run(Bits([npu]), "npu"), trial.run(Bits([cuda]), "cuda")
        assert trial.tensors.agreement() == Agreement(*agreement, 1)


@pytest.mark.parametrize(
    "stray_write, reason",
    [
        (StrayWrite("out", "past", 1, 20), "wrote 20 bytes past the end of out"),
        (StrayWrite("out", "past", 2, 19), "wrote 20 bytes past the end of out"),
        (StrayWrite("x", "before", 1, 4), "wrote 4 bytes before the start of x"),
        (StrayWrite("out", "past", 33, 48), "wrote from 32 to 48 bytes past the end of out"),
        (StrayWrite("workspace", "past", 1, 1), "wrote 1 byte past the end of workspace"),
        (StrayWrite("workspace", "past", 1, 2), "wrote 2 bytes past the end of workspace"),
        (StrayWrite("x", "inside", 8, 11), "changed its input x, in element 2"),
        (StrayWrite("x", "inside", 1, 16395), "changed its input x, in elements 0 to 4,098"),
    ],
)
def test_touching_other_memory_fails_a_right_result(stray_write, reason):
    result = Trial("exp").run(np.exp, stray_writes=[stray_write])
    assert (result.status, result.reason, result.failed) == (Status.FAIL, reason, 0)


def test_a_fault_is_a_fail_even_with_no_output_and_a_short_output_alone_is_an_error():
    trial, ran = Trial("exp"), SideResult("test", Status.RAN)
    result = trial.tensors.check("cuda", ran, [StrayWrite("out", "past", 1, 4)], "a barrier is missing", Progress())
    assert (result.status, result.reason) == (Status.FAIL, "a barrier is missing; wrote 4 bytes past the end of out")
    assert trial.run(np.sin, fault="a barrier is missing").reason.startswith("a barrier is missing; 4,0")
    for size in (4098, 4100):
        with pytest.raises(SideError, match="the output out has .* bytes, not 16,396"):
            trial.run(np.zeros(size))


def test_a_forgotten_side_leaves_nothing_that_could_pass_for_its_next_result():
    trial = Trial("exp")
    trial.run(np.exp, "npu"), trial.run(np.sin, "cuda")
    assert not trial.tensors.worst()[0].cuda.ok
    trial.tensors.forget("cuda")
    assert trial.tensors.worst()[0].cuda is None and trial.tensors.agreement() is None
    with pytest.raises(SideError, match="has 0 bytes"):
        trial.tensors.check("cuda", SideResult("test", Status.RAN), (), None, Progress())
    assert trial.passes(np.exp) and trial.tensors.worst()[0].cuda.ok and trial.tensors.agreement().max_ulp == 0


def test_integers_are_as_far_apart_as_their_values():
    assert Trial("add", "int8", given=[[0], [0]]).run([-1]).max_ulp == 1
    assert Trial("add", "uint8", given=[[127], [0]]).run([128]).max_ulp == 1


def test_only_a_half_that_went_the_other_way_is_a_tie():
    assert Trial("round", given=[[2.5, 3.5]]).run([3, 3]).differences == {"tie rounded the other way": 2}
    assert Trial("round", given=[[2.4]]).run([3]).differences == {"wrong value": 1}


def test_a_zero_counts_as_flushed_only_where_the_rounded_reference_is_not_zero():
    result = Trial("mul", given=[[2**-149] * 3, [0.5, 0.6, 1]]).run([0.0] * 3, "npu")
    assert (result.status, result.flushed, result.max_ulp) == (Status.PASS, 2, 0)


def test_values_are_shown_with_all_their_digits_and_inputs_only_where_they_line_up():
    entry = "dtypes = ['float32', 'float64']\ndomain = (0, 1)\nreference = lambda x: x.sum()"
    reasons = [Trial("mine", dtype, entry=entry, given=[[0.1, 0]]).run([-1]).reason for dtype in ("float32", "float64")]
    assert "worst at index 0 of out: got -1, expected 0.100000001 (" in reasons[0]
    assert "expected 0.10000000000000001 (" in reasons[1]


def test_a_wrong_element_is_named_before_right_ones_that_are_more_ulps_off():
    """Twenty far within the floor, twenty that pass with the other sign of zero, and one that is only just wrong."""
    x = np.array([1.0] * 20 + [-0.0] * 20 + [100, 2, 2])
    trial = Trial("mine", entry="domain = (0, 1)\nreference = lambda x: x * (x != 1)", given=[x], atol=1e-9, rtol=0.0)
    result = trial.run([1e-10] * 20 + [0.0] * 20 + [100 + 2**-15, 2 + 2**-22, 2])
    assert result.reason.startswith("1 of 43 wrong; worst at index 40 ")
    assert [element.index for element in trial.tensors.worst()] == [40, *range(20, 31)]


def test_the_furthest_element_of_a_pass_is_kept_beside_one_that_needed_the_floor():
    trial = Trial("log", given=[[1.0, 2, 2]])
    trial.run(Bits(round_to(np.log([1.0, 2, 2]), FLOAT32) + np.array([9, 0, 5], np.uint32)))
    assert [(element.index, element.cuda.ulp) for element in trial.tensors.worst()] == [(0, 9), (2, 5)]
