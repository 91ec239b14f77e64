"""Turns what a terminal sends into the names of keys. An unknown sequence is no key at all."""

import re
from typing import List

_SEQUENCE = re.compile(r"\x1b\x1b?(?:\[\[?[0-?]*[ -/]*[@-~]?|O.?|[\]P][^\x07\x1b]*(?:\x07|\x1b\\)?|[^\x1b])|.", re.S)
_UNFINISHED = re.compile(rb"\x1b(\[[0-?]*[ -/]*|O)?\Z")
_NAMES = {"\x1b": "escape", "\t": "tab", "\r": "enter", "\n": "enter", "\x7f": "backspace", "\b": "backspace"}
_NAMES.update(
    {
        f"\x1b{lead}{end}": name
        for lead in "[O"
        for end, name in zip("ABCDHF", ("up", "down", "right", "left", "home", "end"))
    }
)
_NAMES.update(
    {"\x1b[Z": "shift-tab", "\x1b[5~": "page-up", "\x1b[6~": "page-down", "\x1b[1~": "home", "\x1b[4~": "end"}
)


def may_continue(data: bytes) -> bool:
    return bool(_UNFINISHED.search(data))


def key_names(data: bytes) -> List[str]:
    parts = _SEQUENCE.findall(data.decode(errors="replace"))
    return [_NAMES.get(part, part) for part in parts if part in _NAMES or part.isprintable()]
