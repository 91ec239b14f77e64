"""How each figure is written, the same on the screen and in every report."""

import math
import os
from typing import Any, Iterable, List, Mapping, Optional, Tuple

from npubench.backends.table import kind_of
from npubench.model.call import Call, Tensor
from npubench.model.case import Case
from npubench.model.records import Estimate, SideResult
from npubench.model.shapes import format_shape
from npubench.model.status import Measure, Status
from npubench.model.verdict import Agreement
from npubench.profiling.cost import MICROSECONDS, Figure, cost_of
from npubench.store.time_change import Change, Speed

# Each is a label, and a stretch of the record's bins, whose edges are powers of two.
_ULP_CLASSES = (("0", 0, 1), ("1", 1, 2), ("2-15", 2, 5), ("16-255", 5, 9), ("256-64K", 9, 17), ("more", 17, None))


def backend_label(side: str, result: SideResult) -> str:
    return kind_of(side, result.backend).label


def remarks(result: SideResult) -> List[str]:
    """What a reader must know about its figures."""
    return [flag.value for flag in result.flags] + ([f"{result.flushed:,} flushed"] if result.flushed else [])


def place(side: str, result: SideResult) -> str:
    return ", ".join([backend_label(side, result), *remarks(result)])


def is_modelled(result: SideResult) -> bool:
    return result.measure in (Measure.TICKS, Measure.MODEL, Measure.ESTIMATE)


def kernel(result: SideResult) -> str:
    """A file by its name. A folder of a repository is short already."""
    name = result.kernel or ""
    return os.path.basename(name) if os.path.isabs(name) else name


def kernel_identity(result: SideResult) -> str:
    """An edit of the kernel changes the digits."""
    return "@".join(filter(None, (kernel(result), (result.kernel_digest or "")[:8])))


def kernel_name(case: Case) -> str:
    return f"{case.op}.{case.variant}" if case.variant else case.op


def tensor(found: Tensor) -> str:
    strides = f" strides {format_shape(found.strides)}" if found.strides else ""
    layout = "" if found.layout == Tensor.layout else f" {found.layout}"
    return f"{found.name} {found.dtype}[{format_shape(found.shape)}]{strides}{layout}"


def attribute(value: Any) -> str:
    """As --set takes it."""
    if isinstance(value, tuple):
        return f"[{','.join(map(attribute, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def attributes(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={attribute(value)}" for name, value in values.items())


def call(found: Call) -> str:
    tensors = " -> ".join(filter(None, (", ".join(map(tensor, part)) for part in (found.inputs, found.outputs))))
    return "; ".join(filter(None, (tensors, attributes(found.attributes))))


def own_tolerances(case: Case) -> str:
    given = {"rtol": case.rtol, "atol": case.atol, "max ULP": case.max_ulp}
    return ", ".join(f"{name} {value:g}" for name, value in given.items() if value is not None)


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


def number(value: float, digits: int) -> str:
    """An integer keeps all its digits."""
    return str(int(value)) if isinstance(value, int) else f"{value:.{digits}g}"


def values(numbers: Iterable[float]) -> str:
    return ", ".join(number(value, 5) for value in numbers)


def size_bytes(size: int) -> str:
    for unit, step in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= step:
            return f"{significant(size / step)} {unit}"
    return f"{size} B"


def estimate_range(estimate: Estimate) -> str:
    if estimate.high_us is None:
        return f"at least {microseconds(estimate.low_us)}"
    return f"{significant(estimate.low_us)} to {microseconds(estimate.high_us)}"


def estimated_time(result: SideResult) -> str:
    estimate = result.estimate
    if estimate and (estimate.range_only or estimate.high_us is None):
        return estimate_range(estimate)
    return f"about {microseconds(result.time_us)}" if result.time_us else ""


def cost(figure: Figure, value: float) -> str:
    digits = significant(value) if figure.unit == MICROSECONDS else count(value)
    return f"{digits} {figure.unit}{figure.qualifier}"


def side_time(result: SideResult) -> str:
    """The side's one best figure. Host time is none."""
    if result.status is Status.ESTIMATE:
        return estimated_time(result)
    found = cost_of(result)
    return cost(found.figure, found.value) if found else ""


def host_time(result: SideResult) -> str:
    return microseconds(result.time_us) if result.measure is Measure.HOST_TIME and result.time_us else ""


def tolerance_used(result: SideResult) -> str:
    """Of a PASS, and only if it is off by more than the last bit."""
    return percent(result.tolerance_used) if result.tolerance_used and result.status is Status.PASS else ""


def error(result: SideResult) -> str:
    if result.max_ulp is None:
        return ""
    used = tolerance_used(result)
    return f"at most {count(result.max_ulp)} ULP" + (f", {used} of the tolerance" if used else "")


def spread(result: SideResult) -> str:
    return "" if result.spread is None else f" ±{result.spread:.0%}"


def side_magnitude(result: SideResult) -> Optional[float]:
    """The number behind side_time, for a bar or a point."""
    if estimate := result.estimate:
        return estimate.low_us if estimate.high_us is None else result.time_us
    found = cost_of(result)
    return found.value if found else None


def side_unit(result: SideResult) -> str:
    found = cost_of(result)
    return found.figure.unit if found else MICROSECONDS


def modelled_time(result: SideResult) -> str:
    if not (result.time_us and result.clock_ghz):
        return ""
    return f"{microseconds(result.time_us)} at {result.clock_ghz:g} GHz, modelled"


def bandwidth(result: SideResult) -> str:
    share = f", {result.copy_share:.0%} of a copy" if result.copy_share else ""
    return f"{significant(result.gb_per_s)} GB/s{share}" if result.gb_per_s else ""


def pipes(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items())


def differences(result: SideResult) -> str:
    return ", ".join(f"{total:,} {kind}" for kind, total in result.differences.items())


def ulp_classes(result: SideResult) -> List[Tuple[str, int]]:
    """How many elements are how far off, up to the furthest class that has any. NaN on one side only is "inf"."""
    counts = result.ulp_histogram
    classes = [(label, sum(counts[first:end])) for label, first, end in _ULP_CLASSES if first < len(counts)]
    infinite = (result.checked or 0) - sum(counts)
    return [*classes, ("inf", infinite)] if infinite > 0 and (counts or result.tolerance) else classes


def agreement(found: Agreement) -> str:
    if found.identical == found.total:
        return f"all {found.identical:,} identical"
    rest = f"within {count(found.max_ulp)} ULP" if math.isfinite(found.max_ulp) else "include NaN or unwritten ones"
    return f"{found.identical:,}{f' of {found.total:,}' if found.total else ''} identical, the rest {rest}"


def percent(share: float) -> str:
    """With as many decimals as it takes to show that something changed."""
    size = abs(share)
    decimals = 0 if not 0 < size < 0.0095 else max(2, -math.floor(math.log10(100 * size)))
    return f"{size:.{decimals}%}"


def too_close(other: Optional[str]) -> str:
    return f"too close to call against {other}" if other else ""


def change_words(change: Change, earlier: str) -> str:
    """For example "4% fewer than last run"."""
    if change.speed in (Speed.SLOWER, Speed.FASTER, Speed.TOO_CLOSE):
        is_time = change.figure and change.figure.unit == MICROSECONDS
        less, more = ("less time", "more time") if is_time else ("fewer", "more")
        words = f"{percent(change.share)} {more if change.share > 0 else less} than {earlier}"
        return f"{words}: too close to call" if change.speed is Speed.TOO_CLOSE else words
    return {Speed.SAME: f"as {earlier}", Speed.NOISY: f"too noisy to tell from {earlier}"}.get(change.speed, "")
