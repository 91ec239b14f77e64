"""`compare`: what changed between two runs."""

from argparse import Namespace
from functools import partial
from typing import Callable, Dict, List

from npubench.cli import console
from npubench.cli.report import read_records
from npubench.model.errors import UsageError
from npubench.reports import comparison_formats, document, tables
from npubench.reports.comparison import compare
from npubench.reports.document import Section
from npubench.store.results import saved_runs
from npubench.store.time_change import DEFAULT_THRESHOLD

_DOCUMENTS: Dict[str, Callable[[List[Section]], str]] = {
    "markdown": document.as_markdown,
    "html": partial(document.as_page, "npu-cuda-bench comparison"),
}


def main(arguments: Namespace) -> int:
    paths = arguments.files or saved_runs()[:2][::-1]
    if len(paths) != 2:
        raise UsageError("compare takes two results files, OLD and NEW, or none once two runs are saved")
    threshold = DEFAULT_THRESHOLD if arguments.threshold is None else arguments.threshold
    old, new = (read_records(path) for path in paths)
    comparison = compare(old, new, threshold, arguments.common)
    console.notice(f"OLD: {paths[0]}\nNEW: {paths[1]}")
    form = arguments.format or "table"
    if form in _DOCUMENTS:
        console.emit(_DOCUMENTS[form](comparison_formats.sections(comparison, list(zip(paths, (old, new))))), form)
    elif form == "jsonl":
        console.emit_json_lines(comparison_formats.json_lines(comparison))
    elif form == "csv":
        console.emit(tables.as_csv(comparison_formats.comparison_table(comparison, most=None)), form)
    else:
        left_out = Section(items=tables.rows_left_out(len(comparison.worst_first)))
        table = Section(table=comparison_formats.comparison_table(comparison).without_empty_columns())
        console.emit(document.as_text([table, left_out]), form, arguments.ascii)
    console.notice("\n".join(comparison_formats.verdict_lines(comparison)))
    return int(comparison.has_regression)
