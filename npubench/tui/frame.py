"""The whole screen: banner, heading, operator list, the current view, and the foot line."""

from typing import List

from npubench.model.origin import CaseOrigin
from npubench.model.shapes import format_shape
from npubench.model.status import Status
from npubench.reports import figures
from npubench.system import text_width
from npubench.tui import details, keys, log_view, overview, panes, pipes
from npubench.tui.lines import Drawing, Line, Style, fit, indented, plain, wrapped
from npubench.tui.snapshot import Snapshot
from npubench.tui.state import TABS, Question, View

SMALLEST = (60, 16)
_ROWS_FOR_THE_BANNER = 32
_MOST_MESSAGE_ROWS = 3
_LETTERS = {
    "C": (" ####", "#    ", "#    ", "#    ", " ####"),
    "A": (" ### ", "#   #", "#####", "#   #", "#   #"),
    "N": ("#   #", "##  #", "# # #", "#  ##", "#   #"),
    "U": ("#   #", "#   #", "#   #", "#   #", " ### "),
    "D": ("#### ", "#   #", "#   #", "#   #", "#### "),
    "/": ("    #", "   # ", "  #  ", " #   ", "#    "),
}
_VIEWS = {
    View.PANES: panes.draw,
    View.OVERVIEW: overview.draw,
    View.VALUES: details.draw_values,
    View.PIPES: pipes.draw,
    View.SCALING: overview.draw_scaling,
    View.LOG: log_view.draw,
    View.HELP: keys.draw_help,
}
_ANSWERS = {
    Question.NAME: "Enter keeps it, Esc goes back",
    Question.CASE: "a size, NAME=VALUE or both; nothing undoes them",
}


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    if width < SMALLEST[0] or height < SMALLEST[1]:
        top, foot = [plain("too small"), plain("needs {}x{}".format(*SMALLEST)), plain("q quits")], []
        body = Drawing([])
    else:
        has_failed = any(pane.result and pane.result.status is Status.FAIL for pane in snapshot.panes.values())
        needs_rows = has_failed and snapshot.state.view in (View.PANES, View.VALUES)  # for the reason and the error map
        banner = _banner(width) if height >= _ROWS_FOR_THE_BANNER and not needs_rows else []
        top = [*banner, *_heading(snapshot, width), _operator_list(snapshot, width)]
        foot = [*_tabs(snapshot, width), _foot(snapshot, width)]
        body = _VIEWS[snapshot.state.view](snapshot, width, height - len(top) - len(foot))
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


def _heading(snapshot: Snapshot, width: int) -> List[Line]:
    case, variants = snapshot.case, snapshot.variants
    words = [snapshot.labels[snapshot.state.selected]]
    if case:
        words = [figures.kernel_name(case), case.dtype, format_shape(case.shape), case.inputs]
        words.append("" if case.origin is CaseOrigin.CASE_FILE else figures.attributes(case.attributes))
        if len(variants) > 1 and case.variant in variants:
            words.append(f"variant {variants.index(case.variant) + 1}/{len(variants)}")
        words.append("range {:g},{:g}".format(*case.range) if case.range else "")
        words += [f"seed {case.seed}" if case.seed else "", figures.own_tolerances(case)]
    name = [(" CANN", Style.NPU), (" | ", Style.DIM), ("CUDA", Style.CUDA), ("   ", Style.PLAIN)]
    count, indent = f" {snapshot.finished} of {len(snapshot.labels)} run ", sum(len(text) for text, _ in name)
    cells = width - indent - len(count)
    first, *rest = text_width.wrap(text_width.printable("  ".join(filter(None, words))), cells) or [""]
    lines = [[*name, (text_width.pad(first, cells), Style.BOLD), (count, Style.DIM)]]
    return [*lines, plain(" " * indent + " ".join(rest), Style.BOLD)] if rest else lines


def _operator_list(snapshot: Snapshot, width: int) -> Line:
    def label(index: int) -> str:
        return text_width.clip(text_width.printable(snapshot.labels[index]), 30)

    first = last = snapshot.state.selected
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
            (f"[{label(index)}]", Style.CHOSEN)
            if index == snapshot.state.selected
            else (f" {label(index)} ", Style.PLAIN)
        )
    return [*line, (">" if last + 1 < len(snapshot.labels) else "", Style.DIM)]


def _tabs(snapshot: Snapshot, width: int) -> List[Line]:
    if snapshot.state.message:
        return indented(wrapped(snapshot.state.message, width - 1, Style.NOTICE)[:_MOST_MESSAGE_ROWS])
    tabs = [
        (f"[{tab.value}]", Style.BOLD) if tab is snapshot.state.view else (f" {tab.value} ", Style.DIM) for tab in TABS
    ]
    return indented([tabs])


def _foot(snapshot: Snapshot, width: int) -> Line:
    if snapshot.state.question:
        typed = f" {snapshot.state.question.value}{snapshot.state.typed[4 - width :]}_"
        return [(typed, Style.BOLD), (f"   {_ANSWERS[snapshot.state.question]}", Style.DIM)]
    return plain(" " + keys.hints(snapshot.state.view), Style.DIM)
