"""Where a result is wrong and how it moved: the room below the panes, and the Values view."""

import math
from typing import List

from npubench.model.records import SideResult
from npubench.model.shapes import format_shape
from npubench.model.status import SIDES
from npubench.model.verdict import WrongMap
from npubench.reports import figures
from npubench.reports.elements import elements_table
from npubench.reports.tables import as_lines
from npubench.system import text_width
from npubench.tui import pipes
from npubench.tui.lines import (
    SIDE_STYLES,
    Drawing,
    Line,
    Span,
    Style,
    bar,
    beside,
    dimmed,
    indented,
    plain,
    scrolled,
    table_lines,
    wrapped,
)
from npubench.tui.log_lines import shown_lines
from npubench.tui.snapshot import Pane, Snapshot

_MOST_EDITS, _MOST_MAP_ROWS, _MOST_LOG_ROWS = 6, 8, 10
_NARROWEST_CHART = 36
_FEWEST_ROWS_OF_A_LIST = 3


def below_panes(snapshot: Snapshot, width: int, height: int) -> List[Line]:
    """As much as fits: each side's charts and the end of its log, and then the worst elements."""
    sides = [side for side in SIDES if _column(snapshot.panes[side], side, width // 2, height)]
    cells = (width - 1) // max(len(sides), 1)
    lines = indented(beside([_column(snapshot.panes[side], side, cells - 2, height) for side in sides], cells))
    room = height - len(lines) - 2
    if snapshot.worst and room > _FEWEST_ROWS_OF_A_LIST:
        lines += [plain(""), *indented([_title("Worst elements", Style.BOLD), *_elements(snapshot)[:room]])]
    return lines


def draw_values(snapshot: Snapshot, width: int, height: int) -> Drawing:
    """The map and the histogram, of the wrong side if there is one, and the worst elements with their bits."""
    if not snapshot.worst:
        return Drawing([plain(""), plain(" No output of this case has been checked yet.", Style.DIM)])
    lines = []
    checked = {side: pane.result for side, pane in snapshot.panes.items() if pane.result and pane.result.checked}
    for side, result in ({side: one for side, one in checked.items() if one.failed} or checked).items():
        pane = snapshot.panes[side]
        said = [f"{figures.backend_label(side, result)}:", "(previous run)" if not pane.current else ""]
        said += [f"{result.pattern}." if result.pattern else "", figures.differences(result) or result.status.value]
        own = wrapped(" ".join(filter(None, said)), width - 2, Style.NOTICE)
        own += _map(result.wrong_map, side, width - 2, max(height // 5, 1)) if result.wrong_map else []
        own += _histogram(result, side, min(width - 2, 2 * _NARROWEST_CHART))
        lines += own if pane.current else dimmed(own)
    return scrolled([], indented([*lines, *_elements(snapshot)]), snapshot.state.scroll, height)


def _elements(snapshot: Snapshot) -> List[Line]:
    panes = snapshot.panes
    labels = [figures.backend_label(side, pane.result) if pane.result else side for side, pane in panes.items()]
    lines = table_lines(elements_table(snapshot.worst, *labels))
    return dimmed(lines) if any(pane.result and not pane.current for pane in panes.values()) else lines


def _title(text: str, style: Style) -> Line:
    return [("── ", Style.DIM), (text, style)]


def _column(pane: Pane, side: str, width: int, height: int) -> List[Line]:
    result, ranking = pane.result, pane.ranking
    blocks = []
    if result and result.wrong_map:
        blocks.append(_map(result.wrong_map, side, width, min(max(height // 3, 1), _MOST_MAP_ROWS)))
    if result and result.model and result.status.is_timed:
        blocks.append(pipes.timeline(result.model, width))
    if ranking and max(map(text_width.width, as_lines(ranking.table))) <= width:
        title = _title(f"{side.upper()} variants, {ranking.figure}", SIDE_STYLES[side])
        blocks.append([title, *table_lines(ranking.table)])
    is_wide = width >= 2 * _NARROWEST_CHART
    cells = width // 2 - 2 if is_wide else width
    charts = list(filter(None, (_edits(pane, side, cells), _histogram(result, side, cells) if result else [])))
    blocks += [beside(charts, width // 2)] if is_wide else charts
    lines: List[Line] = []
    for block in blocks:
        lines += (block if pane.current else dimmed(block)) if len(lines) + len(block) <= height else []
    rows = min(height - len(lines) - 1, _MOST_LOG_ROWS)
    if rows >= _FEWEST_ROWS_OF_A_LIST and (log := shown_lines(pane.log)):
        end = [row[: 4 * width].decode(errors="replace") for row in log[-rows:]]
        lines += [_title(f"{side.upper()} log", SIDE_STYLES[side]), *(plain(row, Style.DIM) for row in end)]
    return lines


def _map(found: WrongMap, side: str, width: int, height: int) -> List[Line]:
    """Cells are merged to fit. A merged cell shows if any of its elements is wrong."""
    lengths = math.prod(found.shape[:-1]), (found.shape or (1,))[-1]
    margin = len(f"{lengths[0] - 1:,} ") if lengths[0] > 1 else 0
    rows, columns = min(found.rows, height), min(found.columns, width - margin)
    repeats = max((width - margin) // max(columns, 1), 1)

    def part(place: int, shown: int, stored: int) -> range:
        return range(place * stored // shown, (place + 1) * stored // shown)

    def cell(row: int, column: int) -> Span:
        across = part(column, columns, found.columns)
        shares = [found.shares[y * found.columns + x] for y in part(row, rows, found.rows) for x in across]
        symbol = "█" if min(shares) == 100 else "▒" if any(shares) else "·"
        return symbol * repeats, Style.BAD if any(shares) else Style.DIM

    lines = [_title(f"{side.upper()} wrong in {found.tensor}[{format_shape(found.shape)}]", SIDE_STYLES[side])]
    lines[0] += plain("  █ all  ▒ some", Style.DIM)
    for row in range(rows):
        first = -(-part(row, rows, found.rows).start * lengths[0] // found.rows)
        label = f"{first:,} ".rjust(margin) if margin else ""
        lines.append([(label, Style.DIM), *(cell(row, column) for column in range(columns))])
    return [*lines, plain(" " * margin + "0" + f"{lengths[1] - 1:,}".rjust(columns * repeats - 1), Style.DIM)]


def _histogram(result: SideResult, side: str, width: int) -> List[Line]:
    classes = figures.ulp_classes(result)
    if not (classes and result.max_ulp):
        return []
    most = max(total for _, total in classes)
    cells = len(f"{most:,}")
    lines = [_title(f"{side.upper()} error in ULP (log scale)", SIDE_STYLES[side])]
    for label, total in classes:
        text = f"{label:>7} {total:>{cells},} "
        drawn = bar(math.log1p(total) / math.log1p(most or 1), width - len(text))
        lines.append([(text, Style.PLAIN), (drawn, SIDE_STYLES[side])])
    return lines


def _edits(pane: Pane, side: str, width: int) -> List[Line]:
    edits = [(one, value) for one in pane.edits[:_MOST_EDITS] if (value := figures.side_magnitude(one))]
    if len(edits) < 2:
        return []
    texts = [figures.side_time(result) for result, _ in edits]
    longest, cells = max(value for _, value in edits), max(map(len, texts))
    lines = [_title(f"{side.upper()} over the last edits", SIDE_STYLES[side])]
    for back, (text, (_, value)) in enumerate(zip(texts, edits)):
        label = f"{-back or 'now':>3} {text:>{cells}} "
        lines.append([(label, Style.PLAIN), (bar(value / longest, width - len(label)), SIDE_STYLES[side])])
    return lines
