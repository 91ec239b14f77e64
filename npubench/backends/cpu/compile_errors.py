"""Says why a source does not compile for the CPU."""

import re
from dataclasses import dataclass
from typing import Callable, Optional

from npubench.system import paths, processes


@dataclass(frozen=True)
class CompileError:
    """The first error that the compiler or the linker printed."""

    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


Explain = Callable[[CompileError], Optional[str]]  # the whole message, if the error is about something an engine lacks


def describe(source: str, outcome: processes.Outcome, explain: Explain) -> str:
    if "No space left" in outcome.text:
        return "the disk filled up during the build: free some space, or point TMPDIR elsewhere"
    error = _first_error(outcome.text)
    if not error:
        return f"{source} does not compile: the compiler {outcome.ending} ({outcome.last_line})"
    if re.search("'npubench' (does not|has not)|identifier 'npubench'", error.cause):
        return f'{source} does not compile: {error}; add #include "npubench.h"'
    return explain(error) or f"{source} does not compile: {error}"


def _first_error(text: str) -> Optional[CompileError]:
    found = re.search(r"^(\S.*?):? ((?:fatal )?error: .*|undefined reference .*|multiple definition .*)", text, re.M)
    if not found:
        return None
    place = found[1]
    if place.startswith(paths.OPS):  # in a template of ours: show the user's line that asked for it
        uses = re.findall(r"^(.+?:\d+):\d+: +(?:required|note: in inst)", text, re.M)
        place = next((use for use in uses if not use.startswith(paths.OPS)), place)
    return CompileError(place, found[2][:300])
