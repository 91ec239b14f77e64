"""Follows #include lines without a compiler, whatever #if says around them."""

import contextlib
import os
import re
from pathlib import Path
from typing import Iterable, List, Sequence, Set

_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*["<]([^">\n\0]+)', re.M)


def with_included(sources: Iterable[str], folders: Sequence[str]) -> Set[str]:
    """The sources, and the headers that they reach beside themselves or in `folders`."""
    waiting = list(sources)
    found = set(waiting)
    while waiting:
        source = waiting.pop()
        for name in _included_names(source):
            places = (os.path.join(folder, name) for folder in (os.path.dirname(source), *folders))
            if place := next(filter(os.path.isfile, places), None):
                header = os.path.join(os.path.realpath(os.path.dirname(place)), os.path.basename(place))
                if header not in found:
                    found.add(header)
                    waiting.append(header)
    return found


def _included_names(path: str) -> List[str]:
    with contextlib.suppress(OSError):  # an editor is saving it
        return list(map(os.fsdecode, _INCLUDE.findall(Path(path).read_bytes())))
    return []
