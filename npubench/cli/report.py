"""`report`: a results file as a table, CSV, Markdown, HTML, JUnit XML or JSON lines."""

import contextlib
import gc
import json
import os
import re
from argparse import Namespace
from typing import FrozenSet, List, Sequence

from npubench.cli import console
from npubench.model.errors import UsageError
from npubench.model.records import Record
from npubench.model.status import Status
from npubench.reports.formats import FORMATS, MOST_FAILS_SHOWN
from npubench.reports.summary import worst_first
from npubench.store.results import VALUES, from_json, newest_of_each, read_lines, read_results, saved_runs

_MOST_BYTES_READ_WHOLE = 8 << 20
_HEAD_BYTES = 1024  # of a record's line, where its name is


def read_records(path: str, without: FrozenSet[str] = frozenset()) -> Sequence[Record]:
    gc.disable()  # the command ends soon, and each collection would walk all the records
    results = read_results(path, without)
    if results.cut_lines:
        console.notice(
            f"{path}: left out {results.cut_lines} record(s) that were cut off; `run --resume` runs them again"
        )
    if not results.records:
        raise UsageError(f"{path} has no record: give a file that `run` wrote")
    return results.records


def _with_values_where_shown(path: str) -> List[Record]:
    """Values are most of a large file, and a report shows those of a few failures only."""
    records = read_records(path, without=VALUES)
    shown = worst_first(record for record in records if record.status is Status.FAIL)[:MOST_FAILS_SHOWN]
    names = re.compile(b"|".join(re.escape(json.dumps(record.case.name).encode()) for record in shown))
    found = []
    for line in read_lines(path) if shown else ():
        if names.search(line, 0, _HEAD_BYTES):
            with contextlib.suppress(ValueError):  # a cut line
                found.append(from_json(json.loads(line), path))
    whole = {record.case: record for record in newest_of_each(found)}
    return [whole.get(record.case, record) if record.status is Status.FAIL else record for record in records]


def main(arguments: Namespace) -> int:
    path = arguments.file or next(iter(saved_runs()), None)
    if not path:
        raise UsageError("no run is saved yet: run one, or name a results file")
    form = arguments.format or "table"
    is_large = form != "jsonl" and os.path.getsize(path) > _MOST_BYTES_READ_WHOLE
    records = _with_values_where_shown(path) if is_large else read_records(path)
    console.emit(FORMATS[form](records), form, arguments.ascii)
    return 0
