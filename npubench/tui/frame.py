"""The whole screen: banner, heading, operator strip, the current view, and the foot line."""

from dataclasses import dataclass
from typing import Callable, List

from npubench.model.shapes import format_shape
from npubench.system import text_width
from npubench.tui import help_view, log_view, overview, panes, scaling, values
from npubench.tui.lines import Drawing, Line, Style, fit, plain
from npubench.tui.snapshot import Snapshot

SMALLEST = (60, 16)
_ROWS_FOR_THE_BANNER = 32
_LETTERS = {
    "C": (" ####", "#    ", "#    ", "#    ", " ####"),
    "A": (" ### ", "#   #", "#####", "#   #", "#   #"),
    "N": ("#   #", "##  #", "# # #", "#  ##", "#   #"),
    "U": ("#   #", "#   #", "#   #", "#   #", " ### "),
    "D": ("#### ", "#   #", "#   #", "#   #", "#### "),
    "/": ("    #", "   # ", "  #  ", " #   ", "#    "),
}


@dataclass(frozen=True)
class View:
    draw: Callable[[Snapshot, int, int], Drawing]
    hints: str


VIEWS = {
    "Panes": View(panes.draw, "←/→ h/l op   r rerun   Tab view   d dtype   +/- size   ? help   q quit"),
    "Overview": View(overview.draw, "↑/↓ choose   Enter open   a run all   x cancel   Tab view   ? help   q quit"),
    "Values": View(values.draw, "↑/↓ scroll   ←/→ op   i inputs   r rerun   Tab view   ? help   q quit"),
    "Scaling": View(scaling.draw, "s run 1K to 1M   +/- size   ←/→ op   Tab view   ? help   q quit"),
    "Log": View(log_view.draw, "↑/↓ PgUp/PgDn scroll   End follow   ←/→ op   Tab view   ? help   q quit"),
    "Help": View(help_view.draw, "? or Esc back   ↑/↓ scroll   q quit"),
}
TABS = [name for name in VIEWS if name != "Help"]


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    if width < SMALLEST[0] or height < SMALLEST[1]:
        top, body, foot = (
            [plain("too small"), plain("needs {}x{}".format(*SMALLEST)), plain("q quits")],
            Drawing([]),
            [],
        )
    else:
        top = [
            *(_banner(width) if height >= _ROWS_FOR_THE_BANNER else ()),
            _heading(snapshot, width),
            _strip(snapshot, width),
        ]
        foot = [_tabs(snapshot), _foot(snapshot)]
        body = VIEWS[snapshot.view].draw(snapshot, width, height - len(top) - len(foot))
    lines = [*top, *body.lines, *([plain("")] * height)][: height - len(foot)] + foot
    return Drawing([fit(line, width) for line in lines], body.scroll_limit)


def _banner(width: int) -> List[Line]:
    block = "██" if width >= 120 else "█"

    def word(letters: str, row: int) -> str:
        return "".join(block if c == "#" else " " * len(block) for c in " ".join(_LETTERS[k][row] for k in letters))

    margin = " " * ((width - 57 * len(block)) // 2)
    gap = " " * (3 * len(block))
    rows = [
        [
            (margin + word("CANN", row), Style.NPU),
            (gap + word("/", row) + gap, Style.DIM),
            (word("CUDA", row), Style.CUDA),
        ]
        for row in range(5)
    ]
    return [plain(""), *rows, plain("")]


def _heading(snapshot: Snapshot, width: int) -> Line:
    case = snapshot.case
    words = [snapshot.labels[snapshot.selected]]
    if case:
        given = {"seed": case.seed or None, "rtol": case.rtol, "atol": case.atol, "max-ulp": case.max_ulp}
        words = [case.op, case.dtype, format_shape(case.shape), case.inputs]
        words += [f"{name} {value:g}" for name, value in given.items() if value is not None]
    count = f" {snapshot.finished} of {len(snapshot.labels)} run "
    middle = text_width.pad(text_width.printable("   " + "  ".join(words)), width - len(" CANN | CUDA") - len(count))
    return [(" CANN", Style.NPU), (" | ", Style.DIM), ("CUDA", Style.CUDA), (middle, Style.BOLD), (count, Style.DIM)]


def _strip(snapshot: Snapshot, width: int) -> Line:
    def label(index: int) -> str:
        return text_width.clip(text_width.printable(snapshot.labels[index]), 30)

    first = last = snapshot.selected
    room = width - 8 - text_width.width(label(first))
    has_grown = True
    while has_grown:
        has_grown = False
        for index in (last + 1, first - 1):
            if 0 <= index < len(snapshot.labels) and text_width.width(label(index)) + 2 <= room:
                first, last, room = min(first, index), max(last, index), room - text_width.width(label(index)) - 2
                has_grown = True
    line = plain(" <" if first else "  ", Style.DIM)
    for index in range(first, last + 1):
        line.append(
            (f"[{label(index)}]", Style.CHOSEN) if index == snapshot.selected else (f" {label(index)} ", Style.PLAIN)
        )
    return [*line, (">" if last + 1 < len(snapshot.labels) else "", Style.DIM)]


def _tabs(snapshot: Snapshot) -> Line:
    if snapshot.message:
        return plain(" " + snapshot.message, Style.NOTICE)
    return [
        (" ", Style.PLAIN),
        *((f"[{name}]", Style.BOLD) if name == snapshot.view else (f" {name} ", Style.DIM) for name in TABS),
    ]


def _foot(snapshot: Snapshot) -> Line:
    if snapshot.search is not None:
        return [(f" /{snapshot.search}_", Style.BOLD), ("   Enter keeps it, Esc goes back", Style.DIM)]
    return plain(" " + VIEWS[snapshot.view].hints, Style.DIM)
