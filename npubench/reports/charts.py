"""The charts of a whole run, as SVG. Each back end has a chart and a scale of its own."""

import io
import math
import warnings
from collections import Counter
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence, Tuple

import matplotlib
from matplotlib.figure import Figure

from npubench.model.case import Case
from npubench.model.dtypes import DTYPES
from npubench.model.records import Record, SideResult
from npubench.model.shapes import format_shape
from npubench.model.status import SIDES
from npubench.reports import figures
from npubench.reports.document import Section
from npubench.reports.tables import text_of

Point = Tuple[Case, SideResult, float]
Reading = Callable[[SideResult], Tuple[Optional[float], str]]  # a value and its unit

# Shape and colour both tell the dtype. The colours are from Okabe and Ito's set for colour-blind readers.
_MARKERS = "os^vDP<>X*hp"
_LOOKS = dict(zip(DTYPES, zip(_MARKERS, ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00") * 2)))
_MOST_CHARTS, _MOST_OPERATORS, _MOST_LINES, _MOST_POINTS_A_LINE = 4, 80, 200, 60
_SETTINGS: Any = {"svg.fonttype": "none", "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def of_run(records: Sequence[Record]) -> Iterator[Section]:
    shapes = Counter(record.case.shape for record in records)
    commonest = max(shapes, key=lambda shape: (shapes[shape], math.prod(shape)), default=())
    at_one_size = [record for record in records if record.case.shape == commonest]
    size = f"at size {format_shape(commonest)}"
    for title, draw, chosen, measure in (
        (f"Time by operator, {size}", _by_operator, at_one_size, _time),
        ("Time against size", _by_size, records, _time),
        ("Bandwidth against size", _by_size, records, _bandwidth),
        ("Largest ULP error by operator", _by_operator, records, _ulp),
    ):
        with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of glyphs that the browser will have
            drawn = [draw(name, points) for name, points in _by_back_end(chosen, measure)]
            yield Section(title, pictures=[_svg(axes) for axes in drawn if axes])


def _time(result: SideResult) -> Tuple[Optional[float], str]:
    is_shown = result.estimate or result.status.is_timed
    unit = "estimated µs" if result.estimate else "model cycles" if result.model else figures.side_unit(result)
    return figures.side_magnitude(result) if is_shown else None, unit


def _bandwidth(result: SideResult) -> Tuple[Optional[float], str]:
    return result.gb_per_s if result.status.is_timed else None, "GB/s"


def _ulp(result: SideResult) -> Tuple[Optional[float], str]:
    return result.max_ulp, "ULP"


def _by_back_end(records: Sequence[Record], measure: Reading) -> List[Tuple[str, List[Point]]]:
    found: Dict[Tuple[str, str], List[Point]] = {}
    for side in SIDES:
        for record in records:
            result = record.side(side)
            value, unit = measure(result)
            if value is not None and value >= 0:
                found.setdefault((result.title or result.backend, unit), []).append((record.case, result, value))
    return [(f"{_label(title)}\n{unit}", points) for (title, unit), points in found.items()][:_MOST_CHARTS]


def _label(text: str) -> str:
    return text_of(text).replace("$", r"\$")


def _axes(title: str, height: float) -> Any:
    axes = Figure(figsize=(6.6, height)).add_axes((0.2, 0.5 / height, 0.76, 1 - 1.2 / height))
    axes.set_title(title, loc="left", pad=20)
    axes.grid(color="#e3e6ea")
    axes.set_axisbelow(True)
    return axes


def _svg(axes: Any) -> str:
    output = io.StringIO()
    axes.figure.savefig(output, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return output.getvalue()[output.getvalue().index("<svg") :]


def _by_operator(title: str, points: List[Point]) -> Any:
    """The largest value of each kernel and dtype. An estimate shows its range, or ≥ for "at least"."""
    largest = {
        (figures.kernel_name(case), case.dtype): (result, value)
        for case, result, value in sorted(points, key=lambda p: p[2])
    }
    if len(largest) < 2:
        return None
    rows = {name: row for row, name in enumerate(sorted({name for name, _ in largest})[:_MOST_OPERATORS])}
    dtypes = [dtype for dtype in DTYPES if any(dtype == own for _, own in largest)]
    top = max((value for _, value in largest.values() if value < math.inf), default=0) or 1
    axes = _axes(title, 1.6 + 0.2 * len(rows))
    for order, dtype in enumerate(dtypes):
        (marker, colour), shift = _LOOKS[dtype], 0.66 * ((order + 0.5) / len(dtypes) - 0.5)
        own = [(row + shift, *largest[name, dtype]) for name, row in rows.items() if (name, dtype) in largest]
        places = [min(value, top) for _, _, value in own], [row for row, _, _ in own]
        axes.plot(*places, marker, color=colour, markersize=4, label=dtype, clip_on=False)
        for row, result, value in own:
            if result.estimate and result.estimate.high_us:
                axes.plot([result.estimate.low_us, result.estimate.high_us], [row, row], color=colour, linewidth=0.8)
            elif result.estimate or value == math.inf:
                axes.text(min(value, top), row, "  ≥" if result.estimate else "  ∞", va="center", color=colour)
    if top > 1000 and any(value < top / 1000 for _, value in largest.values()):
        axes.set_xscale("symlog", linthresh=1)
    elif all(isinstance(value, int) for _, value in largest.values()):
        axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(range(len(rows)), [_label(name) for name in rows])
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncol=5, frameon=False, handletextpad=0, borderaxespad=0)
    return axes


def _by_size(title: str, points: List[Point]) -> Any:
    """A line joins the sizes of one version of one kernel. A single point makes no line, and is left out."""
    series: Dict[Any, Dict[int, Point]] = {}
    for case, result, value in points:
        series.setdefault((case.series, result.kernel_digest), {})[case.elements] = case, result, value
    lines = [line for line in series.values() if len(line) > 1][:_MOST_LINES]
    if not lines:
        return None
    axes, are_few = _axes(title, 4.2), len(lines) <= len(_MARKERS)
    legend = {}
    for order, line in enumerate(lines):
        sizes = sorted(line)[:: math.ceil(len(line) / _MOST_POINTS_A_LINE)]
        case, result, _ = line[sizes[0]]
        at_least = " (at least)" if result.estimate and not result.estimate.high_us else ""
        name = f"{figures.kernel_name(case)} {case.dtype}{at_least}" if are_few else f"{case.dtype}, a line an operator"
        look = {"marker": _MARKERS[order]} if are_few else {"color": _LOOKS[case.dtype][1], "alpha": 0.5}
        (legend[name],) = axes.plot(sizes, [line[size][2] for size in sizes], markersize=4, linewidth=1, **look)
    axes.set(xscale="log", yscale="log", xlabel="elements")
    axes.legend(legend.values(), map(_label, legend), loc="upper left", frameon=False, fontsize=8)
    return axes
