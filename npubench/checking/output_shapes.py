"""The shapes of a large reference's results, without computing it. An estimate needs no more."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Dict, List, Optional, Tuple

import numpy as np

from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.generated import Noise, ordinary_values
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, SideTimeout
from npubench.model.shapes import Shape
from npubench.system.progress import Progress

Outline = Dict[str, Tuple[Shape, str]]  # the shape of each result, and the dtype in which the reference gives it
_FACTORS = (2, 3, 5)  # one prime for each length that is cut down, so that a result's length tells which it follows
_SMALL_ELEMENTS, _SHORTEST = 1 << 16, 8


def outline_of(entry: EntryFunctions, progress: Progress) -> Optional[Outline]:
    """None where it cannot be told, as when the shapes depend on the values."""
    try:
        if entry.operator.reference:
            return _from_two_small_runs(entry, progress.silenced())
        from npubench.operators.pytorch.reference import outline  # late: few entries need it

        return outline(
            entry.operator, entry.nested(entry.tensors), entry.attributes, entry.timeout_s, progress.silenced()
        )
    except SideTimeout:
        raise
    except SideError:
        return None


def _from_two_small_runs(entry: EntryFunctions, progress: Progress) -> Optional[Outline]:
    """Between the two runs, each length that was cut down grows by a factor of its own."""
    shorter = _shorter_lengths([given.shape for given in entry.inputs.values()])
    if shorter is None:
        return None
    factors = dict(zip(shorter, _FACTORS))
    first = _run(entry, shorter, progress)
    second = _run(entry, {length: short * factors[length] for length, short in shorter.items()}, progress)

    def full_length(in_first: int, in_second: int) -> Optional[int]:
        full, growth = Fraction(in_first), Fraction(in_second, in_first)
        for length, factor in factors.items():
            while growth.numerator % factor == 0:
                full, growth = full * Fraction(length, shorter[length]), growth / factor
        return int(full) if growth == 1 and full.denominator == 1 else None

    outline = {}
    for name, (shape, dtype) in first.items():
        if name not in second or len(second[name][0]) != len(shape):
            return None
        lengths = tuple(filter(None, map(full_length, shape, second[name][0])))
        if len(lengths) < len(shape):
            return None
        outline[name] = lengths, dtype
    return outline


def _shorter_lengths(shapes: List[Shape]) -> Optional[Dict[int, int]]:
    """Leading lengths go first: attributes and formulas mostly depend on the last ones."""
    by_axis = (shape[axis] for axis in range(max(map(len, shapes))) for shape in shapes if axis < len(shape))
    lengths = [length for length in dict.fromkeys(by_axis) if length >= 2 * _SHORTEST]
    shorter: Dict[int, int] = {}

    def is_small() -> bool:
        return all(math.prod(shorter.get(length, length) for length in shape) <= _SMALL_ELEMENTS for shape in shapes)

    for length in lengths[: len(_FACTORS)]:
        while not is_small() and shorter.get(length, length) >= 2 * _SHORTEST:
            shorter[length] = shorter.get(length, length) // 4 * 2  # even, for a formula that takes halves
    return shorter if is_small() else None


def _run(entry: EntryFunctions, lengths: Dict[int, int], progress: Progress) -> Outline:
    arrays = {}
    for number, (name, given) in enumerate(entry.inputs.items()):
        small = replace(given, shape=tuple(lengths.get(length, length) for length in given.shape))
        values = ordinary_values(small, np.arange(math.prod(small.shape)), Noise(0, number))
        if not DTYPES[given.dtype].is_float:
            values = (values % _SHORTEST if given.dtype != "bool" else values).astype(given.dtype)  # valid as indices
        arrays[name] = values.reshape(small.shape)
    return {name: (values.shape, values.dtype.name) for name, values in entry.evaluate(arrays, progress).items()}
