"""The figure by which a result is ranked and compared. Host time and estimates are never one."""

import math
from dataclasses import dataclass
from typing import List, Optional, Tuple

from npubench.model.records import SideResult
from npubench.model.status import Measure

TICKS, CYCLES, MICROSECONDS = "ticks", "cycles", "µs"  # the units
USUAL_DRIFT = 0.05  # of a time between two runs of one kernel
# The cycle model cannot order two kernels that are closer. docs/model.md has its measured errors.
MODEL_MARGIN, VECTOR_MODEL_MARGIN = 0.15, 0.10
_SPREADS_OF_NOISE = 2


@dataclass(frozen=True)
class Figure:
    name: str  # as in "ranked by kernel ticks"
    unit: str
    repeats_exactly: bool = True  # for one kernel and the same inputs
    margin: float = 0.0  # two kernels that differ by no more than this share are too close to call
    qualifier: str = ""  # follows the unit


KERNEL_TICKS = Figure("kernel ticks", TICKS)
TOTAL_TICKS = Figure("total ticks", TICKS, repeats_exactly=False, margin=USUAL_DRIFT, qualifier=" in all")
MODEL_CYCLES = Figure("model cycles", CYCLES, margin=MODEL_MARGIN, qualifier=" (model)")
KERNEL_TIME = Figure("time", MICROSECONDS, repeats_exactly=False, margin=USUAL_DRIFT)
LATENCY = Figure("latency", MICROSECONDS, repeats_exactly=False, margin=USUAL_DRIFT)


@dataclass(frozen=True)
class Cost:
    figure: Figure
    value: float
    spread: float = 0.0  # of its samples, as a share


def costs_of(result: SideResult) -> List[Cost]:
    """The finest first."""
    values: List[Tuple[Figure, Optional[float]]] = []
    if result.measure is Measure.TICKS:
        values = [(KERNEL_TICKS, result.kernel_ticks), (TOTAL_TICKS, result.ticks)]
    elif result.measure is Measure.MODEL and result.model:
        values = [(MODEL_CYCLES, result.model.cycles)]
    elif result.measure is Measure.DEVICE_TIME:
        values = [(KERNEL_TIME, result.time_us), (LATENCY, result.latency_us)]
    return [Cost(figure, value, result.spread or 0) for figure, value in values if value and 0 < value < math.inf]


def cost_of(result: SideResult) -> Optional[Cost]:
    return next(iter(costs_of(result)), None)


def gap(one: Cost, other: Cost) -> float:
    """By what share the larger exceeds the smaller."""
    return max(one.value, other.value) / min(one.value, other.value) - 1


def noise(one: Cost, other: Cost) -> float:
    """The gap that their samples' spreads alone may cause."""
    return _SPREADS_OF_NOISE * math.hypot(one.spread, other.spread)


def are_too_close(one: Cost, other: Cost) -> bool:
    return gap(one, other) <= max(one.figure.margin, noise(one, other))
