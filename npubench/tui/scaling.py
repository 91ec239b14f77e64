"""Time against size for one operator."""

from npubench.tui.bars import bar_rows
from npubench.tui.lines import Drawing, Style, plain, scrolled
from npubench.tui.snapshot import Snapshot


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    head, body = bar_rows(snapshot, width, None, logarithmic=True)
    if len(body) < 2:
        body += [plain(""), plain(" Press s to run sizes from 1K to 1M, or +/- for one size at a time.", Style.DIM)]
    return scrolled(head, body, snapshot.scroll, height)
