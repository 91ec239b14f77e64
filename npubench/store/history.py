"""Earlier results, for "4% fewer than last run" and the scaling view."""

import contextlib
import json
import os
import re
from itertools import groupby, islice
from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence, Tuple

from npubench.model import json_codec
from npubench.model.case import Case
from npubench.model.errors import UsageError
from npubench.model.records import Record, SideResult
from npubench.store.results import MAX_LINE_BYTES, from_json, read_results, saved_runs
from npubench.store.time_change import are_comparable, is_same_kernel

MOST_RECORDS = 20_000
_MOST_SHAPES = 64
_MOST_TRIED = 200  # of one case's records, for a comparable one
_OP = re.compile(rb'"op"\s*:\s*"(\w+)"')
_CASE = re.compile(r'"case"\s*:\s*(?=\{)')
Place = Tuple[str, int, int]  # of a line: its file, offset and length


class History:
    """Knows where each operator's lines lie, newest first, and parses only those that are asked for."""

    def __init__(self, paths: Sequence[str], is_baseline: bool = False) -> None:
        self._is_baseline = is_baseline
        self._places: Dict[str, List[Place]] = {}
        self._works: Dict[str, Dict[Any, Tuple[Case, List[Place]]]] = {}
        room = MOST_RECORDS
        for path in paths:
            with contextlib.suppress(OSError):
                for op, place in reversed(list(_operators_in(path))):
                    self._places.setdefault(op, []).append(place)
                    room -= 1
            if room <= 0:
                break

    @classmethod
    def load(cls, baseline: Optional[str]) -> "History":
        if baseline:
            read_results(baseline)  # a file that the user named must be sound
            return cls([baseline], is_baseline=True)
        try:
            return cls(saved_runs())
        except UsageError:  # no home folder, so no saved run
            return cls([])

    def earlier(self, case: Case, side: str, now: SideResult, most: int) -> List[SideResult]:
        """Timed results of the same work and the same kernel, newest first. A baseline may be of any kernel."""
        fits = are_comparable if self._is_baseline else is_same_kernel
        places = self._works_of(case.op).get(case.work, (case, []))[1]
        results = (record.side(side) for record in _records(places[:_MOST_TRIED]))
        return list(islice((result for result in results if result.status.is_timed and fits(result, now)), most))

    def previous(self, case: Case, side: str, now: SideResult) -> Optional[SideResult]:
        return next(iter(self.earlier(case, side, now, 1)), None)

    def sizes(self, case: Case) -> List[Record]:
        """The newest record of each size, of the cases that differ from this one in nothing else."""
        newest = (places[0] for other, places in self._works_of(case.op).values() if other.series == case.series)
        return list(_records(islice(newest, _MOST_SHAPES)))

    def _works_of(self, op: str) -> Dict[Any, Tuple[Case, List[Place]]]:
        if op not in self._works:
            works: Dict[Any, Tuple[Case, List[Place]]] = {}
            cases: Dict[str, List[Place]] = {}  # by the case's text, since most lines repeat one
            decode = json.JSONDecoder().raw_decode
            for place, line in _lines(self._places.get(op, ())):
                with contextlib.suppress(ValueError, RecursionError):  # a cut line
                    start = match.end() if (match := _CASE.search(line)) else 0
                    data, end = decode(line, start)
                    if line[start:end] not in cases:
                        case = json_codec.decode(Case, data)
                        cases[line[start:end]] = works.setdefault(case.work, (case, []))[1]
                    cases[line[start:end]].append(place)
            self._works[op] = works
        return self._works[op]


def _operators_in(path: str) -> Iterator[Tuple[str, Place]]:
    with open(path, "rb") as file:
        offset = 0
        while line := file.readline(MAX_LINE_BYTES):
            if match := _OP.search(line):
                yield match[1].decode(), (path, offset, len(line))
            offset += len(line)


def _lines(places: Iterable[Place]) -> Iterator[Tuple[Place, str]]:
    for path, group in groupby(places, key=lambda place: place[0]):
        with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
            for place in group:
                yield place, os.pread(file.fileno(), place[2], place[1]).decode(errors="replace").strip("\0")


def _records(places: Iterable[Place]) -> Iterator[Record]:
    for _, line in _lines(places):
        with contextlib.suppress(ValueError, UsageError, RecursionError):  # a cut line, or a newer format
            yield from_json(json.loads(line), "")
