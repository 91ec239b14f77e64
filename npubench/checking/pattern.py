"""Where a wrong output is wrong: in a sentence, on a map, and against the values of an input."""

import math
from dataclasses import dataclass
from typing import Dict, Iterable, Iterator, Optional, Tuple

import numpy as np

from npubench.checking.bits import Array, whole
from npubench.checking.reference import Expected
from npubench.checking.verdict import Stretch
from npubench.model.call import Tensor
from npubench.model.dtypes import DTYPES
from npubench.model.verdict import Band, WrongMap

_DENSE = 0.9  # a few wrong values are right by luck
# Band k > 0 holds the sizes from _SIZES[k - 1] up to _SIZES[k]. Then come infinity and NaN.
_SIZES = np.array(
    [5e-324, *(float(f"1e{n}") for n in (-37, -30, -20, -12, -8, *range(-6, 6), 8, 12, 20, 30)), math.inf]
)
_TILES = 1 << np.arange(2, 16)
_INFINITE = len(_SIZES)
_BANDS = np.arange(-_INFINITE, _INFINITE + 2)


@dataclass(frozen=True)
class Pattern:
    sentence: Optional[str]
    wrong_map: WrongMap
    input_name: Optional[str]
    bands: Tuple[Band, ...]
    largest_input: float  # the largest finite magnitude at a wrong element


class _Places:
    """The wrong elements' extent, in a tensor seen as (all leading dimensions) x (the last one)."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor, self._width = tensor, tensor.shape[-1] if tensor.shape else 1
        self._height = tensor.elements // self._width
        self._grid = min(self._height, 16), min(self._width, 64 if self._height > 1 else 256)
        self._cells = np.zeros(math.prod(self._grid), int)
        self._count = self._period = self._rows = self._right = 0
        self._tile_starts = _TILES  # the first wrong place in a tile of each size
        self._first, self._last, self._left = -1, -1, self._width

    def add(self, wrong: Array) -> None:
        rows, columns = np.divmod(wrong, self._width)
        cells = rows * self._grid[0] // self._height * self._grid[1] + columns * self._grid[1] // self._width
        self._cells += np.bincount(cells, minlength=len(self._cells))
        self._rows += int(np.count_nonzero(np.diff(rows, prepend=self._last // self._width)))
        self._first, self._last = int(wrong[0]) if self._first < 0 else self._first, int(wrong[-1])
        self._left, self._right = min(self._left, int(columns.min())), max(self._right, int(columns.max()))
        self._period = math.gcd(self._period, int(np.gcd.reduce(wrong - self._first)))
        self._tile_starts = np.minimum(self._tile_starts, [(wrong & tile - 1).min() for tile in _TILES])
        self._count += len(wrong)

    def as_map(self) -> WrongMap:
        sides = (np.diff(-(-np.arange(n + 1) * size // n)) for n, size in zip(self._grid, (self._height, self._width)))
        shares = -(-100 * self._cells // np.outer(*sides).ravel())
        return WrongMap(self._tensor.name, self._tensor.shape, *self._grid, tuple(shares.tolist()))

    def sentence(self) -> Optional[str]:
        for size, text in self._regions():
            if self._count >= _DENSE * size:
                return text if self._count == size else f"{text}, with a few exceptions"
        if self._height > 1 and self._width > 1 and 2 * self._rows <= min(self._count, self._height):
            return f"only in {self._rows:,} of {self._height:,} rows, from row {self._first // self._width:,}"
        return None

    def _regions(self) -> Iterator[Tuple[int, str]]:
        """Each holds all wrong elements, and comes with its size."""
        total, first, last, width = self._tensor.elements, self._first, self._last, self._width
        length, top, bottom = last - first + 1, first // width, last // width
        if self._height > 1 and width > 1 and self._count > 1:
            rows, columns = _span("row", top, bottom, self._height), _span("column", self._left, self._right, width)
            size = (bottom - top + 1) * (self._right - self._left + 1)
            if rows or columns:
                yield size, f"only {rows}{columns and ', '}{columns}" if rows else f"every row {columns}"
        if last == total - 1 and first and (length < _DENSE * total or length == self._count):
            size = DTYPES[self._tensor.dtype].size_bytes
            blocks = [f", past the last whole {n} bytes" for n in (32, 16, 256) if first == total - total % (n // size)]
            yield length, f"only the last {length:,} of {total:,}{''.join(blocks[:1])}"
        if 1 < length < total and self._count == length:
            yield length, f"one stretch, {first:,} to {last:,}" if first else f"only the first {length:,} of {total:,}"
        if total > 1:
            yield total, "every element"
        if length > 1:
            yield length, f"one stretch, {first:,} to {last:,}"
        if self._period > 1 and self._count > 2:
            yield len(range(first % self._period, total, self._period)), f"one in {self._period:,}, from {first:,}"
        for tile, start in zip(_TILES.tolist(), self._tile_starts.tolist()):
            if start and 2 * tile <= total and self._count > 2:
                size = total // tile * (tile - start) + max(total % tile - start, 0)
                yield size, f"only the last {tile - start:,} of every {tile:,}"


def _span(word: str, first: int, last: int, count: int) -> str:
    """Empty for all of them."""
    if first == last:
        return f"in {word} {first:,}"
    if last == count - 1:
        return f"from {word} {first:,}" if first else ""
    return f"in {word}s {first:,} to {last:,}"


class _ByValue:
    def __init__(self, name: str) -> None:
        self.name, self._least = name, math.inf
        self._checked, self._failed, self._max_ulp = (np.zeros(len(_BANDS)) for _ in range(3))

    def add(self, values: Array, ulp: Array, wrong: Array) -> None:
        size = np.searchsorted(_SIZES, abs(values), "right")
        band = np.where(np.isnan(values), _INFINITE + 1, np.where(values < 0, -size, size)) + _INFINITE
        self._checked += np.bincount(band, minlength=len(_BANDS))
        self._failed += np.bincount(band[wrong], minlength=len(_BANDS))
        further = np.flatnonzero(ulp > self._max_ulp[band])
        np.maximum.at(self._max_ulp, band[further], ulp[further])
        self._least = np.fmin.reduce(abs(values[wrong]), initial=self._least)

    def bands(self) -> Iterator[Band]:
        ends = [(0.0, 0.0), *zip([0.0, *_SIZES[1:-1].tolist()], _SIZES[1:].tolist()), (math.inf,) * 2, (math.nan,) * 2]
        for band, ulp, checked, failed in zip(_BANDS, self._max_ulp, self._checked, self._failed):
            low, high = ends[band] if band >= 0 else (0.0 - end for end in ends[-band][::-1])
            if checked:
                yield Band(low, high, whole(ulp), int(checked), int(failed))

    def condition(self) -> Tuple[float, Optional[str]]:
        """The narrowest one that holds at every wrong element, and the share of all elements at which it holds."""
        x, size, wrong = self.name, abs(_BANDS), self._failed > 0
        least, most, is_number = size[wrong].min(), size[wrong].max(), _BANDS <= _INFINITE
        bound = np.format_float_scientific(_SIZES[min(most, _INFINITE - 1)], trim="-", exp_digits=1)
        bound = f"{float(bound):g}" if 0.01 <= float(bound) <= 1e5 else bound
        conditions = {
            f"{x} is NaN": ~is_number,
            f"{x} is 0": size == 0,
            f"{x} is infinite": size == _INFINITE,
            f"{x} is infinite or NaN": size >= _INFINITE,
            f"|{x}| < {bound}": size <= min(most, _INFINITE - 2),
            f"|{x}| >= {self._least:.9g}": (size >= least) & is_number,
            f"{x} < 0": _BANDS < 0,
            f"{x} > 0": (_BANDS > 0) & is_number,
            f"{x} >= {self._least:.9g}": (least <= _BANDS) & is_number,
            f"{x} <= {0 - self._least:.9g}": -least >= _BANDS,
        }
        shares = {
            text: self._checked[at].sum() / self._checked.sum() for text, at in conditions.items() if at[wrong].all()
        }
        text = min(shares, key=shares.__getitem__, default="")
        is_telling = text and shares[text] < 0.6 and shares[text] ** self._failed.sum() < 0.01
        return (shares[text], f"only where {text}") if is_telling else (1.0, None)


@np.errstate(all="ignore")
def find_pattern(expected: Expected, stretches: Iterable[Stretch]) -> Pattern:
    places, largest = _Places(expected.tensor), 0.0
    by_value: Dict[str, _ByValue] = {}
    for where, steps, at, judged in stretches:
        ulp, wrong = steps.astype(np.float64), at[~judged.ok]
        ulp[at] = judged.ulp
        inputs = {name: values.astype(np.float64) for name, values in expected.inputs(where).items()}
        for name, values in inputs.items():
            by_value.setdefault(name, _ByValue(name)).add(values, ulp, wrong)
        if len(wrong):
            places.add(where.start + wrong)
            sizes = np.abs([values[wrong] for values in inputs.values()])
            largest = sizes[np.isfinite(sizes)].max(initial=largest)
    best = min(by_value.values(), key=lambda errors: errors.condition()[0], default=None)
    if not best:
        return Pattern(places.sentence(), places.as_map(), None, (), largest)
    return Pattern(places.sentence() or best.condition()[1], places.as_map(), best.name, tuple(best.bands()), largest)
