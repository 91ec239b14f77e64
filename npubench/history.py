"""Earlier results, for "4% fewer than last run" and the scaling view."""

import contextlib
import json
import re
from typing import Dict, Iterator, List, Optional, Sequence

from npubench.cases import Case
from npubench.changes import are_comparable
from npubench.errors import UsageError
from npubench.records import Record, SideResult
from npubench.results import from_json, read_lines, read_results, saved_runs

MOST_RECORDS = 20_000
_OP_AND_DTYPE = re.compile(rb'"op": ?"(\w+)", ?"dtype": ?"(\w+)", ?"shape": ?\[([\d, ]*)\]')
_MOST_OF_ONE_SHAPE = 50


class History:
    """Holds lines, newest first, and parses only those that are asked for."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._lines: Dict[bytes, Dict[bytes, List[bytes]]] = {}
        room = MOST_RECORDS
        for path in paths:
            with contextlib.suppress(OSError):
                for line in reversed(list(read_lines(path))):
                    if match := _OP_AND_DTYPE.search(line):
                        shapes = self._lines.setdefault(match[1] + b" " + match[2], {})
                        shapes.setdefault(match[3].replace(b" ", b""), []).append(line)
                        room -= 1
            if room <= 0:
                break

    @classmethod
    def load(cls, baseline: Optional[str]) -> "History":
        if baseline:
            read_results(baseline)  # a file that the user named must be sound
            return cls([baseline])
        try:
            return cls(saved_runs())
        except UsageError:  # no home folder, so no saved run
            return cls([])

    def previous(self, case: Case, side: str, now: SideResult) -> Optional[SideResult]:
        """The newest result of the same work on the same back end and device."""
        shapes = self._lines.get(f"{case.op} {case.dtype}".encode(), {})
        for record in _parsed(shapes.get(",".join(map(str, case.shape)).encode(), [])):
            earlier = record.side(side)
            if record.case.work == case.work and earlier.status.has_result and are_comparable(earlier, now):
                return earlier
        return None

    def sizes(self, op: str, dtype: str) -> List[Record]:
        """The newest record with default inputs of each shape."""
        newest = (
            next((record for record in _parsed(lines) if record.case.inputs == "random"), None)
            for lines in self._lines.get(f"{op} {dtype}".encode(), {}).values()
        )
        return [record for record in newest if record]


def _parsed(lines: List[bytes]) -> Iterator[Record]:
    for line in lines[:_MOST_OF_ONE_SHAPE]:
        with contextlib.suppress(ValueError, UsageError):  # a cut line, or a newer format
            yield from_json(json.loads(line), "")
