"""A wrong output in words: the worst element, the pattern, and what the inputs had there."""

from dataclasses import dataclass, replace
from typing import Iterable, Iterator, List, Optional, Set

import numpy as np

from npubench.checking.default_inputs import DefaultInputs
from npubench.checking.hard_rows import OUTSIDE_THE_RANGE
from npubench.checking.pattern import find_pattern
from npubench.checking.reference import Expected
from npubench.checking.rule import Rule
from npubench.checking.verdict import Read, Stretch, Verdict, describe_failure, near_miss_advice, scan
from npubench.model.call import Tensor
from npubench.model.operator import Operator
from npubench.model.records import SideResult

_OUTSIDE = "that input lies outside the entry's range: `hard_inputs = False` keeps the inputs inside"


@dataclass(frozen=True)
class Checked:
    """One side's output."""

    rule: Rule
    expected: Expected
    path: str
    verdict: Verdict
    other_answers: int = 0  # elements that differ from the reference, and are right too


class _WrongRows:
    """The hard rows of an input in which an output is wrong, as long as it is wrong nowhere else."""

    def __init__(self, defaults: DefaultInputs, output: Tensor) -> None:
        fitting = (
            (name, rows)
            for name, rows in defaults.hard_rows.items()
            if rows.kinds and rows.rows_of(output.shape, np.arange(1)) is not None
        )
        self._input, self._shape = next(fitting, None), output.shape
        self._numbers: Set[int] = set()

    def noted_from(self, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
        for stretch in stretches:
            if self._input:
                rows = self._input[1]
                wrong = stretch.where.start + stretch.at[~stretch.judged.ok]
                self._numbers.update(np.unique(np.asarray(rows.rows_of(self._shape, wrong))).tolist())
                if not self._numbers <= rows.kinds.keys():
                    self._input = None
            yield stretch

    def sentence(self) -> Optional[str]:
        return self._input[1].described(self._input[0], sorted(self._numbers)) if self._input else None

    def lie_outside_the_range(self) -> bool:
        return bool(self._input and all(self._input[1].kinds[number] in OUTSIDE_THE_RANGE for number in self._numbers))


def with_failure(
    result: SideResult, wrong: List[Checked], read: Read, operator: Operator, defaults: DefaultInputs
) -> SideResult:
    """It describes the first wrong output, which `read` reads."""
    rule, expected, verdict, accuracy = wrong[0].rule, wrong[0].expected, wrong[0].verdict, operator.accuracy
    rows = _WrongRows(defaults, expected.tensor)
    pattern = find_pattern(expected, rows.noted_from(scan(rule, expected, read)))
    reasons = [describe_failure(rule, expected, read, verdict, pattern.sentence), rows.sentence()]
    reasons += [f"also {other.verdict.failed:,} wrong in {other.expected.tensor.name}" for other in wrong[1:]]
    if pattern.largest_input > accuracy.input_limit:
        reasons.append(accuracy.limit_reason)
    notes = []
    if operator.python:
        at_the_worst = expected.inputs(np.array([-verdict.findings[0].earliness]))
        if rows.lie_outside_the_range() or defaults.lie_outside_their_ranges(at_the_worst):
            notes.append(_OUTSIDE)
        notes += filter(None, [near_miss_advice(rule, expected, read, verdict)])
    return replace(
        result,
        reason="; ".join(filter(None, reasons)),
        notes=(*result.notes, *notes),
        pattern=pattern.sentence,
        wrong_map=pattern.wrong_map,
        error_input=pattern.input_name,
        error_by_input=pattern.bands,
    )
