"""The HTML report's charts, as SVG. Each back end has a panel and a scale of its own."""

import io
import math
import warnings
from collections import Counter
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence, Tuple

import matplotlib
from matplotlib.figure import Figure

from npubench.model.case import Case
from npubench.model.dtypes import DTYPES
from npubench.model.records import SIDES, Record, SideResult
from npubench.model.shapes import format_shape
from npubench.reports import figures
from npubench.reports.tables import text_of

Point = Tuple[Case, SideResult, float]
Panels = Dict[str, List[Point]]

# Shape and colour both tell the dtype. The colours are from Okabe and Ito's set for colour-blind readers.
_LOOKS = dict(zip(DTYPES, (("o", "#0072b2"), ("s", "#d55e00"), ("^", "#009e73"))))
_MOST_PANELS, _MOST_OPERATORS, _MOST_LINES, _MOST_POINTS_A_LINE = 4, 80, 12, 60
_SETTINGS: Any = {"svg.fonttype": "none", "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def charts(records: Sequence[Record]) -> Iterator[Tuple[str, str]]:
    """Each chart's title and SVG. One without data is left out."""
    shapes = Counter(record.case.shape for record in records)
    commonest = max(shapes, key=lambda shape: (shapes[shape], math.prod(shape)), default=())
    at_one_size = [record for record in records if record.case.shape == commonest]
    plans = (
        (f"Time by operator, at size {format_shape(commonest)}", _by_operator, _panels(at_one_size, _time)),
        ("Time against size", _by_size, _panels(records, _time)),
        ("Bandwidth against size", _by_size, _panels(records, _bandwidth)),
        ("Largest ULP error by operator", _by_operator, _panels(records, _ulp)),
    )
    for title, draw, panels in plans:
        if panels:
            yield title, _svg(draw, panels)


def _time(case: Case, result: SideResult) -> Tuple[Optional[float], str]:
    return figures.side_magnitude(result), "estimated µs" if result.estimate else figures.side_unit(result)


def _bandwidth(case: Case, result: SideResult) -> Tuple[Optional[float], str]:
    return result.gb_per_s, "GB/s"


def _ulp(case: Case, result: SideResult) -> Tuple[Optional[float], str]:
    return result.max_ulp, "ULP"


def _panels(records: Sequence[Record], measure: Callable[[Case, SideResult], Tuple[Optional[float], str]]) -> Panels:
    panels: Panels = {}
    for side in SIDES:
        for record in records:
            value, unit = measure(record.case, record.side(side))
            if value is not None and value >= 0:
                title = text_of(record.side(side).title or record.side(side).backend).replace("$", r"\$")
                panels.setdefault(f"{title}\n{unit}", []).append((record.case, record.side(side), value))
    return dict(list(panels.items())[:_MOST_PANELS])


def _svg(draw: Callable[[Any, List[Point], List[str]], None], panels: Panels) -> str:
    operators = sorted({case.op for points in panels.values() for case, _, _ in points})[:_MOST_OPERATORS]
    height = 1.4 + 0.2 * len(operators) if draw is _by_operator else 4.2
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that the browser will have
        figure = Figure(figsize=(6.2 * len(panels), height), layout="constrained")
        for axes, (title, points) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items()):
            axes.set_title(title, loc="left")
            axes.grid(color="#e3e6ea")
            axes.set_axisbelow(True)
            draw(axes, points, operators)
        output = io.StringIO()
        figure.savefig(output, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return output.getvalue()[output.getvalue().index("<svg") :]


def _by_operator(axes: Any, points: List[Point], operators: List[str]) -> None:
    """The largest value of each operator and dtype. An estimate shows its range, or an arrow for "at least"."""
    largest = {(case.op, case.dtype): (result, value) for case, result, value in sorted(points, key=lambda p: p[2])}
    top = max((value for _, value in largest.values() if value < math.inf), default=0) or 1
    for order, (dtype, (marker, colour)) in enumerate(_LOOKS.items()):
        rows = [
            (row + 0.22 * (order - 1), *largest[op, dtype])
            for row, op in enumerate(operators)
            if (op, dtype) in largest
        ]
        if rows:
            axes.plot(
                [min(value, top) for _, _, value in rows],
                [row for row, _, _ in rows],
                marker,
                color=colour,
                markersize=4,
                label=dtype,
                clip_on=False,
            )
        for row, result, value in rows:
            if result.estimate and result.estimate.high_us:
                axes.plot([result.estimate.low_us, result.estimate.high_us], [row, row], color=colour, linewidth=0.8)
            elif result.estimate or value == math.inf:
                sign = "≥" if result.estimate else "∞"
                axes.annotate(
                    sign, (min(value, top), row), (5, 0), textcoords="offset points", va="center", color=colour
                )
    if top > 1000 and any(value < top / 1000 for _, value in largest.values()):
        axes.set_xscale("symlog", linthresh=1)
    elif all(isinstance(value, int) for _, value in largest.values()):
        axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set_xlim(0, 1.08 * top)
    axes.set_yticks(range(len(operators)), [text_of(name).replace("$", "") for name in operators])
    axes.set_ylim(len(operators) - 0.4, -0.6)
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncol=3,
        frameon=False,
        handletextpad=0,
        columnspacing=0.6,
        borderaxespad=0,
    )


def _by_size(axes: Any, points: List[Point], operators: List[str]) -> None:
    lines: Dict[Tuple[str, str], Dict[int, float]] = {}
    for case, result, value in points:
        label = text_of(case.op).replace("$", "") + (
            " (at least)" if result.estimate and not result.estimate.high_us else ""
        )
        lines.setdefault((label, case.dtype), {})[case.elements] = value
    are_few = len(lines) <= _MOST_LINES
    labelled = set()
    for order, ((label, dtype), values) in enumerate(sorted(lines.items())):
        sizes = sorted(values)[:: math.ceil(len(values) / _MOST_POINTS_A_LINE)]
        marker, colour = _LOOKS[dtype]
        name = f"{label} {dtype}" if are_few else f"{dtype}, a line an operator"
        look = {"marker": "os^vDP<>X*hp"[order]} if are_few else {"marker": marker, "color": colour, "alpha": 0.5}
        axes.plot(
            sizes,
            [values[size] for size in sizes],
            markersize=4,
            linewidth=1,
            label=None if name in labelled else name,
            **look,
        )
        labelled.add(name)
    axes.set(xscale="log", yscale="log", xlabel="elements")
    axes.legend(frameon=False, fontsize=8)
