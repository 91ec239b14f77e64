import statistics
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fit_estimate import fit, left_out_errors, read_points
from npubench.backends.estimate import FITTED, model
from npubench.model.dtypes import DTYPES, FLOAT32
from npubench.operators.catalogue import OPERATORS
from tests.conftest import SHARED

BY_NAME = {operator.name: operator for operator in OPERATORS}
TIMES = SHARED / "data/ascend950pr_times.tsv"


@pytest.mark.skipif(not TIMES.exists(), reason="the published times are not beside the checkout")
def test_the_constants_are_the_fit_and_hold_on_points_left_out():
    points = read_points(str(TIMES))
    assert astuple(FITTED) == pytest.approx(astuple(fit(points)), abs=0.006)
    errors = left_out_errors(points)
    assert len(errors) == 31 and statistics.median(errors) <= 0.08 and max(errors) <= 0.2


@given(
    st.sampled_from([o for o in OPERATORS if o.axis is None]),
    st.sampled_from(list(DTYPES.values())),
    st.integers(1, 2**29),
)
def test_more_takes_longer_and_lies_within_its_range(operator, dtype, count):
    time_us, estimate = model(operator, dtype, (count,))
    assert estimate.low_us < time_us < (estimate.high_us or 1e99) and time_us < model(operator, dtype, (2 * count,))[0]


def test_what_it_says_about_itself():
    small, large, unknown = (
        model(BY_NAME[op], FLOAT32, (n,))[1] for op, n in (("exp", 4099), ("exp", 2**24), ("sin", 2**24))
    )
    assert (small.range_only, small.bound, large.range_only, large.bound, unknown.high_us) == (
        True,
        "launch",
        False,
        "memory",
        None,
    )
