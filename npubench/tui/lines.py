"""Styled lines: what a view returns."""

from dataclasses import dataclass
from enum import Enum
from typing import List, Sequence, Tuple

from npubench.model.records import Status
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


def scrolled(head: Sequence[Line], body: Sequence[Line], scroll: int, height: int) -> Drawing:
    room = height - len(head)
    limit = max(len(body) - room, 0)
    return Drawing([*head, *body[min(scroll, limit) :][:room]], limit)


def bar(share: float, width: int) -> str:
    return ("█" * max(round(share * width), 1)).ljust(width)
