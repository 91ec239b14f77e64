"""Styled lines: what a view returns."""

import os
from dataclasses import dataclass
from enum import Enum
from itertools import zip_longest
from typing import List, Sequence, Tuple

from npubench.model.status import Status
from npubench.reports.tables import Bad, Table, as_lines
from npubench.system import text_width


class Style(Enum):
    PLAIN = "plain"
    DIM = "dim"
    BOLD = "bold"
    CHOSEN = "chosen"
    GOOD = "good"
    BAD = "bad"
    NOTICE = "notice"
    NPU = "npu"
    CUDA = "cuda"


Span = Tuple[str, Style]
Line = List[Span]

SIDE_STYLES = {"npu": Style.NPU, "cuda": Style.CUDA}


@dataclass(frozen=True)
class Drawing:
    lines: Sequence[Line]
    scroll_limit: int = 0


def plain(text: str, style: Style = Style.PLAIN) -> Line:
    return [(text, style)]


def status_style(status: Status) -> Style:
    return Style.BAD if status.is_bad else Style.GOOD if status is Status.PASS else Style.NOTICE


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells of printable text."""
    fitted = []
    for text, style in line:
        text = text_width.clip(text_width.printable(text), width)
        width -= text_width.width(text)
        fitted.append((text, style))
    return [*fitted, (" " * width, Style.PLAIN)]


def wrapped(text: str, width: int, style: Style = Style.PLAIN) -> List[Line]:
    return [plain(part, style) for part in text_width.wrap(text_width.printable(text), width)]


def indented(lines: Sequence[Line]) -> List[Line]:
    return [plain(" ") + line for line in lines]


def beside(columns: Sequence[Sequence[Line]], width: int) -> List[Line]:
    """Each column is `width` cells wide, with the gap at its end."""
    rows = zip_longest(*columns, fillvalue=plain(""))
    return [[span for part in row for span in fit(part, width - 1) + plain(" ")] for row in rows]


def table_lines(table: Table) -> List[Line]:
    header, *rows = as_lines(table)
    styles = (Style.BAD if any(isinstance(cell, Bad) for cell in cells) else Style.PLAIN for cells in table.rows)
    return [plain(header, Style.BOLD), *map(plain, rows, styles)]


def dimmed(lines: Sequence[Line]) -> List[Line]:
    return [[(text, Style.DIM) for text, _ in line] for line in lines]


def scrolled(head: Sequence[Line], body: Sequence[Line], scroll: int, height: int) -> Drawing:
    room = height - len(head)
    limit = max(len(body) - room, 0)
    return Drawing([*head, *body[min(scroll, limit) :][:room]], limit)


def bar(share: float, width: int) -> str:
    """Anything above zero shows."""
    return "█" * max(round(share * width), 1) if share > 0 and width > 0 else ""


def path_line(path: str, width: int) -> str:
    """On one line. Its end says most, so its start gives way."""
    home = os.path.expanduser("~") + os.sep
    text = text_width.printable("~/" + path[len(home) :] if path.startswith(home) else path)
    return text_width.clip(text[::-1], width)[::-1]
