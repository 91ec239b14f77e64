"""What a set of records says, whatever the format: the table, worst first, the messages and the totals."""

import time
from collections import Counter
from typing import Dict, Iterable, List, Optional, Sequence, Tuple

from npubench.backends.table import GPU, KINDS, SIMULATOR, is_off
from npubench.model import unreached
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Flag, Measure, Status
from npubench.reports import figures
from npubench.reports.tables import Cell, Table, status_cell

ENVIRONMENT = {
    "tool": "npu-cuda-bench",
    "python": "Python",
    "npu_device": "NPU device",
    "cann": "CANN",
    "ops_math": "ops-math",
    "ops_nn": "ops-nn",
    "vendor": "Package",
    "cuda_device": "CUDA device",
    "compiler": "Compiler",
    "driver": "Driver",
    "pytorch": "PyTorch",
    "command": "Command",
}
_SEVERITY = {status: place for place, status in enumerate(Status)}
_MOST_NAMED, _MOST_VALUES = 3, 10
_MOST_SKIPS = 3  # reasons for one operator and side: in a sweep, each refused size may have its own


def worst_first(records: Iterable[Record]) -> List[Record]:
    """By status, and then by the share of the tolerance. ULP decides only where that is the same."""

    def severity(record: Record) -> Tuple[int, float, float]:
        sides = record.npu, record.cuda
        used, ulp = max(one.tolerance_used or 0 for one in sides), max(one.max_ulp or 0 for one in sides)
        return _SEVERITY[record.status], -used, -ulp

    return sorted(records, key=severity)


def summary_table(records: Sequence[Record]) -> Table:
    of_a_side, rest = ("On", "Kernel", "Time", "ULP", "Tolerance"), ("Latency", "Memory", "Identical")

    def side(name: str, result: SideResult) -> List[Cell]:
        if is_off(result):
            return [""] * (1 + len(of_a_side))
        error = figures.count(result.max_ulp), figures.tolerance_used(result)
        ran = figures.place(name, result), figures.kernel(result)
        return [status_cell(result.status), *ran, figures.side_time(result), *error]

    def row(record: Record) -> List[Cell]:
        found, cuda = record.agreement, record.cuda
        latency_us = cuda.latency_us if cuda.measure is Measure.DEVICE_TIME else None
        return [
            record.case.name,
            *side("npu", record.npu),
            *side("cuda", cuda),
            figures.microseconds(latency_us) if latency_us else "",
            figures.bandwidth(cuda),
            f"{found.identical:,}/{found.total or 0:,}" if found else "",
        ]

    header = ["Case", "NPU", *of_a_side, "CUDA", *of_a_side, *rest]
    return Table(header, [row(record) for record in records], (*of_a_side[2:], *rest)).without_empty_columns()


def messages(records: Sequence[Record], is_brief: bool = False) -> List[str]:
    """Reasons and notes, each once, failures first. In full, also the kinds of difference and the logs of FAILs."""
    said_by: Dict[str, List[Tuple[Record, str]]] = {}
    logs: Dict[str, str] = {}
    failures = set()
    skips: Dict[Tuple[str, str], Dict[str, int]] = {}
    of_all_cases = _unreached_notes(records)
    for record in records:
        for side in SIDES:
            result = record.side(side)
            texts = [f"{result.status.value}: {result.reason}"] if result.reason else []
            if texts and is_brief and result.status is Status.SKIPPED:
                seen = skips.setdefault((record.case.op, side), {})
                if seen.setdefault(texts[0], len(seen)) >= _MOST_SKIPS:
                    texts = ["SKIPPED for other reasons, which `report` lists"]
            if texts and result.status.is_bad:
                failures.add(texts[0])
                if result.log and not (is_brief and result.status is Status.FAIL):
                    logs.setdefault(texts[0], f" [log: {result.log}]")
            texts += _notes(record, side, of_all_cases)
            if result.differences and not is_brief:
                texts.append(f"differences: {figures.differences(result)}")
            for text in texts:
                said_by.setdefault(text, []).append((record, side))
    in_order = sorted(said_by, key=lambda text: text not in failures)
    return [f"{_named(said_by[text])}: {text}{logs.get(text, '')}" for text in in_order]


def _unreached_notes(records: Sequence[Record]) -> Dict[Tuple[str, Optional[str]], str]:
    """For each side and kernel, the note about lines that none of its cases reached."""
    ran: Dict[Tuple[str, Optional[str]], List[Record]] = {}
    for record in records:
        for side in SIDES:
            if record.side(side).status.is_checked:
                ran.setdefault((side, record.side(side).kernel), []).append(record)
    notes = {}
    for (side, kernel), own in ran.items():
        if lines := unreached.in_all([record.side(side).unreached for record in own]):
            notes[side, kernel] = unreached.note(lines, own[-1].case)
    return notes


def _notes(record: Record, side: str, of_all_cases: Dict[Tuple[str, Optional[str]], str]) -> List[str]:
    """A line that another case reached is checked, so it is not named."""
    result = record.side(side)
    if not result.unreached:
        return list(result.notes)
    own = unreached.note(result.unreached, record.case)
    notes = (of_all_cases.get((side, result.kernel)) if note == own else note for note in result.notes)
    return list(filter(None, notes))


def _named(sides_of_cases: Sequence[Tuple[Record, str]]) -> str:
    """For example "a, b (NPU and CUDA)"."""
    sides_by_cases: Dict[Tuple[str, ...], List[str]] = {}
    for side in SIDES:
        if names := tuple(record.case.name for record, own in sides_of_cases if own == side):
            sides_by_cases.setdefault(names, []).append(side.upper())
    parts = []
    for names, sides in sides_by_cases.items():
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        parts.append(f"{', '.join(names[:_MOST_NAMED])}{more} ({' and '.join(sides)})")
    return "; ".join(parts)


def statuses(records: Sequence[Record]) -> str:
    def of_side(side: str) -> str:
        counts = Counter(record.side(side).status for record in records)
        return f"{side.upper()} " + ", ".join(f"{counts[one]:,} {one.value}" for one in Status if counts[one])

    cases = "1 case" if len(records) == 1 else f"{len(records):,} cases"
    return f"{cases}: {'; '.join(map(of_side, SIDES))}" if records else cases


def totals(records: Sequence[Record]) -> str:
    return f"{statuses(records)}. {checked(records)}"


def checked(records: Sequence[Record]) -> str:
    """It always says how many were checked on each device, also if none was."""
    results = ((side, record.side(side)) for record in records for side in SIDES)
    counts = Counter((side, one.backend, Flag.ON_CPU in one.flags) for side, one in results if one.status.is_checked)
    places = []
    for kind in KINDS:
        as_usual, on_cpu = (counts[kind.side, kind.name, is_flagged] for is_flagged in (False, True))
        if as_usual or kind in (SIMULATOR, GPU):
            places.append(f"{as_usual:,} {kind.place}")
        if on_cpu:
            places.append(f"{on_cpu:,} {kind.place} {Flag.ON_CPU.value}")
    return f"Checked: {', '.join(places)}."


def dates(records: Sequence[Record]) -> str:
    ends = [record.finished for record in records if record.finished and 0 < record.finished < 1 << 33]
    texts = (time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(end)) for end in (min(ends), max(ends))) if ends else ()
    return " to ".join(dict.fromkeys(texts))


def provenance(records: Sequence[Record]) -> List[Tuple[str, str]]:
    """Dates, back ends, hosts, versions, devices and commands."""
    found: Dict[str, List[str]] = {"Date": [dates(records)]}
    for side in SIDES:
        results = [record.side(side) for record in records]
        found[f"{side.upper()} side"] = [result.title or result.backend for result in results]
        found[f"{side.upper()} host"] = [result.host or "" for result in results]
    for key, value in dict.fromkeys(fact for record in records for fact in record.environment.items()):
        found.setdefault(ENVIRONMENT.get(key, key), []).append(value or "")
    rules = {(r.case.dtype, one.tolerance): None for r in records for one in (r.npu, r.cuda) if one.tolerance}
    found["Tolerances"] = [f"{dtype}: {rule}" for dtype, rule in rules]
    with_own = {(record.case.rtol, record.case.atol, record.case.max_ulp): record.case for record in records}
    found["Own tolerances"] = [figures.own_tolerances(case) for case in with_own.values()]
    return [(label, text) for label, values in found.items() if (text := listed(values))]


def listed(values: Iterable[str]) -> str:
    different = [value for value in dict.fromkeys(values) if value]
    more = f"; and {len(different) - _MOST_VALUES:,} more" if len(different) > _MOST_VALUES else ""
    return "; ".join(different[:_MOST_VALUES]) + more
