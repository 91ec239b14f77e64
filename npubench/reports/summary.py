"""What a set of records says, whatever the format: the table, worst first, the messages and the totals."""

from collections import Counter
from typing import Dict, Iterable, List, Sequence, Tuple

from npubench.model.records import SIDES, Record, SideResult, Status
from npubench.model.shapes import format_shape
from npubench.reports import figures
from npubench.reports.tables import Cell, Table

_ENVIRONMENT = {
    "tool": "npu-cuda-bench",
    "python": "Python",
    "npu_device": "NPU device",
    "cann": "CANN",
    "ops_math": "ops-math",
    "vendor": "Package",
    "cuda_device": "CUDA device",
    "compiler": "Compiler",
    "driver": "Driver",
    "command": "Command",
}
_SEVERITY = {status: place for place, status in enumerate(Status)}
_MOST_NAMED = 3


def worst_first(records: Iterable[Record]) -> List[Record]:
    def severity(record: Record) -> Tuple[int, float]:
        return _SEVERITY[record.status], -max(record.npu.max_ulp or 0, record.cuda.max_ulp or 0)

    return sorted(records, key=severity)


def summary_table(records: Sequence[Record]) -> Table:
    def side(result: SideResult) -> List[Cell]:
        if result.backend == "off":
            return [""] * 4
        label = ", ".join([figures.backend_label(result), *figures.flags(result)])
        return [result.status.value, label, figures.side_time(result), figures.count(result.max_ulp)]

    def row(record: Record) -> List[Cell]:
        found, cuda = record.agreement, record.cuda
        identical = f"{found.identical:,}/{found.total or 0:,}" if found else ""
        latency = figures.microseconds(cuda.latency_us) if cuda.latency_us else ""
        return [record.case.name, *side(record.npu), *side(cuda), latency, figures.bandwidth(cuda), identical]

    header = ["Case", "NPU", "On", "Time", "ULP", "CUDA", "On", "Kernel", "ULP", "Latency", "Memory", "Identical"]
    return Table(
        header, [row(record) for record in records], ("Time", "Kernel", "ULP", *header[-3:])
    ).without_empty_columns()


def messages(records: Sequence[Record]) -> List[str]:
    """Reasons, notes and kinds of difference. Cases that share one are named together."""
    grouped: Dict[Tuple[str, str], List[Record]] = {}
    for record in records:
        for side in SIDES:
            result = record.side(side)
            texts = [f"{result.status.value}: {result.reason}"] if result.reason else []
            texts += [*result.notes, *([f"differences: {figures.differences(result)}"] if result.differences else [])]
            for text in texts:
                grouped.setdefault((side, text), []).append(record)
    lines = []
    for (side, text), group in grouped.items():
        names = ", ".join(record.case.name for record in group[:_MOST_NAMED])
        more = f" and {len(group) - _MOST_NAMED:,} more" if len(group) > _MOST_NAMED else ""
        first = group[0].side(side)
        log = (
            f" [log: {first.log}]" if first.log and first.status.is_bad and text.startswith(first.status.value) else ""
        )
        lines.append(f"{names}{more} ({side.upper()}): {text}{log}")
    return lines


def totals(records: Sequence[Record]) -> str:
    def of_side(side: str) -> str:
        counts = Counter(record.side(side).status for record in records)
        return f"{side.upper()} " + ", ".join(
            f"{counts[status]:,} {status.value}" for status in Status if counts[status]
        )

    checked = Counter(r.side(side).backend for r in records for side in SIDES if r.side(side).status.is_checked)
    on_cpu = f", {checked['cpu']:,} on the CPU back end" if checked["cpu"] else ""
    statuses = f": {'; '.join(map(of_side, SIDES))}" if records else ""
    return (
        f"{len(records):,} case{'s' * (len(records) != 1)}{statuses}. "
        f"Checked: {checked['simulator']:,} on the simulator, {checked['gpu']:,} on a GPU{on_cpu}."
    )


def provenance(records: Sequence[Record]) -> List[Tuple[str, str]]:
    """Back ends, hosts, versions, devices and commands."""
    found: Dict[str, Dict[str, None]] = {}
    for record in records:
        pairs = [(f"{side.upper()} side", record.side(side).title or record.side(side).backend) for side in SIDES]
        pairs += [(f"{side.upper()} host", record.side(side).host or "") for side in SIDES]
        pairs += [(_ENVIRONMENT.get(key, key), value or "") for key, value in record.environment.items()]
        case = record.case
        given = {"rtol": case.rtol, "atol": case.atol, "max ULP": case.max_ulp}
        pairs.append(("Own tolerances", ", ".join(f"{k} {v:g}" for k, v in given.items() if v is not None)))
        for label, value in pairs:
            if value:
                found.setdefault(label, {})[value] = None
    return [(label, "; ".join(list(texts)[:10]) + ("; …" if len(texts) > 10 else "")) for label, texts in found.items()]


def spreadsheet_table(records: Sequence[Record]) -> Table:
    """One row a case, with numbers as numbers."""

    def row(record: Record) -> Dict[str, Cell]:
        case, npu, cuda, estimate = record.case, record.npu, record.cuda, record.npu.estimate
        troubled = [(side, record.side(side)) for side in SIDES if record.side(side).reason]
        cells: Dict[str, Cell] = {
            "casename": case.name,
            "status": record.status.value,
            "stage": "; ".join(f"{side} {result.stage}" for side, result in troubled if result.stage),
            "message": "; ".join([*(f"{side}: {result.reason}" for side, result in troubled), *npu.notes, *cuda.notes]),
            **{name: getattr(case, name) for name in ("op", "shape", "dtype", "inputs", "seed", "rtol", "atol")},
        }
        cells["shape"] = format_shape(case.shape)
        for side, names in (
            ("npu", ("ticks", "kernel_ticks")),
            ("cuda", ("latency_us", "spread", "gb_per_s", "copy_share")),
        ):
            result = record.side(side)
            cells[f"{side}_status"] = result.status.value
            cells[f"{side}_flags"] = ", ".join(figures.flags(result))
            for name in ("backend", "device", "host", "max_ulp", *names):
                cells[f"{side}_{name}"] = getattr(result, name)
        cells.update(
            cuda_time_us=cuda.time_us,
            npu_modelled_us=None if estimate else npu.time_us,
            npu_estimate_low_us=estimate.low_us if estimate else None,
            npu_estimate_high_us=estimate.high_us if estimate else None,
            identical=record.agreement.identical if record.agreement else None,
        )
        return {**cells, **{key: record.environment.get(key) for key in _ENVIRONMENT if "device" not in key}}

    rows = [row(record) for record in records]
    return Table(
        list(rows[0]) if rows else ["casename", "status", "stage", "message"], [list(r.values()) for r in rows]
    )
