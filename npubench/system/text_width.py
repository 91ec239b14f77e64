"""Text measured in terminal cells. Whatever it holds, it is shown as harmless text."""

import re
from typing import List

# The project's own symbols, each one cell wide, and their stand-ins on an ASCII terminal.
_SYMBOLS = dict(zip("─│┌┐└┘┬┴┤█▓▒░●·µ±←→↑↓…", "-|++++++|#%+.*.u~<>^v~"))
_TO_ASCII = str.maketrans(_SYMBOLS)
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """One line, with no escape sequence or control character."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda match: " " if match[0] in "\t\r\n" else "?", without_escapes(text))


def plain_symbols(text: str) -> str:
    return text.translate(_TO_ASCII).replace("⏳", "..")


def to_ascii(text: str) -> str:
    """Keeps the width, so that what was laid out stays in place."""
    plain = plain_symbols(text)
    return plain if plain.isascii() else "".join(c if c.isascii() else "?" * width(c) for c in plain)


def width(text: str) -> int:
    if text.isascii() or text.translate(_TO_ASCII).isascii():
        return len(text)
    from wcwidth import wcwidth  # late: it takes longer to import than the first frame to draw

    return sum(max(wcwidth(character), 0) for character in text)


def _head(text: str, cells: int) -> str:
    head = text[: max(cells, 0)]
    while width(head) > max(cells, 0):
        head = head[: -max((width(head) - cells) // 2, 1)]
    return head


def clip(text: str, cells: int) -> str:
    if len(text) <= cells and width(text) <= cells:
        return text
    return _head(text, cells - 1) + "…" if cells > 0 else ""


def pad(text: str, cells: int, right: bool = False) -> str:
    """Exactly `cells` wide."""
    text = clip(text, cells)
    gap = " " * (cells - width(text))
    return gap + text if right else text + gap


def wrap(text: str, cells: int) -> List[str]:
    """Breaks at spaces where it can."""
    lines = []
    while text:
        head = _head(text, cells) or text[0]
        if len(head) < len(text) and text[len(head)] != " " and " " in head.strip():
            head = head[: head.rindex(" ")]
        lines.append(head)
        text = text[len(head) :].lstrip(" ")
    return lines
