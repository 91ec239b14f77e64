"""The CSV report: one row a case, with numbers as numbers. `run --cases` reads it back."""

import json
from typing import Dict, Sequence

from npubench.model.records import Record
from npubench.model.shapes import format_shape
from npubench.model.status import SIDES, Measure
from npubench.reports import figures
from npubench.reports.summary import ENVIRONMENT
from npubench.reports.tables import Cell, Table

_OF_BOTH_SIDES = ("backend", "device", "host", "kernel", "kernel_digest", "max_ulp", "tolerance_used")
_TIMES = ("time_us", "latency_us", "spread")
_OF_A_SIDE = {
    "npu": (*_OF_BOTH_SIDES, "ticks", "kernel_ticks", "vf_cycles", "latency_us", "spread"),
    "cuda": (*_OF_BOTH_SIDES, "latency_us", "spread", "gb_per_s", "copy_share", "time_us"),
}
_VERSIONS = [key for key in ENVIRONMENT if key not in ("npu_device", "cuda_device")]  # each side has its device


def spreadsheet_table(records: Sequence[Record]) -> Table:
    header = list(_row(records[0])) if records else ["casename", "status", "stage", "message"]
    return Table(header, [tuple(_row(record).values()) for record in records])


def _row(record: Record) -> Dict[str, Cell]:
    case, npu, estimate = record.case, record.npu, record.npu.estimate
    troubled = [(side, record.side(side)) for side in SIDES if record.side(side).reason]
    reasons = [f"{side}: {result.reason}" for side, result in troubled]
    cells: Dict[str, Cell] = {
        "casename": case.name,
        "status": record.status.value,
        "stage": "; ".join(f"{side} {result.stage}" for side, result in troubled if result.stage),
        "message": "; ".join([*reasons, *npu.notes, *record.cuda.notes]),
        "op": case.op,
        "shape": format_shape(case.shape),
        **{name: getattr(case, name) for name in ("dtype", "inputs", "seed", "rtol", "atol", "max_ulp", "variant")},
        "attrs": json.dumps(case.attributes) if case.attributes else "",
        "range": json.dumps(case.range) if case.range else "",
    }
    for side, names in _OF_A_SIDE.items():
        result = record.side(side)
        is_on_host = result.measure is Measure.HOST_TIME
        cells[f"{side}_status"] = result.status.value
        cells[f"{side}_flags"] = ", ".join(figures.remarks(result))
        for name in names:
            cells[f"{side}_{name}"] = None if is_on_host and name in _TIMES else getattr(result, name)
    cells.update(
        npu_measured_us=npu.time_us if npu.measure is Measure.DEVICE_TIME else None,
        npu_modelled_us=npu.time_us if figures.is_modelled(npu) and not estimate else None,
        npu_estimate_low_us=estimate.low_us if estimate else None,
        npu_estimate_high_us=estimate.high_us if estimate else None,
        identical=record.agreement.identical if record.agreement else None,
    )
    for name in ("cycles", "vf_cycles", "bound"):
        cells[f"npu_model_{name}"] = getattr(npu.model, name, None)
    for name in ("gm_read_bytes", "gm_written_bytes", "copies", "vector_instructions", "ub_bytes", "cores"):
        cells[f"npu_{name}"] = getattr(npu.work, name, None)
    cells.update((key, record.environment.get(key)) for key in _VERSIONS)
    return cells
