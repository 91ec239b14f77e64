"""Index outputs that are judged by the values which they pick."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from npubench.model.errors import SideError, UsageError
from npubench.operators.ties import with_ties
from tests.numpy_kernels import Trial

TOP = """inputs = lambda shape, dtype: {"logits": Input(shape, dtype)}
reference = lambda logits: {"ids": np.argsort(-logits, kind="stable")[:, :2]}
"""
SELECTS = 'selects = {"ids": ("logits", -1)}'
LOGITS = [[[1, 7, 7, 7], [5, 2, 2, 0]]]


def test_any_index_of_an_equal_value_passes_but_none_twice():
    trial = Trial("mine", entry=TOP + SELECTS, given=LOGITS)
    result = trial.run(np.array([[3, 1], [0, 2]]))
    assert result.status == "PASS" and "3 element(s) have another answer" in result.notes[0]
    assert "1 row(s) of ids repeat an index" in trial.run(np.array([[3, 3], [0, 1]])).reason
    for wrong in ([[1, 0], [0, 1]], [[1, 2], [1, 0]], [[1, -1], [0, 1]], [[1, 4], [0, 1]]):
        assert not trial.passes(np.array(wrong))


def test_without_the_field_the_failure_names_it():
    trial = Trial("mine", entry=TOP, given=LOGITS)
    assert (
        f"equal values of logits: if any of them will do, add {SELECTS}" in trial.run(np.array([[3, 1], [0, 2]])).reason
    )
    assert "selects" not in trial.run(np.array([[3, 0], [0, 2]])).reason


def test_the_axis_may_be_gone_from_the_output():
    entry = TOP.replace('np.argsort(-logits, kind="stable")[:, :2]', "logits.argmax(0)") + SELECTS.replace("-1", "0")
    trial = Trial("mine", entry=entry, given=[[[1, 5, 3], [1, 4, 3]]])
    assert trial.passes(np.array([1, 0, 1])) and not trial.passes(np.array([1, 1, 1]))


@pytest.mark.parametrize(
    "field, words",
    [
        ('{"id": ("logits", -1)}', "names id, which is no output"),
        ('{"ids": ("x", -1)}', "names x, which is no input"),
        ('{"ids": ("logits", 0)}', "may differ only along it"),
        ('{"ids": ("logits", 2)}', "has the axis 2"),
        ('{"ids": "logits"}', "`selects` is wrong"),
    ],
)
def test_a_wrong_field_is_named(field, words):
    with pytest.raises((SideError, UsageError), match=words):
        Trial("mine", entry=f"{TOP}selects = {field}", given=LOGITS).call  # noqa: B018


@given(st.lists(st.integers(0, 2), min_size=4, max_size=4), st.lists(st.integers(-1, 4), min_size=2, max_size=2))
def test_exactly_the_right_answers_are_accepted(values, got):
    right = np.argsort(values, kind="stable")[:2]
    is_right = len(set(got)) == 2 and all(0 <= i < 4 and values[i] == values[r] for i, r in zip(got, right))
    assert (with_ties(np.array(values), 0, right, np.array(got), False).tolist() == got) == is_right
