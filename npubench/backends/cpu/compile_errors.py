"""Says why a source does not compile for the CPU."""

import re
from dataclasses import dataclass
from typing import Callable, Optional

from npubench.system import paths, processes

_ERROR = re.compile(r"^(\S.*?):? ((?:fatal )?error: .*|undefined reference .*|multiple definition .*)", re.M)
_USE = re.compile(r"^(.+?:\d+):\d+: +(?:required|note: in inst|note: in expansion)", re.M)
_NOT_THE_USERS = (paths.OPS, "/usr/include/")


@dataclass(frozen=True)
class CompileError:
    """The first error that the compiler or the linker printed."""

    place: str
    cause: str
    details: str  # what follows, up to the next error: the line itself, and notes

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


Explain = Callable[[CompileError], Optional[str]]  # the whole message, if the error is about something an engine lacks


def describe(source: str, printed: str, outcome: processes.Outcome, explain: Explain) -> str:
    if "No space left" in printed:
        return "the disk filled up during the build: free some space, or point TMPDIR elsewhere"
    error = _first_error(printed)
    if not error:
        return f"{source} does not compile: the compiler {outcome.ending} ({outcome.last_line})"
    if re.search("'npubench' (does not|has not)|identifier 'npubench'", error.cause):
        return f'{source} does not compile: {error}; add #include "npubench.h"'
    return explain(error) or f"{source} does not compile: {error}"


def _first_error(text: str) -> Optional[CompileError]:
    found = _ERROR.search(text)
    if not found:
        return None
    following = _ERROR.search(text, found.end())
    place, end = found[1], following.start() if following else len(text)
    if place.startswith(_NOT_THE_USERS):  # in a template or a macro: show the user's line that asked for it
        place = next((use for use in _USE.findall(text, 0, end) if not use.startswith(_NOT_THE_USERS)), place)
    return CompileError(place, found[2][:300], text[found.end() : end])
