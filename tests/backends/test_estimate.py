import statistics
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fit_estimate import elementwise_call, fit, left_out_errors, read_points
from npubench.backends.estimate import FITTED, model
from npubench.operators.loader import Registry
from tests.conftest import SHARED

BY_NAME = Registry()
TIMES = SHARED / "data/ascend950pr_times.tsv"


@pytest.mark.skipif(not TIMES.exists(), reason="the published times are not beside the checkout")
def test_the_constants_are_the_fit_and_hold_on_points_left_out():
    points = read_points(str(TIMES))
    assert astuple(FITTED) == pytest.approx(astuple(fit(points)), abs=0.006)
    errors = left_out_errors(points)
    assert len(errors) == 31 and statistics.median(errors) <= 0.08 and max(errors) <= 0.2


@given(st.sampled_from(["abs", "exp", "sin"]), st.sampled_from(["float32", "bfloat16", "int8"]), st.integers(1, 2**29))
def test_more_takes_longer_and_lies_within_its_range(op, dtype, count):
    time_us, estimate = model(BY_NAME[op], elementwise_call(dtype, count, 1))
    assert estimate.low_us < time_us < (estimate.high_us or 1e99)
    assert time_us < model(BY_NAME[op], elementwise_call(dtype, 2 * count, 1))[0]


def test_what_it_says_about_itself():
    def estimate(op, count):
        return model(BY_NAME[op], elementwise_call("float32", count, 1))[1]

    assert (estimate("exp", 4099).range_only, estimate("exp", 4099).bound) == (True, "launch")
    assert (estimate("exp", 2**24).range_only, estimate("exp", 2**24).bound) == (False, "memory")
    assert estimate("sin", 2**24).high_us is None


def test_an_operator_with_no_model_gets_only_a_bound(bench):
    records = bench.records("mat_mul", "softmax", "rms_norm", "gather", "--npu", "estimate", "--cuda", "off")
    assert [record["npu"]["estimate"]["high_us"] for record in records] == [None] * 4
    assert "at least" in bench("run", "softmax", "--npu", "estimate", "--cuda", "off").stdout


def test_the_bound_of_a_gather_does_not_count_what_it_need_not_read(bench):
    (bench.folder / "t.csv").write_text('op,shape\ngather,"[[16000000], [10]]"\n')
    record = bench.record("--cases", "t.csv", "--set", "dim=0", "--npu", "estimate", "--cuda", "off")
    assert record["npu"]["estimate"]["low_us"] < 2
