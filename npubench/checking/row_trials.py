"""Which hard rows a user's entry gets, beyond those that suit any. A small trial of its own reference decides.

A kind of row is kept only where a right float32 kernel will meet the rule on it with room to spare.
"""

import math
from dataclasses import replace
from typing import FrozenSet, Iterator, List, Optional

import numpy as np

from npubench.checking.bits import Array, typical_size
from npubench.checking.elementwise_trials import Arrays, in_float32
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.generated import Noise, ends_of, ordinary_values
from npubench.checking.hard_rows import OUTSIDE_THE_RANGE, RowKind, Rows, row_values
from npubench.model.dtypes import DTYPES, FLOAT32
from npubench.model.errors import SideError, SideTimeout, UsageError
from npubench.model.input import Input
from npubench.model.shapes import Shape
from npubench.system.progress import Progress

_FEWEST_ROWS, _LONGEST_ROW, _MOST_ELEMENTS = 16, 2048, 1 << 20
_RELATIVE_ERROR, _ERROR_NEAR_ZERO = FLOAT32.rtol / 4, 2.0**-22  # the second is of the typical result
_MOST_ROUNDED_THE_OTHER_WAY = 0.002  # of an integer output


def kinds_that_suit(entry: EntryFunctions, names: List[str], progress: Progress) -> FrozenSet[RowKind]:
    """For the inputs with these names, which all get such rows at the same places."""
    trial = next(_trials(entry, names, progress), None)
    if not trial:
        return frozenset()
    possible = set.intersection(*(set(_possible_kinds(entry.inputs[name])) for name in names))
    if entry.operator.is_short:  # a `domain` says what the kernel is for, where a `range` only says what is usual
        possible -= {RowKind.SHIFTED_UP, RowKind.SHIFTED_DOWN}
    kinds = {kind for kind in possible if trial.passes(kind)}
    has_ties = trial.has_indices and RowKind.CONSTANT not in kinds  # each of these rows makes values equal
    return frozenset() if has_ties else frozenset(kinds)


def _possible_kinds(given: Input) -> Iterator[RowKind]:
    """A range with one sign may be all that the kernel is meant for, as with probabilities."""
    low, high = ends_of(given)
    yield RowKind.CONSTANT
    if low <= 0 <= high:
        yield RowKind.ZERO
    if low < 0 < high or high > 1:
        yield RowKind.SHIFTED_UP
    if low < 0:
        yield RowKind.SHIFTED_DOWN
    if low < 0 and DTYPES[given.dtype].has_infinity:
        yield RowKind.MASKED


def _trials(entry: EntryFunctions, names: List[str], progress: Progress) -> Iterator["_Trial"]:
    """On sizes that the entry takes. It may well refuse one that is not the case's."""
    case, operator = entry.case, entry.operator
    tensors = tuple(replace(choice, shape=None, members=()) for choice in case.tensors)
    for shape in dict.fromkeys((_small(case.shape), _small(operator.shape), case.shape, operator.shape)):
        try:
            small = EntryFunctions(replace(case, shape=shape, tensors=tensors), operator, entry.timeout_s)
            if _is_usable(small, names):
                yield _Trial(small, names, progress.silenced())
        except SideTimeout:
            raise
        except (SideError, UsageError):
            continue


def _small(shape: Shape) -> Shape:
    """Halving and doubling keep most of what divides a dimension."""
    *leading, length = shape
    while length > _LONGEST_ROW:
        length //= 2
    while math.prod(leading) >= 2 * _FEWEST_ROWS:
        leading[leading.index(max(leading))] //= 2
    while leading and math.prod(leading) < _FEWEST_ROWS:
        leading[0] *= 2
    return (*leading, length)


def _is_usable(small: EntryFunctions, names: List[str]) -> bool:
    if sum(math.prod(given.shape) for given in small.inputs.values()) > _MOST_ELEMENTS:
        return False
    rows = [Rows(small.inputs[name].shape, small.case.seed).count if name in small.inputs else 0 for name in names]
    return min(rows) >= _FEWEST_ROWS // 2


class _Trial:
    """Every second row is of one kind. The reference runs on the values in float64, and on them rounded to float32."""

    def __init__(self, entry: EntryFunctions, names: List[str], progress: Progress) -> None:
        self._entry, self._names, self._progress = entry, names, progress
        self._ordinary = {name: self._ordinary_input(name, number) for number, name in enumerate(entry.inputs)}
        self._usual = self._results(self._ordinary)
        narrow = self._results(in_float32(self._ordinary))
        self._allowed_error = {name: _allowed_error(wide, narrow[name]) for name, wide in self._usual.items()}
        self.has_indices = any(map(self._may_be_indices, self._usual))

    def _ordinary_input(self, name: str, number: int) -> Array:
        given = self._entry.inputs[name]
        if given.values:
            values = self._entry.own_values(name, self._progress)
        else:
            values = ordinary_values(given, np.arange(math.prod(given.shape)), Noise(0, number))
        return values.astype(np.float64 if DTYPES[given.dtype].is_float else given.dtype).reshape(given.shape)

    def _results(self, arrays: Arrays) -> Arrays:
        """But for the outputs that `selects` names: any of several equal values will do for those."""
        selected = {selection.output for selection in self._entry.operator.accuracy.selects}
        results = self._entry.evaluate_as_given(arrays, self._progress)
        return {name: values for name, values in results.items() if name not in selected}

    def _may_be_indices(self, output: str) -> bool:
        values, named = self._usual[output], self._entry.operator.output_dtypes.get(output)
        is_wide_integer = values.dtype.kind in "iu" and (DTYPES[named].size_bytes if named else values.itemsize) > 1
        return bool(is_wide_integer and values.min() >= 0)

    def passes(self, kind: RowKind) -> bool:
        arrays = {**self._ordinary, **{name: self._with_rows(name, kind) for name in self._names}}
        try:
            wide, narrow = self._results(arrays), self._results(in_float32(arrays))
        except SideTimeout:
            raise
        except SideError:
            return False
        return all(self._holds(name, kind, wide.get(name), narrow.get(name)) for name in self._usual)

    def _with_rows(self, name: str, kind: RowKind) -> Array:
        given, ordinary = self._entry.inputs[name], self._ordinary[name].ravel()
        rows, index = Rows(given.shape, self._entry.case.seed), np.arange(len(ordinary))
        row, place = rows.locate(index)
        hard = row_values(kind, given, ordinary, place, rows.length)
        if kind is RowKind.CONSTANT:  # only in float32: a formula that magnifies rounding then shows it
            hard = hard.astype(np.float32) * (1 + 2.0**-26 * Noise(0)(index))
        return np.where(row % 2 == 1, hard, ordinary).reshape(given.shape)

    @np.errstate(all="ignore")
    def _holds(self, name: str, kind: RowKind, wide: Optional[Array], narrow: Optional[Array]) -> bool:
        usual = self._usual[name]
        if wide is None or narrow is None or not wide.shape == narrow.shape == usual.shape:
            return False
        # In a maximum down the columns, one shifted row would hide all the others.
        if kind in OUTSIDE_THE_RANGE and np.isclose(wide, usual, FLOAT32.rtol, 0).mean() < 0.25:
            return False
        if wide.dtype.kind != "f":
            apart = abs(wide.astype(np.float64) - narrow)
            return bool(apart.max() <= 1 and apart.mean() <= _MOST_ROUNDED_THE_OTHER_WAY)
        dtype = DTYPES[self._entry.operator.output_dtypes.get(name, self._entry.case.dtype)]
        is_finite = abs(wide) <= (dtype.max_finite if dtype.is_float else FLOAT32.max_finite)
        return bool(is_finite.all() and (_excess_error(wide, narrow) <= self._allowed_error[name]).all())


def _excess_error(wide: Array, narrow: Array) -> Array:
    return abs(narrow - wide) - _RELATIVE_ERROR * abs(wide)


@np.errstate(all="ignore")
def _allowed_error(wide: Array, narrow: Array) -> float:
    """Next to nothing, or twice what ordinary rows have."""
    if wide.dtype.kind != "f" or wide.shape != narrow.shape:
        return 0.0
    excess = _excess_error(wide, narrow)
    return max(_ERROR_NEAR_ZERO * typical_size(wide), 2 * float(excess[np.isfinite(excess)].max(initial=0)))
