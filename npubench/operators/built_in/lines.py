"""Default inputs for operators that work along one axis. A line is one run of elements along it."""

import math
from typing import Any, Callable, NamedTuple

from npubench.model.dtypes import DTYPES
from npubench.model.input import Input
from npubench.operators.built_in.late_numpy import np

Noise = Callable[..., Any]
_FIRST_HARD = 8  # hard lines follow the eight whose results are shown


class _Lines(NamedTuple):
    line: Any  # of each element
    place: Any  # in its line
    length: int
    hard: Any  # the element's line is the first, second ... hard one, counted from 1; otherwise 0


def _lines(given: Input, index: Any, axis: int) -> _Lines:
    shape = given.shape or (1,)
    length, inner = shape[axis], math.prod(shape[axis % len(shape) + 1 :])
    outer, offset = np.divmod(index, np.uint32(inner)) if inner > 1 else (index, 0)
    outer, place = np.divmod(outer, np.uint32(length))
    line = outer * np.uint32(inner) + offset
    count = math.prod(shape) // length
    first = min(_FIRST_HARD, count // 2)
    number = line.astype(np.int32) - (first - 1)
    return _Lines(line, place, length, number * ((number > 0) & (number <= min(count // 4, 8))))


def _with_nan(values: Any, at: _Lines, middle: int, first: int, last: int) -> Any:
    for hard, place in ((middle, at.length // 2), (first, 0), (last, at.length - 1)):
        values[(at.hard == hard) & (at.place == place)] = math.nan
    return values


def terms(axis: int, given: Input, index: Any, noise: Noise) -> Any:
    """Fractions whose sum is small however many there are, so that the tolerance hides no lost term.

    Each is the step between two levels, so a line's sum is its last level less its first. Those two lie beyond
    all others, which shows a dropped head or tail. The levels also rise and fall in waves, whose length is no
    tile's. That shows a lost tile and a narrow accumulator. No term is infinite: that would fail a compensated sum.
    """
    at, dtype = _lines(given, index, axis), DTYPES[given.dtype]
    end, waves = max(2.0, math.sqrt(at.length) / 128), 1 + at.length // 2477

    def level(place: Any) -> Any:
        phase = (place - 1.0) * (waves / max(at.length - 2, 1))
        levels = abs(phase - np.rint(phase)) * min(2 * at.length, 512)
        levels += 2 * noise(at.line * np.uint32(at.length + 1) + place) - 1
        for edge, sign in ((0, -1), (at.length, 1)):
            levels[place == edge] = sign * end * (1 + noise(at.line[place == edge], 1) / 2)
        return levels

    steps = level(at.place + np.uint32(1)) - level(at.place)
    steps[at.line & 1 == 1] *= -1
    large = dtype.max_finite / 8 / end if dtype.max_exponent < 127 else 2.0**80
    scales = np.array([1, dtype.min_normal**0.5, 1, large, 1, 1, 0, 1, 1])
    return _with_nan(steps * scales[at.hard], at, middle=2, first=4, last=5)


def contenders(axis: int, given: Input, index: Any, noise: Noise) -> Any:
    """Every second line is all negative. The maximum is last but one, first, last or anywhere, in turn."""
    at, dtype = _lines(given, index, axis), DTYPES[given.dtype]
    own = noise(at.line, 1)
    winner = np.choose(at.line % 5, [max(at.length - 2, 0), 0, at.length - 1, *[(own * at.length).astype(int)] * 2])
    values = np.where(at.place == winner, -1 - 8 * noise(at.line, 2), -16 - 48 * noise(index))
    values += 40.0 * ((at.line & 1 == 1) & (at.hard == 0))
    scales = np.array([1, 1, math.inf, dtype.max_finite / 64, 1, 1, dtype.min_normal * 4, -math.inf, 1])
    return _with_nan(values * scales[at.hard], at, middle=1, first=4, last=5)


def logits(axis: int, given: Input, index: Any, noise: Noise) -> Any:
    """In every four lines, exp overflows in one and underflows in one, unless the maximum is subtracted."""
    at = _lines(given, index, axis)
    values = 10 * noise(index) - 5 + np.array([96, 0, -112, 0])[at.line & 3]
    values[(at.hard == 1) & (at.place == at.length - 1)] += 120
    values[(at.hard == 2) & (at.place == 0)] += 120
    values[(at.hard == 3) & (at.place & 1 == 1)] = -1e4  # a mask
    values *= np.array([1, 1, 1, 1, 1, 8, 0, 0, 1])[at.hard]
    values[at.hard == 7] = -6e4 - 1000 * (at.place[at.hard == 7] != 1)  # below what a maximum may start from
    values[(at.hard == 4) & (at.place == at.length // 2)] = math.nan
    return values


def activations(given: Input, index: Any, noise: Noise) -> Any:
    """Lines of several sizes: so small that epsilon counts, and so large that a square overflows float16."""
    at, dtype = _lines(given, index, -1), DTYPES[given.dtype]
    large = 2.0 ** min(dtype.max_exponent - 3, 40)
    scales = np.array([1, 2.0**-11, large, 0, 1, 2.0**-7, 2.0**7, 1, 1])
    values = (8 * noise(index) - 4 + (at.line % 3 == 1)) * scales[at.hard]
    values[(at.hard == 4) & (at.place == at.length // 2)] = math.nan
    return values
