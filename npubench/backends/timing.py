"""A launch's times on a device, whoever took them, and the figures and flags that follow from them."""

from dataclasses import dataclass, replace
from typing import Optional

from npubench.model.records import SideResult
from npubench.model.status import Flag, Measure

_NOISY_SPREAD = 0.05
_LAUNCH_BOUND = 1.5  # times the time of as many empty kernels
_IN_CACHE = 4  # times the L2's size: repeated launches on more than it holds still find a part there


@dataclass(frozen=True)
class Times:
    """What was not taken is None."""

    latency_us: Optional[float] = None  # the mean of looped launches
    launches: Optional[int] = None
    kernel_us: Optional[float] = None  # the median of samples, without the launch where a graph can hold it
    spread: Optional[float] = None
    empty_us: Optional[float] = None  # of as many empty kernels as one launch starts
    copy_us: Optional[float] = None  # of a device-to-device copy with the same traffic
    traffic_bytes: Optional[int] = None
    l2_bytes: Optional[int] = None


def with_times(result: SideResult, times: Times) -> SideResult:
    time_us = times.kernel_us or times.latency_us  # without samples, the latency is the best figure there is
    result = replace(result, latency_us=times.latency_us, launches=times.launches, time_us=time_us, spread=times.spread)
    if result.measure is Measure.HOST_TIME or not time_us:
        return result
    kernel_us, copy_us, traffic = times.kernel_us, times.copy_us, times.traffic_bytes
    is_launch_bound = bool(kernel_us and kernel_us <= _LAUNCH_BOUND * (times.empty_us or 0))
    flags = {
        Flag.LAUNCH_BOUND: is_launch_bound,
        Flag.IN_CACHE: bool(traffic and traffic <= _IN_CACHE * (times.l2_bytes or 0)),
        Flag.NOISY: (times.spread or 0) > _NOISY_SPREAD,
    }
    return replace(
        result,
        gb_per_s=round(traffic / time_us / 1e3, 3) if traffic else None,
        # Two launch-bound times say nothing about memory.
        copy_share=round(copy_us / kernel_us, 4) if copy_us and kernel_us and not is_launch_bound else None,
        flags=(*result.flags, *(flag for flag, applies in flags.items() if applies)),
    )
