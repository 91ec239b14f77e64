"""Ranks the variants of a kernel that ran on the same inputs, each side by itself."""

from dataclasses import dataclass
from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Tuple

from npubench.model.case import Case
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Measure, Status
from npubench.reports import figures
from npubench.reports.document import Section
from npubench.reports.tables import Cell, Table, status_cell


@dataclass(frozen=True)
class Ranking:
    figure: str  # what they are ranked by
    table: Table
    line: str  # the order alone, for a small screen


def kin(case: Case) -> object:
    """What the variants of one case share."""
    return case.op, case.dtype, case.shape, case.kind_of_inputs, case.tensors


def grouped(records: Sequence[Record]) -> List[List[Record]]:
    """Records that differ only in their variant."""
    groups: Dict[object, List[Record]] = {}
    for record in records:
        groups.setdefault(kin(record.case), []).append(record)
    return list(groups.values())


def rankings(records: Sequence[Record]) -> Iterator[Section]:
    with_variants = {record.case.op for record in records if record.case.variant}
    for group in grouped([record for record in records if record.case.op in with_variants]):
        case = group[0].case
        name = case.name.replace(f".{case.variant}", "", 1) if case.variant else case.name
        for side in SIDES:
            if found := ranking(side, {record.case: record.side(side) for record in group}):
                yield Section(f"{side.upper()} variants of {name}, {found.figure}", table=found.table)


def ranking(side: str, results: Mapping[Case, SideResult]) -> Optional[Ranking]:
    """Only a PASS gets a rank. None if the side has fewer than two variants."""
    ran = {
        case.variant or "(default)": result for case, result in results.items() if result.status is not Status.SKIPPED
    }
    if len(ran) < 2 or all(result.estimate for result in ran.values()):
        return None
    passed = {name: result for name, result in ran.items() if result.status is Status.PASS}
    newest = next(reversed((passed or ran).values()))
    field = "kernel_ticks" if figures.is_modelled(newest) else "time_us"
    costs: Dict[str, float] = {
        name: getattr(result, field)
        for name, result in passed.items()
        if (getattr(result, field) or 0) > 0 and _conditions(result) == _conditions(newest)
    }
    pipes = list(dict.fromkeys(pipe for result in ran.values() for pipe in result.pipes))

    def row(name: str) -> List[Cell]:
        result, cost = ran[name], costs.get(name)
        rank = 1 + sum(other < cost for other in costs.values()) if cost else "-"
        took = figures.side_time(result) + figures.spread(result) if name in passed else ""
        behind = f"+{figures.percent(cost / min(costs.values()) - 1)}" if cost and rank != 1 else ""
        trace = [figures.count(result.vf_cycles), *(f"{result.pipes.get(pipe, 0):.0%}" for pipe in pipes)]
        shown = trace if result.pipes or result.vf_cycles else [""] * len(trace)
        return [rank, name, status_cell(result.status), figures.place(side, result), took, behind, *shown]

    measures = ("Time", "Behind", "VF cycles", *pipes)
    rows = [row(name) for name in sorted(ran, key=lambda name: (name not in costs, costs.get(name, 0)))]
    table = Table(("Rank", "Variant", "Status", "On", *measures), rows, ("Rank", *measures))
    places = (
        f"{rank}. {name} {behind}".rstrip() if name in costs else f"{name} {status}"
        for rank, name, status, _, _, behind, *_ in rows
    )
    figure = _figure(newest) if costs else "with no time to rank by"
    return Ranking(figure, table.without_empty_columns(), f"{', '.join(places)} ({figure})")


def _conditions(result: SideResult) -> Tuple[Optional[str], ...]:
    return result.backend, result.device, result.install, result.inputs_digest


def _figure(result: SideResult) -> str:
    if result.measure is Measure.HOST_TIME:
        return "by CPU time, which says nothing about a GPU"
    return "by kernel ticks" if figures.is_modelled(result) else "by time"
