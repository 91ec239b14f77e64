"""The two views with a row for each case: every operator, and every size of one. Each side has its own scale."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Dict, List, Optional, Sequence, Tuple

from npubench.model.records import Estimate, SideResult
from npubench.model.status import SIDES, Flag, Status
from npubench.profiling.cost import MICROSECONDS, TICKS, cost_of
from npubench.reports import figures
from npubench.reports.tables import Table, as_lines
from npubench.system import text_width
from npubench.tui.lines import (
    SIDE_STYLES,
    Drawing,
    Line,
    Style,
    bar,
    beside,
    indented,
    plain,
    scrolled,
    status_style,
    wrapped,
)
from npubench.tui.snapshot import Pane, Snapshot

_MARKS = {Flag.OLD_KERNEL: "*", Flag.BUILT_IN: "!"}
_STATUS_CELLS = len(Status.ESTIMATE.value) + 1
_MODEL_CYCLES = "model cycles"
_FIGURES = ("ULP", "moved", TICKS, _MODEL_CYCLES, MICROSECONDS)
_SHORTEST_BAR = 4


@dataclass(frozen=True)
class _Figures:
    """Of one side of one row."""

    cells: Dict[str, str]  # by the column's title
    barred: Optional[str] = None  # the column that its bar stands for
    value: float = 0.0


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    """The snapshot holds the rows around the chosen one."""
    chosen = snapshot.state.selected - snapshot.first_row
    head, body, foot = _table(snapshot, width, chosen)
    for result in filter(None, (pane.current for pane in snapshot.panes.values())):
        foot += indented(wrapped(result.reason or "", width - 1, status_style(result.status))[: height // 4])
    room = height - len(head) - len(foot)
    first = max(min(chosen - room // 2, len(body) - room), 0)
    return Drawing([*head, *body[first : first + room], *foot])


def draw_scaling(snapshot: Snapshot, width: int, height: int) -> Drawing:
    head, body, foot = _table(snapshot, width, None)
    advice = "The bars have a log scale." if len(body) > 1 else "Press s to run sizes from 1K to 1M, or +/- for one."
    return scrolled(head, [*body, plain(""), *foot, plain(f" {advice}", Style.DIM)], snapshot.state.scroll, height)


def _table(snapshot: Snapshot, width: int, chosen: Optional[int]) -> Tuple[List[Line], List[Line], List[Line]]:
    """The headings, a line for each row, and what the marks mean. Without a chosen row, the rows are sizes."""
    rows = snapshot.rows
    label_cells = min(max((text_width.width(row.label) for row in rows), default=0), width // 4) + 2
    columns = {side: [row.panes[side] for row in rows] for side in SIDES}
    has_figures = [any(pane.current and _is_timed(pane.current) for pane in columns[side]) for side in SIDES]
    share = 0.6 if has_figures == [True, False] else 0.5
    npu_cells = int((width - label_cells) * share)
    cells = dict(zip(SIDES, (npu_cells, width - label_cells - npu_cells)))
    titles = [wrapped(snapshot.panes[side].title, cells[side] - 1, SIDE_STYLES[side])[:3] for side in SIDES]
    labels = [plain("")] * (max(map(len, titles)) + 1)
    for index, row in enumerate(rows):
        labels.append(plain(f">{row.label}", Style.CHOSEN) if index == chosen else plain(f" {row.label}"))
    lines = beside([labels], label_cells)
    for side, title in zip(SIDES, titles):
        blank = [plain("")] * (len(labels) - len(rows) - 1 - len(title))
        half = [*title, *blank, *_half(columns[side], side, cells[side] - 1, is_scaling=chosen is None)]
        lines = [line + beside([[part]], cells[side])[0] for line, part in zip(lines, half)]
    flags = {flag for panes in columns.values() for pane in panes if pane.current for flag in pane.current.flags}
    marks = "   ".join(f"{mark} {flag.value}" for flag, mark in _MARKS.items() if flag in flags)
    heads = len(lines) - len(rows)
    return lines[:heads], lines[heads:], [plain(f" {marks}", Style.NOTICE)] if marks else []


def _is_timed(result: SideResult) -> bool:
    return bool(result.estimate) or (result.status.is_timed and cost_of(result) is not None)


def _estimated(estimate: Estimate, time_us: Optional[float]) -> str:
    if estimate.high_us is None:
        return f">={figures.significant(estimate.low_us)}"
    is_range = estimate.range_only or not time_us
    return f"{estimate.low_us:.1f}-{estimate.high_us:.1f}" if is_range else f"~{figures.significant(time_us or 0)}"


def _figures(result: SideResult, is_scaling: bool) -> _Figures:
    cells = {"ULP": figures.ulp(result.max_ulp)} if result.max_ulp is not None and not is_scaling else {}
    if estimate := result.estimate:
        moved = estimate.traffic_bytes or 0
        cells = {"moved": figures.size_bytes(moved) if moved else "", "bound": estimate.bound}
        cells[MICROSECONDS] = _estimated(estimate, result.time_us)
        return _Figures(cells, MICROSECONDS, estimate.low_us) if is_scaling else _Figures(cells, "moved", moved)
    if cost := cost_of(result):
        unit = _MODEL_CYCLES if result.model else cost.figure.unit
        text = figures.significant(cost.value) if unit == MICROSECONDS else figures.count(cost.value)
        cells["bound"] = result.model.bound if result.model else ""
        return _Figures({**cells, unit: text}, unit, cost.value)
    return _Figures(cells)


def _half(panes: Sequence[Pane], side: str, width: int, is_scaling: bool) -> List[Line]:
    """Its first line is the heading. The time of a wrong kernel is left out."""
    results = [pane.current if not pane.busy else None for pane in panes]
    sound = [one if one and (one.status.is_timed or one.estimate) else None for one in results]
    found = [_figures(one, is_scaling) if one else _Figures({}) for one in sound]
    titles = [title for title in (*_FIGURES, "bound") if any(row.cells.get(title) for row in found)]
    table = Table(titles, [[row.cells.get(title, "") for title in titles] for row in found], _FIGURES)
    heading, *texts = as_lines(table) if titles else [""] * (len(found) + 1)
    text_cells = max(map(len, (heading, *texts))) + 1
    kinds = Counter(row.barred for row in found if row.barred)
    barred = max(kinds, key=lambda title: (title in (TICKS, _MODEL_CYCLES), kinds[title]), default=None)
    values = [row.value for row in found if row.barred == barred and row.value]
    bar_cells = width - _STATUS_CELLS - text_cells
    if bar_cells < _SHORTEST_BAR or len(set(values)) < 2:  # bars that are all full say nothing
        barred = None

    def line(pane: Pane, result: Optional[SideResult], row: _Figures, text: str) -> Line:
        if not result:
            waits = "running" if pane.busy and pane.busy.stage else "queued"
            return plain(waits if pane.busy else "out of date" if pane.is_outdated else "-", Style.DIM)
        marks = "".join(mark for flag, mark in _MARKS.items() if flag in result.flags)
        status = plain(f"{result.status.value + marks:<{_STATUS_CELLS - 1}} ", status_style(result.status))
        if not text.strip():
            return status + plain(result.pattern or result.reason or "")
        drawn = ""
        if barred and row.barred == barred and row.value:
            by_log = math.log(2 * row.value / min(values)) / math.log(2 * max(values) / min(values))
            drawn = bar(by_log if is_scaling else row.value / max(values), bar_cells)
        return [*status, (text.ljust(text_cells if drawn else 0), Style.PLAIN), (drawn, SIDE_STYLES[side])]

    return [plain(" " * _STATUS_CELLS + heading, Style.DIM), *map(line, panes, results, found, texts)]
