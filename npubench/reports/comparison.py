"""Two runs, case by case and side by side, and whether the newer one may pass a gate."""

import os
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Dict, Iterator, List, Optional, Sequence, Tuple, Union

from npubench.backends import table
from npubench.backends.table import is_off
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Status
from npubench.store.time_change import Change, Speed, change_of


class Regression(str, Enum):
    """Worst first."""

    LOST_PASS = "PASS lost"
    NEW_FAILURE = "new failure"
    MISSING = "PASS missing"
    SLOWER = "slower"


_ERROR_GROWTH = 3
_LEAST_NOTABLE_ERROR = 0.01  # of the tolerance
_ORDER = {kind: place for place, kind in enumerate((*Regression, None))}
_SPEED_ORDER = {speed: place for place, speed in enumerate(Speed)}


@dataclass(frozen=True)
class Row:
    """One side of a case that both runs have."""

    case: str
    side: str
    old: SideResult
    new: SideResult
    change: Change
    has_other_rule: bool
    regression: Optional[Regression]

    @property
    def has_larger_error(self) -> bool:
        """Both passed, and the new one uses several times as much of the same tolerance. That is no regression."""
        old, new = self.old.tolerance_used, self.new.tolerance_used
        if self.has_other_rule or old is None or new is None or {self.old.status, self.new.status} != {Status.PASS}:
            return False
        return new >= max(_ERROR_GROWTH * old, _LEAST_NOTABLE_ERROR)


@dataclass(frozen=True)
class Lone:
    """A case that only one run has."""

    record: Record
    run: str  # old or new
    regression: Optional[Regression]


@dataclass(frozen=True)
class Comparison:
    rows: Tuple[Row, ...]
    lone: Tuple[Lone, ...]
    threshold: float

    @cached_property
    def worst_first(self) -> List[Union[Row, Lone]]:
        return sorted((*self.rows, *self.lone), key=lambda one: _ORDER[one.regression])

    @property
    def regressions(self) -> List[Regression]:
        return [one.regression for one in self.worst_first if one.regression]

    @property
    def has_regression(self) -> bool:
        return bool(self.regressions)


def compare(old: Sequence[Record], new: Sequence[Record], threshold: float, common_only: bool = False) -> Comparison:
    """Pairs cases that do the same work: by name where several do."""
    unpaired: Dict[object, Dict[str, Record]] = {}
    for record in old:
        unpaired.setdefault(record.case.work, {})[record.case.name] = record
    by_name = [unpaired.get(record.case.work, {}).pop(record.case.name, None) for record in new]
    rows: List[Row] = []
    lone = []
    for record, earlier in zip(new, by_name):
        if not earlier and unpaired.get(record.case.work):
            earlier = unpaired[record.case.work].popitem()[1]
        if earlier:
            rows += _rows(earlier, record, threshold)
        else:
            lone.append(Lone(record, "new", Regression.NEW_FAILURE if record.status.is_bad else None))
    for record in (record for by_names in unpaired.values() for record in by_names.values()):
        had_pass = Status.PASS in (record.npu.status, record.cuda.status)
        lone.append(Lone(record, "old", Regression.MISSING if had_pass else None))
    rows.sort(key=lambda row: (not row.has_larger_error, _SPEED_ORDER[row.change.speed], -abs(row.change.share)))
    return Comparison(tuple(rows), () if common_only else tuple(lone), threshold)


def _rows(earlier: Record, record: Record, threshold: float) -> Iterator[Row]:
    rules = {(case.rtol, case.atol, case.max_ulp) for case in (earlier.case, record.case)}
    for side in SIDES:
        old, new = earlier.side(side), record.side(side)
        if not (is_off(old) and is_off(new)):
            change = change_of(old, new, threshold)
            has_other_rule = len(rules) > 1 or len({old.tolerance, new.tolerance} - {None}) > 1
            yield Row(record.case.name, side, old, new, change, has_other_rule, _regression(old, new, change))


def _is_a_substitute(old: SideResult, new: SideResult) -> bool:
    """Without CANN, our built-in kernel runs in place of the one in the user's checkout. Its PASS is not theirs."""
    kinds = [table.kind_of("npu", result.backend) for result in (old, new)]
    names = {os.path.basename(result.kernel or "") for result in (old, new)}
    return kinds[0].has_package and kinds[1] is table.NPU_CPU and len(names) > 1


def _regression(old: SideResult, new: SideResult, change: Change) -> Optional[Regression]:
    if old.status is Status.PASS and (new.status is not Status.PASS or _is_a_substitute(old, new)):
        return Regression.LOST_PASS
    if new.status.is_bad and new.status is not old.status:
        return Regression.NEW_FAILURE
    return Regression.SLOWER if change.is_regression else None
