"""Two runs, case by case and side by side."""

from dataclasses import dataclass, replace
from typing import Dict, List, Optional, Sequence, Tuple

from npubench.model.records import SIDES, Record, SideResult, Status
from npubench.reports import figures
from npubench.reports.tables import Table
from npubench.store.time_change import Change, Speed, change_of


@dataclass(frozen=True)
class Row:
    case: str
    side: str
    old: SideResult
    new: SideResult
    change: Change
    has_other_rule: bool

    @property
    def lost_pass(self) -> bool:
        """On another back end, only a real failure counts: an estimate is no verdict against a PASS."""
        if self.old.status is not Status.PASS or self.new.status is Status.PASS:
            return False
        return self.new.status.is_bad or self.change.speed is not Speed.OTHER_BACKEND

    @property
    def is_regression(self) -> bool:
        return self.lost_pass or self.change.speed is Speed.SLOWER


@dataclass(frozen=True)
class Comparison:
    rows: Tuple[Row, ...]
    only_old: Tuple[str, ...]
    only_new: Tuple[str, ...]


def compare(old: Sequence[Record], new: Sequence[Record], threshold: float) -> Comparison:
    """Pairs cases that do the same work: by name where several do."""
    unpaired: Dict[object, Dict[str, Record]] = {}
    for record in old:
        unpaired.setdefault(record.case.work, {})[record.case.name] = record
    by_name: List[Optional[Record]] = [unpaired.get(r.case.work, {}).pop(r.case.name, None) for r in new]
    rows, only_new = [], []
    for record, earlier in zip(new, by_name):
        if not earlier and unpaired.get(record.case.work):
            earlier = unpaired[record.case.work].popitem()[1]
        if not earlier:
            only_new.append(record.case.name)
            continue
        has_other_rule = replace(earlier.case, name="") != replace(record.case, name="")
        for side in SIDES:
            before, after = earlier.side(side), record.side(side)
            if {before.backend, after.backend} != {"off"}:
                rows.append(
                    Row(record.case.name, side, before, after, change_of(before, after, threshold), has_other_rule)
                )
    speeds = list(Speed)
    rows.sort(key=lambda row: (not row.lost_pass, speeds.index(row.change.speed), -abs(row.change.share)))
    return Comparison(tuple(rows), tuple(name for names in unpaired.values() for name in names), tuple(only_new))


def comparison_table(comparison: Comparison) -> Table:
    def moved(before: str, after: str) -> str:
        return after if before == after else f"{before or 'none'} -> {after or 'none'}"

    def place(result: SideResult, with_device: bool) -> str:
        device = f" ({result.device})" if with_device and result.device else ""
        return ", ".join([figures.backend_label(result) + device, *(flag.value for flag in result.flags)])

    rows = []
    for row in comparison.rows:
        old, new, change = row.old, row.new, row.change
        differs = change.speed is Speed.OTHER_BACKEND
        times = [
            f"{value:,.0f} ticks" if change.unit == "ticks" else figures.microseconds(value)
            for value in (change.old, change.new)
            if value
        ]
        rows.append(
            [
                row.case,
                row.side.upper(),
                moved(place(old, differs), place(new, differs)),
                change.speed.value,
                *(times or ["", ""]),
                round(100 * change.share, 1) if times else None,
                moved(old.status.value, new.status.value),
                moved(figures.count(old.max_ulp), figures.count(new.max_ulp)),
                ", ".join(["REGRESSION"] * row.is_regression + ["other tolerances"] * row.has_other_rule),
            ]
        )
    for names, where in ((comparison.only_old, "only in OLD"), (comparison.only_new, "only in NEW")):
        rows += [[name, "", "", where, *[""] * 6] for name in names]
    header = ("Case", "Side", "On", "Time", "Old", "New", "Change %", "Status", "ULP", "Verdict")
    return Table(header, rows, right=("Old", "New", "Change %", "ULP"))
