"""A small physical model of an elementwise kernel's time on an Ascend 950PR. docs/estimate.md explains it.

The three FITTED constants come from benchmarks/fit_estimate.py, on times measured on a real card and
published in hicann/cann-bench. The others are from Huawei's documentation of the part.
"""

import math
from dataclasses import dataclass, replace
from typing import Dict, Optional, Tuple

from npubench.backends.job import Job, Measurement
from npubench.model.case import output_shape
from npubench.model.digest import digest
from npubench.model.dtypes import DTYPES, DType
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.model.records import Estimate, SideResult, Status
from npubench.model.shapes import Shape
from npubench.system.watch import Watch

CORES = 64
CYCLES_PER_US = 1650
CORE_BUFFER_BYTES = 248 << 10
BYTES_PER_CORE = 4096  # of input, before another core joins in
L2_BYTES = 128 << 20
MEMORY_BYTES_PER_US = 1.6e6
LANES = 64  # float32 elements in a 256-byte register
CAST_CYCLES = 1.0  # for those, to float32 and back: most 16-bit operators compute in float32
CHEAPEST_CYCLES = 1.0  # one store


@dataclass(frozen=True)
class Constants:
    launch_us: float
    l2_write_us_per_mb: float
    spill_us_per_mb: float  # for the writes that L2 cannot keep


FITTED = Constants(launch_us=1.78, l2_write_us_per_mb=0.24, spill_us_per_mb=0.82)

SMALLEST_MEASURED_BYTES = 4_000_000
MARGIN = 0.2  # the range around a figure; the worst point left out of the fit lies within it
# Simulated launches of tiny tensors take from 1,800 cycles when warm to 3,900 when cold.
TINY_LAUNCH_US = (1800 / CYCLES_PER_US, 3900 / CYCLES_PER_US)

_TITLE = "Ascend950 estimate ({})"
_DEVICE = "Ascend 950PR (model)"


def model(operator: OperatorSpec, dtype: DType, shape: Shape, constants: Constants = FITTED) -> Tuple[float, Estimate]:
    elements = math.prod(shape)
    read_bytes = operator.arity * elements * dtype.size_bytes
    written_bytes = math.prod(output_shape(operator, shape)) * dtype.size_bytes
    spilled_share = max(0.0, 1 - L2_BYTES / (read_bytes + written_bytes))
    write_us_per_mb = constants.l2_write_us_per_mb + spilled_share * constants.spill_us_per_mb
    memory_us = read_bytes / MEMORY_BYTES_PER_US + written_bytes / 1e6 * write_us_per_mb

    cycles = (operator.vector_cycles or CHEAPEST_CYCLES) + (CAST_CYCLES if dtype.size_bytes == 2 else 0)
    per_core = elements / min(CORES, math.ceil(elements * dtype.size_bytes / BYTES_PER_CORE))
    vector_us = per_core / LANES * cycles / CYCLES_PER_US
    # With double buffering, the slower unit hides the faster one, except for its work on one tile.
    tiles = max(1.0, per_core * 2 * (operator.arity + 1) * dtype.size_bytes / CORE_BUFFER_BYTES)
    work_us = max(memory_us, vector_us) + min(memory_us, vector_us) / tiles

    time_us = constants.launch_us + work_us
    range_only = read_bytes + written_bytes < SMALLEST_MEASURED_BYTES
    launch = TINY_LAUNCH_US if range_only else (constants.launch_us * (1 - MARGIN), constants.launch_us * (1 + MARGIN))
    costs = {"launch": constants.launch_us, "memory": memory_us, "vector": vector_us}
    return time_us, Estimate(
        low_us=round(launch[0] + work_us * (1 - MARGIN), 3),
        high_us=round(launch[1] + work_us * (1 + MARGIN), 3) if operator.vector_cycles else None,
        bound=max(costs, key=lambda name: costs[name]),
        range_only=range_only,
    )


def estimate(job: Job, because: str) -> Measurement:
    result = SideResult("estimate", Status.ESTIMATE, title=_TITLE.format(because), device=_DEVICE)
    if not job.operator.arity:
        reason = f"nothing is known about {job.operator.name}, so there is no estimate: add {job.operator.name}.py"
        return Measurement(replace(result, status=Status.SKIPPED, reason=reason))
    time_us, details = model(job.operator, DTYPES[job.dtype], job.shape)
    return Measurement(replace(result, time_us=round(time_us, 3), estimate=details))


class EstimateBackend:
    device: Optional[str] = _DEVICE

    def __init__(self, because: str, soc: str) -> None:
        if soc != "ascend950":
            raise SideError(f"the estimate models only ascend950, not {soc}: install CANN, or pass --npu off")
        self._because = because
        self.title = _TITLE.format(because)

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device}

    def fingerprint(self, operator: OperatorSpec) -> str:
        return digest(FITTED)

    def run(self, job: Job, watch: Watch) -> Measurement:
        return estimate(job, self._because)
