"""Small trials of a user's reference: whether it is elementwise, and at which hard values its formula holds."""

import math
from dataclasses import replace
from typing import Dict, Iterator, Mapping

import numpy as np

from npubench.checking.bits import Array
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.generated import Noise, ends_of, ordinary_values
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, SideTimeout
from npubench.model.shapes import Shape
from npubench.system.progress import Progress

Arrays = Dict[str, Array]
_MOST_ELEMENTS = 4096
_LARGEST_PRODUCT_EXPONENT = 120  # of the hard values in one element: a kernel may multiply them in any order


def is_elementwise(entry: EntryFunctions, progress: Progress) -> bool:
    if entry.is_trusted:
        return True
    claims_it = entry.operator.is_short or entry.operator.accuracy.elementwise
    return bool(claims_it and entry.operator.reference and _proves_it(entry, progress))


def _proves_it(entry: EntryFunctions, progress: Progress) -> bool:
    """A tensor of the case's rank must give the same values when it is flattened, shuffled and cut up."""
    lengths = list(max((given.shape for given in entry.inputs.values()), key=math.prod))
    while math.prod(lengths) > _MOST_ELEMENTS:
        lengths[lengths.index(max(lengths))] //= 2
    shape = tuple(lengths)
    flat = _ordinary(entry, shape, seed=0)
    whole = _attempt(entry, {name: values.reshape(shape) for name, values in flat.items()}, progress)
    if not whole or any(values.shape != shape for values in whole.values()):
        return False

    shuffled = np.argsort(Noise(0).bits(np.arange(math.prod(shape))))
    for piece in filter(len, np.split(shuffled, [1, 8])):
        results = _attempt(entry, {name: values[piece] for name, values in flat.items()}, progress)
        for name, values in whole.items():
            if name not in results or results[name].shape != piece.shape:
                return False
            if not np.allclose(results[name], values.ravel()[piece], rtol=1e-9, atol=0, equal_nan=True):
                return False
    return True


def holds_in_float32(entry: EntryFunctions, hard: Arrays, progress: Progress) -> Array:
    """For each position of the hard values, whether a kernel can be held to the entry's formula there."""
    values = np.array(list(hard.values()))
    is_too_large = np.isfinite(values) & (abs(values) > 2.0 ** (_LARGEST_PRODUCT_EXPONENT // len(hard)))
    holds = ~is_too_large.any(0)
    for arrays in _with_other_inputs(entry, hard):
        holds &= _agrees(entry, arrays, values, progress)
    return holds


def _with_other_inputs(entry: EntryFunctions, hard: Arrays) -> Iterator[Arrays]:
    """The other inputs are ordinary, and then each of them is in turn at its ends, 0 and ±1."""
    shape = next(iter(hard.values())).shape
    yield {**_ordinary(entry, shape, seed=0), **hard}
    others = [name for name in entry.inputs if name not in hard]
    for seed, name in enumerate(others, 1):
        arrays = {**_ordinary(entry, shape, seed), **hard}
        yield arrays
        low, high = ends_of(entry.inputs[name])
        for constant in dict.fromkeys((low, high, 0, 1, -1)):
            if low <= constant <= high:
                yield {**arrays, name: np.full_like(arrays[name], constant)}


@np.errstate(all="ignore")
def _agrees(entry: EntryFunctions, arrays: Arrays, hard: Array, progress: Progress) -> Array:
    """Where the results are finite, or NaN for a NaN, and the same in float32 as in float64."""
    wide, narrow = _attempt(entry, arrays, progress), _attempt(entry, in_float32(arrays), progress)
    has_nan = np.isnan(hard).any(0)
    nowhere = np.zeros(has_nan.shape, bool)
    agrees = ~nowhere if wide else nowhere
    for name, results in wide.items():
        has_its_shape = name in narrow and results.shape == narrow[name].shape == has_nan.shape
        if not has_its_shape or results.dtype.kind in "iu":  # a cast to an integer is undefined for most floats
            return nowhere
        is_defined = np.where(has_nan, np.isnan(results) | (results.dtype == bool), np.isfinite(results))
        if entry.operator.accuracy.exact:  # it may pass an infinity on, as `where` does
            is_defined |= (np.isinf(hard) & (results == hard)).any(0) & ~has_nan
        agrees &= is_defined & np.isclose(narrow[name], results, rtol=2.0**-16, atol=0, equal_nan=True)
    return agrees


def in_float32(arrays: Arrays) -> Arrays:
    return {name: x.astype(np.float32) if x.dtype.kind == "f" else x for name, x in arrays.items()}


def _ordinary(entry: EntryFunctions, shape: Shape, seed: int) -> Arrays:
    """Flat values for each input, as if all had this shape."""
    index, flat = np.arange(math.prod(shape)), {}
    for number, (name, given) in enumerate(entry.inputs.items()):
        values = ordinary_values(replace(given, shape=shape), index, Noise(seed, number))
        flat[name] = values if DTYPES[given.dtype].is_float else values.astype(given.dtype)
    return flat


def _attempt(entry: EntryFunctions, arrays: Mapping[str, Array], progress: Progress) -> Arrays:
    """Empty if the reference refuses values or shapes that are not the case's, as it well may."""
    try:
        return entry.evaluate(arrays, progress.silenced())
    except SideTimeout:
        raise
    except SideError:
        return {}
