"""A small physical model of an elementwise kernel's time on an Ascend 950PR. docs/estimate.md explains it.

The three FITTED constants come from benchmarks/fit_estimate.py, on times measured on a real card and
published in hicann/cann-bench. The others are from Huawei's documentation of the part.
"""

import math
from dataclasses import dataclass, replace
from typing import Dict, Optional, Sequence, Tuple

from npubench.backends import table
from npubench.backends.job import Job, Measurement, Plan
from npubench.model.call import Call, Tensor
from npubench.model.digest import digest
from npubench.model.dtypes import DTYPES, INT32, INT64
from npubench.model.errors import SideError, SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.records import Estimate, SideResult
from npubench.model.settings import Settings
from npubench.model.status import Status
from npubench.system.progress import Progress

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


def model(operator: OperatorSpec, call: Call, constants: Constants = FITTED) -> Tuple[float, Estimate]:
    """For an operator with no model, the low end is a bound."""
    has_model = operator.vector_cycles is not None and all(DTYPES[tensor.dtype].is_float for tensor in call.inputs)
    read = _surely_read(call)
    read_bytes = sum(tensor.size_bytes for tensor in read)
    written_bytes = sum(tensor.size_bytes for tensor in call.outputs)
    traffic_bytes = read_bytes + written_bytes
    spilled_share = max(0.0, 1 - L2_BYTES / traffic_bytes)
    write_us_per_mb = constants.l2_write_us_per_mb + spilled_share * constants.spill_us_per_mb
    memory_us = read_bytes / MEMORY_BYTES_PER_US + written_bytes / 1e6 * write_us_per_mb

    largest = max((*read, *call.outputs), key=lambda tensor: tensor.elements)
    cycles = CHEAPEST_CYCLES * DTYPES[largest.dtype].size_bytes / 4
    if has_model:
        cycles = (operator.vector_cycles or 0) + (CAST_CYCLES if DTYPES[largest.dtype].size_bytes == 2 else 0)
    cores = min(CORES, math.ceil(largest.size_bytes / BYTES_PER_CORE))
    vector_us = largest.elements / cores / LANES * cycles / CYCLES_PER_US
    # With double buffering, the slower unit hides the faster one, except for its work on one tile.
    tiles = max(1.0, 2 * traffic_bytes / cores / CORE_BUFFER_BYTES)
    work_us = max(memory_us, vector_us) + min(memory_us, vector_us) / tiles

    range_only = call.traffic_bytes < SMALLEST_MEASURED_BYTES
    launch = TINY_LAUNCH_US if range_only else (constants.launch_us * (1 - MARGIN), constants.launch_us * (1 + MARGIN))
    costs = {"launch": constants.launch_us, "memory": memory_us, "vector": vector_us}
    return constants.launch_us + work_us, Estimate(
        low_us=round(launch[0] + work_us * (1 - MARGIN), 3),
        high_us=round(launch[1] + work_us * (1 + MARGIN), 3) if has_model else None,
        bound=max(costs, key=lambda name: costs[name]),
        range_only=range_only,
        traffic_bytes=call.traffic_bytes,
    )


def _surely_read(call: Call) -> Sequence[Tensor]:
    """A call with an index may read only a little of its other inputs."""
    indices = [tensor for tensor in call.inputs[1:] if tensor.dtype in (INT32.name, INT64.name)]
    is_elementwise = all(
        tensor.dtype == call.inputs[0].dtype and tensor.shape == call.outputs[0].shape for tensor in call.inputs
    )
    return indices if indices and not is_elementwise else call.inputs


class EstimateBackend:
    device: Optional[str] = "Ascend 950PR (model)"

    def __init__(self, why: str) -> None:
        self.title = f"Ascend950 estimate ({why})"

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device}

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        return digest(FITTED)

    def run(self, job: Job, progress: Progress) -> Measurement:
        name = job.operator.name
        if not job.call.outputs:
            raise SideSkipped(f"nothing is known about {name}, so there is no estimate: add {name}.py")
        time_us, details = model(job.operator, job.call)
        result = SideResult(table.ESTIMATE.name, Status.ESTIMATE, title=self.title, device=self.device)
        return Measurement(replace(result, time_us=round(time_us, 3), estimate=details, fingerprint=digest(FITTED)))


def open_backend(settings: Settings, plan: Plan) -> EstimateBackend:
    if settings.soc != "ascend950":
        raise SideError(f"the estimate models only ascend950, not {settings.soc}: install CANN, or pass --npu off")
    return EstimateBackend(plan.why)
