"""How each figure is written, the same on the screen and in every report."""

import math
from typing import Iterable, List, Optional

from npubench.model.records import Estimate, SideResult, Status
from npubench.model.verdict import Agreement
from npubench.store.time_change import Change, Speed

_BACKEND_LABELS = {"cpu": "CPU", "gpu": "GPU", "stock": "stock examples"}


def backend_label(result: SideResult) -> str:
    return _BACKEND_LABELS.get(result.backend, result.backend)


def significant(value: float) -> str:
    """Three digits or more, and never an exponent."""
    if not math.isfinite(value) or not value:
        return f"{value:g}"
    return f"{value:,.{max(2 - math.floor(math.log10(abs(value))), 0)}f}"


def microseconds(value: float) -> str:
    return f"{significant(value)} µs"


def count(value: Optional[float]) -> str:
    return "" if value is None else f"{value:,.0f}" if math.isfinite(value) else "inf"


def ulp(value: float) -> str:
    """At most five characters."""
    return f"{value:.0f}" if value < 1e5 else f"{value:.0e}".replace("e+0", "e").replace("+", "")


def values(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:.5g}" for number in numbers)


def estimate_range(estimate: Estimate) -> str:
    if estimate.high_us is None:
        return f"at least {microseconds(estimate.low_us)}"
    return f"{significant(estimate.low_us)} to {microseconds(estimate.high_us)}"


def estimated_time(result: SideResult) -> str:
    estimate = result.estimate
    if estimate and (estimate.range_only or estimate.high_us is None):
        return estimate_range(estimate)
    return f"about {microseconds(result.time_us)}" if result.time_us else ""


def side_time(result: SideResult) -> str:
    """The side's one best figure: the simulator's in ticks."""
    if result.status is Status.ESTIMATE:
        return estimated_time(result)
    if result.kernel_ticks:
        return f"{result.kernel_ticks:,} ticks"
    if result.ticks:
        return f"{result.ticks:,} ticks in all"
    time_us = result.time_us or result.latency_us
    return microseconds(time_us) if time_us else ""


def side_magnitude(result: SideResult) -> Optional[float]:
    """The number behind side_time, for a bar or a point."""
    estimate = result.estimate
    if estimate and estimate.high_us is None:
        return estimate.low_us
    value = result.kernel_ticks or result.ticks or result.time_us or result.latency_us
    return value if value and 0 < value < math.inf else None


def side_unit(result: SideResult) -> str:
    return "ticks" if result.kernel_ticks or result.ticks else "µs"


def modelled_time(result: SideResult) -> str:
    if not (result.time_us and result.clock_ghz):
        return ""
    return f"{microseconds(result.time_us)} at {result.clock_ghz:g} GHz, modelled"


def bandwidth(result: SideResult) -> str:
    share = f", {result.copy_share:.0%} of a copy" if result.copy_share else ""
    return f"{significant(result.gb_per_s)} GB/s{share}" if result.gb_per_s else ""


def flags(result: SideResult) -> List[str]:
    return [flag.value for flag in result.flags] + ([f"{result.flushed:,} flushed"] if result.flushed else [])


def differences(result: SideResult) -> str:
    return ", ".join(f"{number:,} {kind}" for kind, number in result.differences.items())


def agreement(found: Agreement) -> str:
    if found.identical == found.total:
        return f"all {found.identical:,} identical"
    rest = f"within {count(found.max_ulp)} ULP" if math.isfinite(found.max_ulp) else "include NaN or unwritten ones"
    return f"{found.identical:,}{f' of {found.total:,}' if found.total else ''} identical, the rest {rest}"


def percent(share: float) -> str:
    return f"{abs(share):.0%}" if abs(share) >= 0.0095 else f"{abs(share):.2%}"


def change_words(change: Change, earlier: str) -> str:
    """For example "4% fewer than last run"."""
    if change.speed in (Speed.SLOWER, Speed.FASTER):
        words = ("fewer", "more") if change.unit == "ticks" else ("less time", "more time")
        return f"{percent(change.share)} {words[change.speed is Speed.SLOWER]} than {earlier}"
    return {Speed.SAME: f"as {earlier}", Speed.NOISY: f"too noisy to tell from {earlier}"}.get(change.speed, "")
