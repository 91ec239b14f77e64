"""The hard rows of a default tensor. A row is a run along the last dimension. An odd seed takes columns."""

import math
from enum import Enum
from typing import Collection, Dict, Iterable, List, Optional, Tuple

import numpy as np

from npubench.checking.bits import Array
from npubench.checking.generated import ends_of
from npubench.model.dtypes import BOOL, DTYPES
from npubench.model.input import Input
from npubench.model.shapes import Shape

SHIFT = 100.0  # float32's exp overflows from 89
_USUAL_FIRST = 8  # the results of the rows before it are shown


class RowKind(Enum):
    """In the order in which they lie. The text follows "row 8 of x"."""

    LOW = "lies in the lower half of its range"
    RISING = "starts with its minimum and ends with its maximum"
    FALLING = "starts with its maximum and ends with its minimum"
    SMALL = "is 1,024 times smaller than the others"
    HIGH = "lies in the upper half of its range"
    ZERO = "is all zero"
    CONSTANT = "is constant"
    SHIFTED_UP = "is shifted by +100"
    SHIFTED_DOWN = "is shifted by -100"
    MASKED = "starts with a run of -inf"


# These show a wrong start, a lost head or tail, and a wrong epsilon. The others need a trial: see row_trials.py.
ALWAYS_SAFE = (RowKind.LOW, RowKind.RISING, RowKind.FALLING, RowKind.SMALL, RowKind.HIGH)
OUTSIDE_THE_RANGE = (RowKind.SHIFTED_UP, RowKind.SHIFTED_DOWN, RowKind.MASKED)
_MOST_TELLING = (RowKind.SHIFTED_DOWN, RowKind.MASKED, RowKind.ZERO, RowKind.SMALL, RowKind.SHIFTED_UP)


class Rows:
    """A tensor as rows, or as columns."""

    def __init__(self, shape: Shape, seed: int) -> None:
        self.are_columns = seed % 2 == 1 and len(shape) > 1
        self._width = math.prod(shape[-1:])
        height = math.prod(shape) // self._width
        self.count, self.length = (self._width, height) if self.are_columns else (height, self._width)

    def locate(self, index: Array) -> Tuple[Array, Array]:
        """The row of each element, and its place in that."""
        down, across = np.divmod(index, self._width)
        return (across, down) if self.are_columns else (down, across)


class HardRows:
    """Those of one input. The first and the last row stay ordinary."""

    def __init__(self, given: Input, seed: int, tried: Collection[RowKind]) -> None:
        self._given, self._rows = given, Rows(given.shape, seed)
        kinds = _chosen(tried, room=self._rows.count - 2) if can_have_hard_rows(given) else []
        first = max(min(self._rows.count - 1 - len(kinds), _USUAL_FIRST), 1)
        self.kinds: Dict[int, RowKind] = dict(enumerate(kinds, first))

    def applied(self, index: Array, values: Array) -> Array:
        is_past_them = not self._rows.are_columns and index[0] // self._rows.length > max(self.kinds, default=-1)
        if is_past_them or not self.kinds:
            return values
        row, place = self._rows.locate(index)
        values = values.copy() if DTYPES[self._given.dtype].is_float else values.astype(np.float64)
        for number, kind in self.kinds.items():
            here = np.flatnonzero(row == number)
            values[here] = row_values(kind, self._given, values[here], place[here], self._rows.length)
        return values

    def rows_of(self, output_shape: Shape, index: Array) -> Optional[Array]:
        """The row of the input that each of these elements of an output belongs to, if the shapes tell."""
        if self._rows.are_columns:
            return index % self._rows.count if output_shape[-1:] == self._given.shape[-1:] else None
        leading = self._given.shape[:-1]
        if output_shape[: len(leading)] != leading and output_shape[:1] != (self._rows.count,):
            return None
        return index // (math.prod(output_shape) // self._rows.count)

    def described(self, name: str, numbers: Iterable[int]) -> str:
        word = "column" if self._rows.are_columns else "row"
        if DTYPES[self._given.dtype] is BOOL:
            return ", ".join(f"{word} {number} of {name} is all or nearly all one value" for number in numbers)
        return ", ".join(f"{word} {number} of {name} {self.kinds[number].value}" for number in numbers)


def can_have_hard_rows(given: Input) -> bool:
    low, high = ends_of(given)
    is_exact_in_floats = math.isfinite(high - low) if DTYPES[given.dtype].is_float else max(-low, high) < 2**52
    return low != high and is_exact_in_floats


def _chosen(tried: Collection[RowKind], room: int) -> List[RowKind]:
    available = [kind for kind in RowKind if kind in ALWAYS_SAFE or kind in tried]
    preferred = [kind for kind in _MOST_TELLING if kind in available] if tried else []
    if RowKind.SHIFTED_DOWN not in available:  # each of the two shows a maximum that starts from zero
        preferred.insert(0, RowKind.LOW)
    chosen = list(dict.fromkeys((*preferred, *available)))[: max(room, 0)]
    return [kind for kind in available if kind in chosen]


def row_values(kind: RowKind, given: Input, ordinary: Array, place: Array, length: int) -> Array:
    """Elements of rows of this kind, from their ordinary values and their places in their rows."""
    is_first, is_last = place == 0, place == length - 1
    if DTYPES[given.dtype] is BOOL:
        masks = {RowKind.RISING: is_last, RowKind.FALLING: is_first, RowKind.SMALL: ~is_last}
        return masks.get(kind, np.full(len(place), kind is RowKind.HIGH))
    low, high = ends_of(given)
    middle = (low + high) / 2
    if kind in (RowKind.RISING, RowKind.FALLING):
        rising = (ordinary - middle) / 4 + (high - low) * 0.3 * (1.0 * is_last - is_first)
        return middle + rising if kind is RowKind.RISING else middle - rising
    if kind in (RowKind.LOW, RowKind.HIGH):
        return (ordinary + (low if kind is RowKind.LOW else high)) / 2
    if kind is RowKind.SMALL:
        return ordinary * 2.0**-10 if low <= 0 <= high else ordinary
    if kind in (RowKind.ZERO, RowKind.CONSTANT):
        return np.full(len(place), 0.0 if kind is RowKind.ZERO else low + 0.75 * (high - low))
    if kind is RowKind.MASKED:
        return np.where(place < length * 3 // 4, -math.inf, ordinary)
    return ordinary + (SHIFT if kind is RowKind.SHIFTED_UP else -SHIFT)
