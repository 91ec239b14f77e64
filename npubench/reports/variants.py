"""Ranks the variants of a kernel that ran on the same inputs, each side by itself."""

from dataclasses import dataclass
from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Tuple

from npubench.model.case import Case
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Status
from npubench.profiling.cost import cost_of
from npubench.profiling.ranking import Entrant, Place, rank
from npubench.reports import figures
from npubench.reports.document import Section
from npubench.reports.tables import Cell, Table, status_cell

_DEFAULT = "(default)"  # the name of NAME.asc or NAME.cu
_NO_FIGURE = "with no figure to rank by"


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
            found = ranking(side, {record.case: record.side(side) for record in group})
            if found and found.figure != _NO_FIGURE:  # the table of cases has the statuses already
                yield Section(f"{side.upper()} variants of {name}, {found.figure}", table=found.table)


def ranking(side: str, results: Mapping[Case, SideResult]) -> Optional[Ranking]:
    """Only a PASS gets a rank. None if there are fewer than two variants, or no figure and no failure to show."""
    ran = {case.variant or _DEFAULT: one for case, one in results.items() if one.status is not Status.SKIPPED}
    costs = {name: cost for name, one in ran.items() if one.status is Status.PASS and (cost := cost_of(one))}
    if len(ran) < 2 or not (costs or any(one.status.is_bad for one in ran.values())):
        return None
    alike, basis = {}, _NO_FIGURE
    if costs:
        newest = list(costs)[-1]
        figure, conditions = costs[newest].figure, _conditions(ran[newest])
        alike = {
            name: cost for name, cost in costs.items() if (cost.figure, _conditions(ran[name])) == (figure, conditions)
        }
        basis = f"by {figure.name}"
    places = rank([Entrant(name, alike.get(name)) for name in ran])
    best = min((cost.value for cost in alike.values()), default=0.0)
    order = ", ".join(_in_a_line(place, ran[place.subject], best) for place in places)
    return Ranking(basis, _table(side, places, ran, best), f"{order} ({basis})")


def _conditions(result: SideResult) -> Tuple[Optional[str], ...]:
    return result.backend, result.device, result.install, result.inputs_digest


def _behind(place: Place[str], best: float) -> str:
    return f"+{figures.percent(place.cost.value / best - 1)}" if place.cost and place.cost.value > best else ""


def _in_a_line(place: Place[str], result: SideResult, best: float) -> str:
    if not place.rank:
        return f"{place.subject} {result.status.value}"
    words = f"{place.rank}. {place.subject}", _behind(place, best), "too close to call" if place.too_close_to else ""
    return " ".join(filter(None, words))


def _table(side: str, places: Sequence[Place[str]], results: Mapping[str, SideResult], best: float) -> Table:
    pipes = list(dict.fromkeys(pipe for result in results.values() for pipe in result.pipes))

    def row(place: Place[str]) -> List[Cell]:
        result = results[place.subject]
        return [
            place.rank or "-",
            place.subject,
            status_cell(result.status),
            figures.place(side, result),
            figures.side_time(result) + figures.spread(result) if result.status is Status.PASS else "",
            _behind(place, best),
            figures.count(result.model.vf_cycles if result.model else result.vf_cycles),
            *(f"{result.pipes.get(pipe, 0):.0%}" if result.pipes else "" for pipe in pipes),
            figures.too_close(place.too_close_to) or (result.no_basis and f"no model of {result.no_basis}"),
        ]

    vf_title = "Model VF cycles" if any(result.model for result in results.values()) else "VF cycles"
    measures = ("Time", "Behind", vf_title, *pipes)
    header = ("Rank", "Variant", "Status", "On", *measures, "Note")
    return Table(header, [row(place) for place in places], ("Rank", *measures)).without_empty_columns()
