"""What a set of records says, whatever the format: the table, worst first, the messages and the totals."""

import time
from collections import Counter
from typing import Dict, Iterable, List, Sequence, Tuple

from npubench.backends.table import GPU, KINDS, SIMULATOR, is_off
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


def worst_first(records: Iterable[Record]) -> List[Record]:
    def severity(record: Record) -> Tuple[int, float]:
        npu, cuda = record.npu, record.cuda
        return min(_SEVERITY[npu.status], _SEVERITY[cuda.status]), -max(npu.max_ulp or 0, cuda.max_ulp or 0)

    return sorted(records, key=severity)


def summary_table(records: Sequence[Record]) -> Table:
    """A time on the host's CPU has the last column, far from the devices' times."""

    def side(name: str, result: SideResult) -> List[Cell]:
        if is_off(result):
            return [""] * 5
        took = "" if result.measure is Measure.HOST_TIME else figures.side_time(result)
        ulp = figures.count(result.max_ulp)
        return [status_cell(result.status), figures.place(name, result), figures.kernel(result), took, ulp]

    def row(record: Record) -> List[Cell]:
        found, cuda, is_cpu = record.agreement, record.cuda, record.cuda.measure is Measure.HOST_TIME
        latency = figures.microseconds(cuda.latency_us) if cuda.latency_us and not is_cpu else ""
        identical = f"{found.identical:,}/{found.total or 0:,}" if found else ""
        on_cpu = figures.side_time(cuda) if is_cpu else ""
        return [
            record.case.name,
            *side("npu", record.npu),
            *side("cuda", cuda),
            latency,
            figures.bandwidth(cuda),
            identical,
            on_cpu,
        ]

    of_a_side, rest = ("On", "Kernel", "Time", "ULP"), ("Latency", "Memory", "Identical", "CPU time")
    header = ["Case", "NPU", *of_a_side, "CUDA", *of_a_side, *rest]
    return Table(header, [row(record) for record in records], ("Time", "ULP", *rest)).without_empty_columns()


def messages(records: Sequence[Record]) -> List[str]:
    """Reasons, notes and kinds of difference. Cases that share one are named together."""
    grouped: Dict[Tuple[str, bool, str], List[Record]] = {}
    for record in records:
        for side in SIDES:
            result = record.side(side)
            if result.reason:
                key = side, result.status.is_bad, f"{result.status.value}: {result.reason}"
                grouped.setdefault(key, []).append(record)
            differences = [f"differences: {figures.differences(result)}"] if result.differences else []
            for text in (*result.notes, *differences):
                grouped.setdefault((side, False, text), []).append(record)
    lines = []
    for (side, needs_log, text), group in grouped.items():
        names = ", ".join(record.case.name for record in group[:_MOST_NAMED])
        more = f" and {len(group) - _MOST_NAMED:,} more" if len(group) > _MOST_NAMED else ""
        log = group[0].side(side).log if needs_log else None
        lines.append(f"{names}{more} ({side.upper()}): {text}" + (f" [log: {log}]" if log else ""))
    return lines


def statuses(records: Sequence[Record]) -> str:
    def of_side(side: str) -> str:
        counts = Counter(record.side(side).status for record in records)
        return f"{side.upper()} " + ", ".join(f"{counts[one]:,} {one.value}" for one in Status if counts[one])

    cases = "1 case" if len(records) == 1 else f"{len(records):,} cases"
    return f"{cases}: {'; '.join(map(of_side, SIDES))}" if records else cases


def totals(records: Sequence[Record]) -> str:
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
    return f"{statuses(records)}. Checked: {', '.join(places)}."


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
