"""Whether one side got faster or slower than its own earlier result."""

from dataclasses import dataclass
from enum import Enum
from typing import Optional, Tuple

from npubench.model.records import SideResult
from npubench.model.status import Flag
from npubench.profiling.cost import USUAL_DRIFT, Cost, Figure, costs_of, gap, noise

DEFAULT_THRESHOLD = USUAL_DRIFT


class Speed(str, Enum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "the same"
    TOO_CLOSE = "too close to call"
    NOISY = "too noisy to tell"
    UNMEASURED = "not measured"
    OTHER_BACKEND = "not comparable"
    OTHER_BYTES = "other inputs"


@dataclass(frozen=True)
class Change:
    speed: Speed
    old: Optional[float] = None
    new: Optional[float] = None
    figure: Optional[Figure] = None
    is_regression: bool = False  # it is slower by more than the threshold

    @property
    def share(self) -> float:
        return self.new / self.old - 1 if self.old and self.new else 0.0


def are_comparable(old: SideResult, new: SideResult) -> bool:
    """Whether the same kind of thing measured both."""

    def identity(result: SideResult) -> Tuple[object, ...]:
        return result.backend, result.measure, result.device, Flag.BUILT_IN in result.flags

    return identity(old) == identity(new)


def is_same_kernel(old: SideResult, new: SideResult) -> bool:
    """Whether `old` is of this kernel in this install, before or after an edit."""
    return are_comparable(old, new) and (old.kernel, old.install) == (new.kernel, new.install)


def change_of(old: SideResult, new: SideResult, threshold: float = DEFAULT_THRESHOLD) -> Change:
    if not are_comparable(old, new):
        return Change(Speed.OTHER_BACKEND)
    if not (old.status.is_timed and new.status.is_timed and costs_of(old) and costs_of(new)):
        return Change(Speed.UNMEASURED)
    if old.inputs_digest != new.inputs_digest:
        return Change(Speed.OTHER_BYTES)
    for before in costs_of(old):
        for after in costs_of(new):
            if before.figure == after.figure:
                speed = _speed(before, after, threshold)
                is_regression = speed is Speed.SLOWER and gap(before, after) > threshold
                return Change(speed, before.value, after.value, after.figure, is_regression)
    return Change(Speed.UNMEASURED)


def _speed(before: Cost, after: Cost, threshold: float) -> Speed:
    if after.figure.repeats_exactly:
        if after.value == before.value:
            return Speed.SAME
        if gap(before, after) <= after.figure.margin:
            return Speed.TOO_CLOSE
    elif abs(after.value / before.value - 1) <= threshold:
        return Speed.NOISY if noise(before, after) > max(threshold, USUAL_DRIFT) else Speed.SAME
    elif gap(before, after) <= noise(before, after):
        return Speed.NOISY
    return Speed.SLOWER if after.value > before.value else Speed.FASTER
