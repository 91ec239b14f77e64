"""`report`: a results file as a table, CSV, Markdown, HTML, JUnit XML or JSON lines."""

from argparse import Namespace
from typing import Sequence

from npubench.cli import console
from npubench.model.errors import UsageError
from npubench.model.records import Record
from npubench.reports.formats import FORMATS
from npubench.store.results import read_results, saved_runs


def read_records(path: str) -> Sequence[Record]:
    results = read_results(path)
    if results.cut_lines:
        console.notice(
            f"{path}: left out {results.cut_lines} record(s) that were cut off; `run --resume` runs them again"
        )
    if not results.records:
        raise UsageError(f"{path} has no record: give a file that `run` wrote")
    return results.records


def main(arguments: Namespace) -> int:
    path = arguments.file or next(iter(saved_runs()), None)
    if not path:
        raise UsageError("no run is saved yet: run one, or name a results file")
    form = arguments.format or "table"
    records = read_records(path)
    console.emit(FORMATS[form](records), form, arguments.ascii)
    return 0
