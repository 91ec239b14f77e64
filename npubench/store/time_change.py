"""Whether one side got faster or slower than its own earlier result."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Optional, Tuple

from npubench.model.records import Flag, SideResult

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


@dataclass(frozen=True)
class Change:
    speed: Speed
    old: Optional[float] = None
    new: Optional[float] = None
    unit: str = ""

    @property
    def share(self) -> float:
        return self.new / self.old - 1 if self.old and self.new else 0.0


def are_comparable(old: SideResult, new: SideResult) -> bool:
    def identity(result: SideResult) -> Tuple[object, ...]:
        return result.backend, result.device, Flag.BUILT_IN in result.flags

    return identity(old) == identity(new)


def change_of(old: SideResult, new: SideResult, threshold: float = DEFAULT_THRESHOLD) -> Change:
    if not are_comparable(old, new):
        return Change(Speed.OTHER_BACKEND)
    if not (old.status.is_timed and new.status.is_timed):
        return Change(Speed.UNMEASURED)
    pairs = ((name, getattr(old, name), getattr(new, name)) for name in _FIGURES)
    usable = [pair for pair in pairs if all(value and 0 < value < math.inf for value in pair[1:])]
    if not usable:
        return Change(Speed.UNMEASURED)
    name, before, after = usable[0]
    noise = _SPREADS_OF_NOISE * math.hypot(old.spread or 0, new.spread or 0)
    if abs(after / before - 1) <= threshold:
        speed = Speed.NOISY if noise > max(threshold, DEFAULT_THRESHOLD) else Speed.SAME
    elif max(after / before, before / after) - 1 <= max(noise, CPU_NOISE if new.backend == "cpu" else 0):
        speed = Speed.NOISY
    else:
        speed = Speed.SLOWER if after > before else Speed.FASTER
    return Change(speed, before, after, _FIGURES[name])


def shown_change(old: SideResult, new: SideResult) -> Change:
    """For the eye rather than a gate. A launch's ticks repeat exactly, so any change of them is real."""
    return change_of(old, new, 0 if old.kernel_ticks and new.kernel_ticks else DEFAULT_THRESHOLD)
