"""Earlier results, for "4% fewer than last run" and the scaling view."""

import contextlib
import json
import re
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from npubench.model.case import Case
from npubench.model.errors import UsageError
from npubench.model.records import Record, SideResult
from npubench.store.results import from_json, read_lines, read_results, saved_runs
from npubench.store.time_change import are_comparable

MOST_RECORDS = 20_000
_MOST_SHAPES = 64
_CASE = re.compile(
    rb'"op": ?"(\w+)", ?"dtype": ?"(\w+)", ?"shape": ?\[([\d, ]*)\], ?"inputs": ?(".*?"), ?"seed": ?(\d+)'
)


class History:
    """Holds lines, newest first, and parses only those that are asked for."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._lines: Dict[Tuple[bytes, bytes], Dict[Tuple[bytes, bytes, bytes], List[bytes]]] = {}
        room = MOST_RECORDS
        for path in paths:
            with contextlib.suppress(OSError):
                for line in reversed(list(read_lines(path))):
                    if match := _CASE.search(line):
                        op, dtype, shape, inputs, seed = match.groups()
                        works = self._lines.setdefault((op, dtype), {})
                        works.setdefault((shape.replace(b" ", b""), inputs, seed), []).append(line)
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
        work = (",".join(map(str, case.shape)).encode(), json.dumps(case.inputs).encode(), str(case.seed).encode())
        lines = self._lines.get((case.op.encode(), case.dtype.encode()), {}).get(work, [])
        results = (record.side(side) for record in _parsed(lines))
        return next((earlier for earlier in results if earlier.status.is_timed and are_comparable(earlier, now)), None)

    def sizes(self, op: str, dtype: str) -> List[Record]:
        """The newest record with default inputs of each shape."""
        works = self._lines.get((op.encode(), dtype.encode()), {})
        shapes = {shape: lines for (shape, inputs, _), lines in reversed(works.items()) if inputs == b'"random"'}
        return [record for lines in list(shapes.values())[:_MOST_SHAPES] for record in _parsed(lines[:1])]


def _parsed(lines: List[bytes]) -> Iterator[Record]:
    for line in lines:
        with contextlib.suppress(ValueError, UsageError):  # a cut line, or a newer format
            yield from_json(json.loads(line), "")
