"""One result as SVG: a map of its wrong elements, a histogram, the error against the input, and its modelled pipes.

They are only rectangles, and a report has up to sixty, which would take matplotlib several seconds.
"""

import math
from html import escape
from typing import Iterator, Sequence, Tuple

from npubench.model.kernel_figures import Model
from npubench.model.records import Record
from npubench.model.shapes import format_shape
from npubench.model.status import SIDES
from npubench.model.verdict import Band, WrongMap
from npubench.reports import figures
from npubench.reports.tables import text_of

Bar = Tuple[str, float, str, bool]  # its label, its value, that as text, and whether it holds wrong elements
_LEFT, _TOP, _WIDTH, _HEIGHT = 44, 44, 384, 128  # of the drawing inside a picture
_RIGHT, _WRONG = "#0072b2", "#b3261e"
_MOST_LABELS = 8


def of_failure(record: Record) -> Iterator[str]:
    for side in SIDES:
        result, name = record.side(side), f"{side.upper()} ({figures.backend_label(side, record.side(side))})"
        if result.wrong_map:
            yield _map(name, result.wrong_map)
            classes = [(label, total, f"{total:,}", False) for label, total in figures.ulp_classes(result)]
            yield _bars(f"{name}: elements by error", "ULP; the heights have a log scale", classes)
        if result.error_by_input:
            bars = [_band(band) for band in result.error_by_input]
            yield _bars(f"{name}: largest ULP error against {result.error_input}", "red holds wrong elements", bars)


def timeline(model: Model) -> str:
    """A row for each pipe. The darker a stretch, the busier the pipe is in it."""
    height, parts = _HEIGHT / max(len(model.timeline), 1), []
    for row, (pipe, percents) in enumerate(model.timeline.items()):
        parts.append(_text(_LEFT - 4, _TOP + (row + 0.5) * height + 4, pipe, "end"))
        width = _WIDTH / max(len(percents), 1)
        for column, percent in enumerate(percents):
            look = f'fill="{_RIGHT}" opacity="{0.1 + 0.9 * percent / 100:.2f}" shape-rendering="crispEdges"'
            parts += [_box(column * width, (row + 0.15) * height, width, 0.7 * height, look)] if percent else []
    parts += [_text(_LEFT + x, _TOP + _HEIGHT + 14, f"{n:,}") for x, n in ((0, 0), (_WIDTH, model.cycles))]
    return _picture("NPU pipes of the busiest core (model)", "model cycles; the darker, the busier", parts)


def _band(band: Band) -> Bar:
    nearest = min(band.low, band.high, key=abs)
    return (
        f"{nearest:.0e}" if 0 < abs(nearest) < math.inf else f"{nearest:g}",
        band.max_ulp,
        figures.ulp(band.max_ulp),
        bool(band.failed),
    )


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text_of(text))}</text>'


def _box(x: float, y: float, width: float, height: float, look: str) -> str:
    return f'<rect x="{_LEFT + x:.1f}" y="{_TOP + y:.1f}" width="{width:.1f}" height="{height:.1f}" {look}/>'


def _picture(title: str, legend: str, parts: Sequence[str]) -> str:
    width, height = _LEFT + _WIDTH + 24, _TOP + _HEIGHT + 44
    frame = _box(0, 0, _WIDTH, _HEIGHT, 'fill="#f3f5f7"')
    heading = f'<g font-size="13" font-weight="600">{_text(_LEFT, 20, title, "start")}</g>'
    body = "".join([heading, frame, *parts, _text(_LEFT + _WIDTH / 2, height - 10, legend)])
    return (
        f'<svg role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-size="11">{body}</svg>'
    )


def _map(name: str, found: WrongMap) -> str:
    width, height = _WIDTH / max(found.columns, 1), _HEIGHT / max(found.rows, 1)
    parts = []
    for place, share in enumerate(found.shares):
        row, column = divmod(place, max(found.columns, 1))
        look = f'fill="{_WRONG}" opacity="{0.55 + 0.45 * share / 100:.2f}" shape-rendering="crispEdges"'
        parts += [_box(column * width, row * height, width, height, look)] if share else []
    rows, columns = math.prod(found.shape[:-1]), (found.shape or (1,))[-1]
    parts += [_text(_LEFT + x, _TOP + _HEIGHT + 14, f"{n:,}") for x, n in ((0, 0), (_WIDTH, columns - 1))]
    parts += [_text(_LEFT - 4, _TOP + y, f"{n:,}", "end") for y, n in ((10, 0), (_HEIGHT, rows - 1)) if rows > 1]
    title = f"{name}: wrong elements of {found.tensor}[{format_shape(found.shape)}]"
    return _picture(title, "the darker, the more of a cell is wrong", parts)


def _bars(title: str, legend: str, bars: Sequence[Bar]) -> str:
    """On a log scale, where an infinite value fills the height. Where not all fit, the largest has its figure."""
    top = 1.15 * max((math.log1p(value) for _, value, _, _ in bars if 0 < value < math.inf), default=1)
    step, every = _WIDTH / max(len(bars), 1), math.ceil(len(bars) / _MOST_LABELS)
    largest = max(range(len(bars)), key=lambda place: bars[place][1], default=0)
    parts = []
    for place, (label, value, text, is_wrong) in enumerate(bars):
        height = max(min(math.log1p(value) / top if value > 0 else 0, 1) * _HEIGHT, 1)
        middle, colour = _LEFT + (place + 0.5) * step, _WRONG if is_wrong else _RIGHT
        parts.append(_box((place + 0.1) * step, _HEIGHT - height, 0.8 * step, height, f'fill="{colour}"'))
        parts += [_text(middle, _TOP + _HEIGHT + 14, label)] if place % every == 0 else []
        parts += [_text(middle, _TOP + _HEIGHT - height - 3, text)] if every == 1 or place == largest else []
    return _picture(title, legend, parts)
