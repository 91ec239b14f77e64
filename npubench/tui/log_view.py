"""The end of each side's raw output. Here the scroll position counts back from the last line."""

from typing import List

from npubench.model.status import SIDES
from npubench.system import text_width
from npubench.tui.lines import SIDE_STYLES, Drawing, Line, Style, path_line, plain
from npubench.tui.log_lines import shown_lines
from npubench.tui.snapshot import Snapshot

_MOST_ROWS_A_LINE = 4


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    logs = {side: shown_lines(snapshot.panes[side].log) for side in SIDES}
    room = height - len(SIDES)
    # A short log leaves its room to the other.
    cuda_rows = min(max(len(logs["cuda"]), 1), max(room // 3, room - max(len(logs["npu"]), 1)))
    lines: List[Line] = []
    limit = 0
    for side, rows in zip(SIDES, (room - cuda_rows, cuda_rows)):
        pane, log = snapshot.panes[side], logs[side]
        furthest = max(len(log) - 1, 0) if any(len(line) > width for line in log[:rows]) else max(len(log) - rows, 0)
        limit = max(limit, furthest)
        end = len(log) - min(snapshot.state.scroll, furthest)
        shown = [part for line in log[max(end - rows, 0) : end] for part in _rows_of(line, width - 1)][-rows:]
        place = (
            f" {len(log) - end:,} lines below" if end < len(log) else " live" if pane.busy and pane.busy.stage else ""
        )
        cells = width - text_width.width(pane.title) - 4
        path = f" {path_line(pane.current.log, cells)}" if pane.current and pane.current.log else ""
        lines.append([("── ", Style.DIM), (pane.title, SIDE_STYLES[side]), (place or path, Style.DIM)])
        lines += [plain(f" {part}") for part in (shown or ["(no output)"]) + [""] * rows][:rows]
    return Drawing(lines, limit)


def _rows_of(line: bytes, width: int) -> List[str]:
    text = text_width.printable(line[: 4 * _MOST_ROWS_A_LINE * width].decode(errors="replace"))
    return text_width.wrap(text, width)[:_MOST_ROWS_A_LINE] or [""]
