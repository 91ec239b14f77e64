"""The worst elements, with both sides' values and bits beside the reference."""

from npubench.model.records import SIDES
from npubench.reports import figures
from npubench.reports.elements import elements_table
from npubench.reports.tables import as_lines
from npubench.tui.lines import Drawing, Style, plain, scrolled, wrapped
from npubench.tui.snapshot import Snapshot


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    if not snapshot.worst:
        return Drawing([plain(""), plain(" No output of this case has been checked yet.", Style.DIM)])
    panes = [snapshot.panes[side] for side in SIDES]
    is_previous = all(pane.age_s is not None for pane in panes)
    labels = [figures.backend_label(pane.result) if pane.result else side for pane, side in zip(panes, SIDES)]
    head = [plain(" From the previous run", Style.NOTICE)] if is_previous else []
    for label, pane in zip(labels, panes):
        if pane.result and pane.result.differences and (is_previous or pane.age_s is None):
            head += wrapped(f" {label}: {figures.differences(pane.result)}", width, Style.NOTICE)[:2]
    header, *rows = as_lines(elements_table(snapshot.worst, *labels))
    body = [
        plain(f" {row}", Style.DIM if is_previous else Style.BAD if "WRONG" in row else Style.PLAIN) for row in rows
    ]
    return scrolled([*head, plain(f" {header}", Style.BOLD)], body, snapshot.scroll, height)
