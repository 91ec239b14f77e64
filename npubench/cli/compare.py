"""`compare`: what changed between two runs."""

from argparse import Namespace
from collections import Counter
from typing import Any, Dict, Iterator

from npubench.cli import console
from npubench.cli.report import read_records
from npubench.model import json_codec
from npubench.model.errors import UsageError
from npubench.reports.comparison import Comparison, compare, comparison_table
from npubench.store.results import saved_runs
from npubench.store.time_change import DEFAULT_THRESHOLD


def _json_lines(comparison: Comparison) -> Iterator[Dict[str, Any]]:
    for row in comparison.rows:
        line = {"case": row.case, "side": row.side, "time": row.change.speed, "regression": row.is_regression}
        for age, result, time in (("old", row.old, row.change.old), ("new", row.new, row.change.new)):
            ulp = result.max_ulp and json_codec.json_float(result.max_ulp)
            line[age] = {
                "backend": result.backend,
                "device": result.device,
                "status": result.status,
                "max_ulp": ulp,
                "time": time,
                "unit": row.change.unit or None,
            }
        yield line
    for age, names in (("old", comparison.only_old), ("new", comparison.only_new)):
        yield from ({"case": name, "only_in": age} for name in names)


def main(arguments: Namespace) -> int:
    paths = arguments.files or saved_runs()[:2][::-1]
    if len(paths) != 2:
        raise UsageError("compare takes two results files, OLD and NEW, or none once two runs are saved")
    threshold = DEFAULT_THRESHOLD if arguments.threshold is None else arguments.threshold
    comparison = compare(read_records(paths[0]), read_records(paths[1]), threshold)
    console.notice(f"OLD: {paths[0]}\nNEW: {paths[1]}")
    console.emit_table(comparison_table(comparison), _json_lines(comparison), arguments)
    regressions = sum(row.is_regression for row in comparison.rows)
    speeds = Counter(row.change.speed.value for row in comparison.rows)
    counts = ", ".join(f"{count:,} {speed}" for speed, count in speeds.items()) or "no case in common"
    console.notice(f"{regressions:,} regression(s), at a threshold of {100 * threshold:g}%. Times: {counts}.")
    return int(regressions > 0)
