"""Picks the first error and the warnings out of what nvcc printed."""

import os
import re
from typing import List, Optional

from npubench.system import paths

# Of nvcc, ptxas, the host compiler and the linker. The source lines that they quote are indented.
_ERROR = re.compile(
    r"^(?:\S.*?\b(?:error|fatal)(?: #[\w-]+)? *:|\S.*?(?:undefined reference|multiple definition|cannot find -l)).*",
    re.M,
)
_WARNING = re.compile(r"^\S.*?\bwarning(?: #[\w-]+)? *:.*", re.M)
_PLACE = re.compile(r"^(src|ops)(/.+?)(?:\((\d+)\)|:(\d+))")
_MISSING_LIBRARY = re.compile(r"cannot find -l([\w+.-]+)")
_MOST_WARNINGS = 10


def explain_failure(source: str, printed: str) -> Optional[str]:
    if "No space left" in printed:
        return "the disk filled up during the build: free some space, or point TMPDIR elsewhere"
    errors = (line for line in _ERROR.findall(printed) if not _WARNING.match(line))
    if not (error := next(errors, None)):
        return None
    if library := _MISSING_LIBRARY.search(error):
        return (
            f"{source} does not link: there is no lib{library[1]}.so. Install it, and add -L with its folder. "
            f"pip's CUDA libraries have a version in their names, so pass -Xlinker -l:lib{library[1]}.so.VERSION"
        )
    return f"{source} does not compile: {_with_real_path(error, source)}"


def warnings(source: str, printed: str) -> List[str]:
    found = list(dict.fromkeys(_with_real_path(line, source) for line in _WARNING.findall(printed)))
    left_out = len(found) - _MOST_WARNINGS
    return [*found[:_MOST_WARNINGS], f"and {left_out:,} more in the log"] if left_out > 0 else found


def _with_real_path(line: str, source: str) -> str:
    """nvcc knows the folders only by the links src and ops."""
    folders = {"src": os.path.dirname(source), "ops": paths.OPS}
    return _PLACE.sub(lambda place: f"{folders[place[1]]}{place[2]}:{place[3] or place[4]}", line.strip()[:300])
