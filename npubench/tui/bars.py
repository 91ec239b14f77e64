"""Rows of both sides' statuses and times as bars, for the overview and the scaling view."""

import math
from collections import Counter
from typing import List, Optional, Sequence, Tuple

from npubench.model.records import SIDES, Flag, SideResult
from npubench.reports import figures
from npubench.system import text_width
from npubench.tui.lines import SIDE_STYLES, Line, Style, bar, fit, plain, status_style
from npubench.tui.snapshot import Pane, Row, Snapshot

_STATUS_CELLS, _ULP_CELLS = 8, 5


def bar_rows(snapshot: Snapshot, width: int, chosen: Optional[int], logarithmic: bool) -> Tuple[List[Line], List[Line]]:
    """Two lines of headings, and a line for each row. Each side has a scale of its own."""
    rows = snapshot.rows
    label_cells = min(max((text_width.width(row.label) for row in rows), default=0), width // 5) + 2
    half = (width - label_cells) // 2
    head = [plain(" " * label_cells), plain(" " * label_cells)]
    body = [
        fit(
            plain((">" if index == chosen else " ") + row.label, Style.CHOSEN if index == chosen else Style.PLAIN),
            label_cells - 1,
        )
        + plain(" ")
        for index, row in enumerate(rows)
    ]
    for side in SIDES:
        title, lines = _half(rows, side, half - 1, logarithmic, with_ulp=chosen is not None)
        head[0] += fit(plain(snapshot.panes[side].title, SIDE_STYLES[side]), half - 1) + plain(" ")
        head[1] += fit(plain(title, Style.DIM), half)
        for line, part in zip(body, lines):
            line += fit(part, half)
    return head, body


def _bar_value(result: SideResult) -> float:
    """Estimates are drawn by their low ends, so that "at least" never looks faster than a known cost."""
    return result.estimate.low_us if result.estimate else figures.side_magnitude(result) or 0


def _short_time(result: SideResult) -> str:
    estimate = result.estimate
    if estimate and estimate.high_us is None:
        return f">={figures.significant(estimate.low_us)}"
    if estimate and estimate.range_only:
        return f"{estimate.low_us:.1f}-{estimate.high_us:.1f}"
    value = figures.side_magnitude(result)
    return (
        ""
        if not value
        else figures.count(value)
        if figures.side_unit(result) == "ticks"
        else "~" * bool(estimate) + figures.significant(value)
    )


def _half(rows: Sequence[Row], side: str, width: int, logarithmic: bool, with_ulp: bool) -> Tuple[str, List[Line]]:
    panes = [row.panes[side] for row in rows]
    results = [pane.result for pane in panes if pane.result and figures.side_magnitude(pane.result)]
    units = Counter(figures.side_unit(result) for result in results)
    unit = max(units, key=lambda name: (name == "ticks", units[name]), default="")
    scaled = [_bar_value(result) for result in results if figures.side_unit(result) == unit]

    def time_text(result: SideResult) -> str:
        other_unit = f" {figures.side_unit(result)}" if figures.side_unit(result) != unit else ""
        return _short_time(result) and _short_time(result) + other_unit

    time_cells = max([len(time_text(result)) for result in results] + [len(unit), 4])
    ulp_cells = _ULP_CELLS if with_ulp and any(result.max_ulp is not None for result in results) else 0
    bar_cells = max(width - _STATUS_CELLS - 2 - time_cells - ulp_cells, 1)

    def share(value: float) -> float:
        if logarithmic:
            return math.log(2 * value / min(scaled)) / math.log(2 * max(scaled) / min(scaled))
        return value / max(scaled)

    def line(pane: Pane) -> Line:
        result = pane.result
        if pane.busy or not result:
            return plain("-" if not pane.busy else "running" if pane.busy.stage else "queued", Style.DIM)
        status = (result.status.value + "*" * (Flag.OLD_KERNEL in result.flags)).ljust(_STATUS_CELLS)
        value = figures.side_magnitude(result)
        if not value:
            return [(status + " ", status_style(result.status)), (result.reason or "", Style.PLAIN)]
        ulp = "" if result.max_ulp is None else figures.ulp(result.max_ulp)
        drawn = bar(share(_bar_value(result)), bar_cells) if figures.side_unit(result) == unit else ""
        return [
            (status, status_style(result.status)),
            (text_width.pad(ulp, ulp_cells, right=True) + f" {time_text(result):>{time_cells}} ", Style.PLAIN),
            (drawn, SIDE_STYLES[side]),
        ]

    is_old = any(Flag.OLD_KERNEL in result.flags for result in results)
    remarks = ", ".join(["log scale"] * logarithmic + ["* old kernel"] * is_old)
    title = (
        " " * _STATUS_CELLS
        + text_width.pad("ULP" * bool(ulp_cells), ulp_cells, right=True)
        + f" {unit:>{time_cells}} {remarks}"
    )
    return title, list(map(line, panes))
