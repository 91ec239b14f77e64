"""The statistics and the stopping rule of ops/harness/sampling.h, so that PyTorch is timed as our kernels are."""

import math
import statistics
from typing import Callable, List, NamedTuple, Tuple

WARM_UPS, TIMED_LAUNCHES = 10, 100
_FEWEST_SAMPLES, _FEWEST_STABLE_SAMPLES, _MOST_SAMPLES = 3, 10, 500
_STABLE_ERROR = 0.005


class Median(NamedTuple):
    time_us: float
    spread: float
    samples: int


def sample_until_stable(budget_us: float, take_sample: Callable[[], Tuple[float, float]]) -> Median:
    """A sample is the time of one launch, and what taking it cost."""
    times_us: List[float] = []
    spent_us = 0.0
    while True:
        time_us, cost_us = take_sample()
        times_us.append(time_us)
        spent_us, count = spent_us + cost_us, len(times_us)
        if count < _FEWEST_SAMPLES:
            continue
        low, median, high = statistics.quantiles(times_us, method="inclusive")
        spread = (high - low) / 2 / median if median > 0 else 0
        is_stable = count >= _FEWEST_STABLE_SAMPLES and 1.858 * spread / math.sqrt(count) <= _STABLE_ERROR
        if is_stable or spent_us + cost_us > budget_us or count == _MOST_SAMPLES:
            return Median(round(median, 4), round(spread, 4), count)


def launches_to_fill(target_us: float, launch_us: float, most: int = TIMED_LAUNCHES) -> int:
    return most if launch_us * most <= target_us else math.ceil(target_us / launch_us)
