"""A comparison of two runs as a table, a document, JSON lines and a verdict."""

from collections import Counter
from typing import Any, Dict, Iterator, List, Mapping, Optional, Sequence, Tuple, Union

from npubench.backends.table import is_off
from npubench.model.json_codec import json_float
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Measure
from npubench.profiling.cost import MICROSECONDS
from npubench.reports import figures, summary
from npubench.reports.comparison import Comparison, Lone, Regression, Row
from npubench.reports.document import Section
from npubench.reports.tables import MOST_ROWS, Bad, Cell, Table, rows_left_out, status_cell

_HEADER = ("Case", "Side", "On", "Time", "Old", "New", "Change %", "Status", "ULP", "Verdict", "Kernel")
_MOST_NAMED = 10


def comparison_table(comparison: Comparison, most: Optional[int] = MOST_ROWS) -> Table:
    rows = [_row(one) if isinstance(one, Row) else _lone(one) for one in comparison.worst_first[:most]]
    return Table(_HEADER, rows, right=("Old", "New", "Change %", "ULP"))


def _moved(before: str, after: str) -> str:
    return after if before == after else f"{before or 'none'} -> {after or 'none'}"


def _verdict(regression: Optional[Regression], *remarks: str) -> str:
    return Bad(", ".join([f"REGRESSION: {regression.value}", *remarks])) if regression else ", ".join(remarks)


def _row(row: Row) -> List[Cell]:
    old, new = row.old, row.new

    def place(result: SideResult) -> str:
        device = f" ({result.device})" if result.device and old.device != new.device else ""
        return ", ".join([figures.backend_label(row.side, result) + device, *(flag.value for flag in result.flags)])

    remarks = ["other tolerances"] if row.has_other_rule else []
    remarks += [_error_growth(row)] if row.has_larger_error else []
    return [
        row.case,
        row.side.upper(),
        _moved(place(old), place(new)),
        *_times(row),
        status_cell(new.status, _moved(old.status.value, new.status.value)),
        _moved(figures.count(old.max_ulp), figures.count(new.max_ulp)),
        _verdict(row.regression, *remarks),
        _moved(figures.kernel_identity(old), figures.kernel_identity(new)),
    ]


def _error_growth(row: Row) -> str:
    old, new = (figures.percent(result.tolerance_used or 0) for result in (row.old, row.new))
    return f"error grew from {old} to {new} of the tolerance"


def _lone(lone: Lone) -> List[Cell]:
    record = lone.record
    cells = {"Case": record.case.name, "Time": f"only in {lone.run.upper()}", "Verdict": _verdict(lone.regression)}
    results = {side.upper(): record.side(side) for side in SIDES if not is_off(record.side(side))}
    cells["Status"] = ", ".join(f"{side} {result.status.value}" for side, result in results.items())
    return [cells.get(title, "") for title in _HEADER]


def _is_model_and_card(row: Row) -> bool:
    """Both give microseconds, so they can stand side by side. Neither is a change of the other."""
    model, card = (row.old, row.new) if figures.is_modelled(row.old) else (row.new, row.old)
    return (
        model.measure is Measure.TICKS
        and card.measure is Measure.DEVICE_TIME
        and model.inputs_digest == card.inputs_digest
        and all(result.status.is_timed and (result.time_us or 0) > 0 for result in (model, card))
    )


def _times(row: Row) -> List[Cell]:
    change = row.change
    if _is_model_and_card(row):
        times = {"modelled" if figures.is_modelled(one) else "measured": one.time_us or 0 for one in (row.old, row.new)}
        words = f"measured is {times['measured'] / times['modelled']:.2f} x modelled"
        return [words, *(f"{figures.microseconds(took)} {kind}" for kind, took in times.items()), None]
    if not (change.old and change.new and change.figure):
        return [change.speed.value, "", "", None]
    percent = round(100 * change.share, 1) or float(f"{100 * change.share:.1g}")
    return [
        change.speed.value,
        figures.cost(change.figure, change.old),
        figures.cost(change.figure, change.new),
        percent,
    ]


def summary_line(comparison: Comparison) -> str:
    kinds = Counter(comparison.regressions)
    which = f" ({', '.join(f'{total:,} {kind.value}' for kind, total in kinds.items())})" if kinds else ""
    speeds = Counter(row.change.speed.value for row in comparison.rows)
    times = ", ".join(f"{total:,} {speed}" for speed, total in speeds.items()) or "no case in common"
    threshold = f"{100 * comparison.threshold:g}%"
    grown = sum(row.has_larger_error for row in comparison.rows)
    errors = f" {grown:,} error(s) grew several times." if grown else ""
    return f"{sum(kinds.values()):,} regression(s){which}, at a threshold of {threshold}. Times: {times}.{errors}"


def verdict_lines(comparison: Comparison) -> List[str]:
    """The worst regressions by name, and the count of all."""
    found = [f"REGRESSION: {_words(one)}" for one in comparison.worst_first[:_MOST_NAMED] if one.regression]
    is_missing = Regression.MISSING in comparison.regressions
    advice = ["Pass --common to judge only the cases that both runs have."] if is_missing else []
    grown = [row for row in comparison.rows if row.has_larger_error]
    found += [f"NOTE: {row.case} ({row.side.upper()}): {_error_growth(row)}" for row in grown[:_MOST_NAMED]]
    return [*found, *advice, summary_line(comparison)]


def _words(one: Union[Row, Lone]) -> str:
    if isinstance(one, Lone):
        return f"{one.record.case.name}: only in {one.run.upper()}"
    is_slower = one.regression is Regression.SLOWER
    by_model = " by the model" if one.new.model else ""
    what = (
        f"{figures.percent(one.change.share)} slower{by_model}"
        if is_slower
        else f"{one.old.status} -> {one.new.status}"
    )
    return f"{one.case} ({one.side.upper()}): {what}"


def sections(comparison: Comparison, runs: Sequence[Tuple[str, Sequence[Record]]]) -> List[Section]:
    """For a reviewer. `runs` holds the file and the records of OLD and of NEW."""
    old, new = (_facts(path, records) for path, records in runs)
    facts = [[label, old.get(label, ""), new.get(label, "")] for label in {**old, **new}]
    failed = [row for row in comparison.rows if row.regression and row.new.reason]
    reasons = rows_left_out(len(comparison.worst_first)) + [
        f"{row.case} ({row.side.upper()}): {row.new.reason}" for row in failed
    ]
    for record in (lone.record for lone in comparison.lone if lone.regression is Regression.NEW_FAILURE):
        reasons += summary.messages([record])
    return [
        Section(text=summary_line(comparison)),
        Section("Cases, regressions first", table=comparison_table(comparison).without_empty_columns(), items=reasons),
        Section("The two runs", table=Table(("", "OLD", "NEW"), facts, wraps=True)),
    ]


def _facts(path: str, records: Sequence[Record]) -> Mapping[str, str]:
    facts = {"File": path, "Results": summary.statuses(records), **dict(summary.provenance(records))}
    for side in SIDES:
        results = [record.side(side) for record in records]
        kernels = {(result.kernel, result.kernel_digest): result for result in results}
        facts[f"{side.upper()} kernels"] = summary.listed(map(figures.kernel_identity, kernels.values()))
        facts[f"{side.upper()} install"] = summary.listed(result.install or "" for result in results)
    return {label: text for label, text in facts.items() if text}


def json_lines(comparison: Comparison) -> Iterator[Dict[str, Any]]:
    for row in comparison.rows:
        line = {"case": row.case, "side": row.side, "time": row.change.speed, "regression": bool(row.regression)}
        is_pair = _is_model_and_card(row)
        for run, result, took in (("old", row.old, row.change.old), ("new", row.new, row.change.new)):
            line[run] = {
                **{name: getattr(result, name) for name in ("backend", "device", "status", "kernel", "kernel_digest")},
                "measure": result.measure,
                "flags": result.flags,
                "max_ulp": result.max_ulp and json_float(result.max_ulp),
                "tolerance_used": result.tolerance_used and json_float(result.tolerance_used),
                "time": json_float(result.time_us or 0) if is_pair else took,
                "unit": MICROSECONDS if is_pair else row.change.figure and row.change.figure.unit,
            }
        yield {**line, "why": row.regression, "error_grew": row.has_larger_error}
    for lone in comparison.lone:
        name = lone.record.case.name
        yield {"case": name, "only_in": lone.run, "regression": bool(lone.regression), "why": lone.regression}
