"""Default inputs for operators that work along one axis. A line is one run of elements along it."""

import math
from typing import Any, Callable, Dict

from npubench.model.dtypes import DTYPES
from npubench.model.input import Input
from npubench.system.late import np

Noise = Callable[..., Any]


class _Lines:
    """Each element's line, and its place in it. Up to eight lines are hard, after those whose results are shown."""

    def __init__(self, given: Input, index: Any, axis: int) -> None:
        shape = given.shape or (1,)
        self.length, inner = shape[axis], np.uint32(math.prod(shape[axis % len(shape) + 1 :]))
        outer, block = index // inner, index // (inner * np.uint32(self.length))
        self.line, self.place = block * inner + (index - outer * inner), outer - block * np.uint32(self.length)
        count = math.prod(shape) // self.length
        first = min(8, count // 2)
        self._hard = np.flatnonzero((self.line >= first) & (self.line < first + min(count // 4, 8)))
        self._numbers = self.line[self._hard] - first

    def of_line(self, function: Callable[[Any], Any]) -> Any:
        """Calls it once for each line, not for each element."""
        low, high = int(self.line.min()), int(self.line.max())
        if high - low >= len(self.line):
            return function(self.line)
        return function(np.arange(low, high + 1)).take(self.line - low)

    def hardened(self, values: Any, changes: Dict[int, Callable[[Any, Any], Any]]) -> Any:
        """`changes` has a function of the values and their places for each hard line, by its number."""
        for number in changes if len(self._hard) else ():
            at = self._hard[self._numbers == number]
            values[at] = changes[number](values[at], self.place[at])
        return values


def _times(factor: float) -> Callable[[Any, Any], Any]:
    return lambda values, place: values * factor


def _nan_at(where: int) -> Callable[[Any, Any], Any]:
    return lambda values, place: np.where(place == where, math.nan, values)


def terms(axis: int, given: Input, index: Any, noise: Noise) -> Any:
    """Fractions whose sum is small however many there are, so that the tolerance hides no lost term.

    Each is the step between two levels, so a line's sum is its last level less its first. Those two lie beyond
    their neighbours, which shows a dropped head or tail. The levels also rise and fall in waves, whose length is no
    tile's. That shows a lost tile and a narrow accumulator. No term is infinite: that would fail a compensated sum.
    """
    at, dtype = _Lines(given, index, axis), DTYPES[given.dtype]
    end, waves = max(2.0, math.sqrt(at.length) / 128), 1 + at.length // 2477

    def level(place: Any) -> Any:
        phase = (place - 1.0) * (waves / max(at.length - 2, 1))
        levels = abs(phase - np.rint(phase)) * min(2 * at.length, 512)
        levels += 2 * noise(at.line * np.uint32(at.length + 1) + place) - 1
        ends = np.flatnonzero((place == 0) | (place == at.length))
        levels[ends] = np.where(place[ends], end, -end) * (1 + noise(at.line[ends], 1) / 2)
        return levels

    steps = (level(at.place + np.uint32(1)) - level(at.place)) * (1 - 2 * (at.line & 1).view(np.int32))
    large = dtype.max_finite / 8 / end if dtype.max_exponent < 127 else 2.0**80
    scaled = {0: _times(dtype.min_normal**0.5), 2: _times(large), 5: _times(0)}
    return at.hardened(steps, {**scaled, 1: _nan_at(at.length // 2), 3: _nan_at(0), 4: _nan_at(at.length - 1)})


def contenders(axis: int, given: Input, index: Any, noise: Noise) -> Any:
    """Every second line is all negative. The maximum is last but one, first, last or anywhere, in turn."""
    at, dtype = _Lines(given, index, axis), DTYPES[given.dtype]

    def winner(line: Any) -> Any:
        anywhere = (noise(line, 1) * at.length).astype(int)
        return np.choose(line % 5, [max(at.length - 2, 0), 0, at.length - 1, anywhere, anywhere])

    values, won = -16 - 48 * noise(index), np.flatnonzero(at.place == at.of_line(winner))
    values[won] = -1 - 8 * noise(at.line[won], 2)
    values += 40 * (at.line & 1)
    changes = {
        1: lambda values, place: np.full(len(values), -math.inf),
        2: lambda values, place: -abs(values) * (dtype.max_finite / 64),
        5: _times(4 * dtype.min_normal),
        6: lambda values, place: np.where(place == at.length // 3, math.inf, values),
    }
    return at.hardened(values, {**changes, 0: _nan_at(at.length // 2), 3: _nan_at(0), 4: _nan_at(at.length - 1)})


def logits(axis: int, given: Input, index: Any, noise: Noise) -> Any:
    """In every four lines, exp overflows in one and underflows in one, unless the maximum is subtracted."""
    at = _Lines(given, index, axis)
    changes = {
        0: lambda values, place: values + 120 * (place == at.length - 1),
        1: lambda values, place: values + 120 * (place == 0),
        2: lambda values, place: np.where(place & 1, -1e4, values),  # a mask
        3: _nan_at(at.length // 2),
        4: _times(8),
        5: _times(0),
        6: lambda values, place: -6e4 - 1000 * (place != 1),  # below what a maximum may start from
        7: lambda values, place: np.where(place < at.length * 3 // 4, -math.inf, values),  # padding on the left
    }
    return at.hardened(10 * noise(index) + np.array([91, -5, -117, -5]).take(at.line & 3), changes)


def activations(given: Input, index: Any, noise: Noise) -> Any:
    """Lines of several sizes: so small that epsilon counts, and so large that a square overflows float16."""
    at, large = _Lines(given, index, -1), 2.0 ** min(DTYPES[given.dtype].max_exponent - 3, 40)
    scaled = dict(enumerate(map(_times, (2.0**-11, large, 0, 2.0**-7, 2.0**7))))
    return at.hardened(8 * noise(index) - 4 + (at.line & 1), {**scaled, 5: _nan_at(at.length // 2)})
