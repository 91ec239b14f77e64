"""Whether one side got faster or slower than its own earlier result."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Optional, Tuple

from npubench.model.records import SideResult
from npubench.model.status import Flag, Measure

DEFAULT_THRESHOLD = 0.05
# On shared cores, one binary's time moved 2.5 times between processes, while each showed a small spread.
CPU_NOISE = 2.0
_SPREADS_OF_NOISE = 2
_FIGURES = {"kernel_ticks": "ticks", "ticks": "ticks", "time_us": "µs", "latency_us": "µs"}  # the finest first


class Speed(str, Enum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "the same"
    NOISY = "too noisy to tell"
    UNMEASURED = "not measured"
    OTHER_BACKEND = "not comparable"
    OTHER_BYTES = "other inputs"


@dataclass(frozen=True)
class Change:
    speed: Speed
    old: Optional[float] = None
    new: Optional[float] = None
    unit: str = ""
    is_regression: bool = False  # it is slower by more than the threshold

    @property
    def share(self) -> float:
        return self.new / self.old - 1 if self.old and self.new else 0.0


def are_comparable(old: SideResult, new: SideResult) -> bool:
    """Whether the same kind of thing measured both."""

    def identity(result: SideResult) -> Tuple[object, ...]:
        return result.backend, result.device, Flag.BUILT_IN in result.flags

    return identity(old) == identity(new)


def is_same_kernel(old: SideResult, new: SideResult) -> bool:
    """Whether `old` is of this kernel in this install, before or after an edit."""
    return are_comparable(old, new) and (old.kernel, old.install) == (new.kernel, new.install)


def change_of(old: SideResult, new: SideResult, threshold: float = DEFAULT_THRESHOLD) -> Change:
    if not are_comparable(old, new):
        return Change(Speed.OTHER_BACKEND)
    if not (old.status.is_timed and new.status.is_timed):
        return Change(Speed.UNMEASURED)
    if old.inputs_digest != new.inputs_digest:
        return Change(Speed.OTHER_BYTES)
    for name in _FIGURES:
        before, after = getattr(old, name), getattr(new, name)
        if before and after and 0 < before < math.inf and 0 < after < math.inf:
            break
    else:
        return Change(Speed.UNMEASURED)
    noise = _SPREADS_OF_NOISE * math.hypot(old.spread or 0, new.spread or 0)
    # A launch's ticks repeat exactly, so any change of them is real.
    if abs(after / before - 1) <= (0 if name == "kernel_ticks" else threshold):
        speed = Speed.NOISY if noise > max(threshold, DEFAULT_THRESHOLD) else Speed.SAME
    elif max(after / before, before / after) - 1 <= max(noise, CPU_NOISE if new.measure is Measure.HOST_TIME else 0):
        speed = Speed.NOISY
    else:
        speed = Speed.SLOWER if after > before else Speed.FASTER
    return Change(speed, before, after, _FIGURES[name], speed is Speed.SLOWER and after / before - 1 > threshold)
