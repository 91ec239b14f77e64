"""The hard values that a default tensor holds beside its ordinary ones."""

import math
from functools import lru_cache
from typing import List, Sequence

import numpy as np

from npubench.checking.bits import Array, round_to, values_of
from npubench.checking.generated import Noise, ends_of, ordinary_values
from npubench.model.accuracy import Accuracy
from npubench.model.dtypes import BOOL, DTYPES, DType
from npubench.model.input import Input
from npubench.operators.edge_values import core_values, edge_values

MOST = 1000
_FIRST, _STRIDE, _TAIL = 8, 3, 32  # they lie near the start, so a large tensor takes no longer to check or to run


def places(elements: int) -> Array:
    """At most a quarter of them. An odd stride reaches every lane of a vector."""
    return _FIRST + _STRIDE * np.arange(min(max(elements - _FIRST - _TAIL, 0) // 4, MOST))


def as_array(values: Sequence[float], dtype: DType) -> Array:
    return np.array(values, np.float64 if dtype.is_float else np.int64)


@lru_cache(maxsize=64)
def _magnitudes(dtype: DType, seed: int, number: int) -> Array:
    """Every power of two with both signs, more of those in everyday use, and values that approach 1 and -1."""
    index, noise = np.arange(MOST), Noise(seed, number, 1)
    if not dtype.is_float:
        shifts = 64 - 8 * dtype.size_bytes + index % (8 * dtype.size_bytes)
        return noise.wide_bits(index).view(np.int64) >> shifts
    every = np.arange(1 - dtype.max_exponent - dtype.fraction_bits, dtype.max_exponent + 1)
    every = every[:: 1 + len(every) // 300]
    exponents = np.resize(np.concatenate([every, *[np.arange(-14, 10)] * 10]), MOST // 2).repeat(2)
    values = np.ldexp(1 + noise(index) * (1 - dtype.epsilon), exponents)
    steps = np.ldexp(1 + noise(index[:96], 1), -2 - index[:96] // 4 % dtype.fraction_bits)
    values[800:896] = 1 + steps * (1 - (index[:96] & 2))
    shuffled = np.argsort(noise(index, 2) + (index >= 896), kind="stable")  # the last ones give way to edge values
    return (values * (1 - 2 * (index & 1)))[shuffled]


@np.errstate(all="ignore")
def across_the_dtype(inputs: Sequence[Input], accuracy: Accuracy, seed: int) -> List[Array]:
    """A column of values for each input, the most telling first. The columns' rows meet in one element."""
    index, columns, first = np.arange(MOST), [], None
    for number, given in enumerate(inputs):
        dtype, noise = DTYPES[given.dtype], Noise(seed, number, 1)
        values, ordinary = _magnitudes(dtype, seed, number), ordinary_values(given, index, noise)
        first = values if first is None else first
        if len(inputs) == 1:
            edges = as_array(edge_values(dtype, accuracy.edges), dtype)
        else:
            core = as_array(core_values(dtype), dtype)
            pairs = np.indices((len(core), len(core))).reshape(2, -1)
            pairs = pairs[:, np.argsort(pairs.max(0), kind="stable")]
            edges = core[(pairs[number % 2] + number // 2 * pairs.sum(0)) % len(core)]
            values = np.where(index % 5 == number % 2, ordinary, values)
            if number and dtype.is_float:  # of one size with the first input, equal, opposite and a step apart
                factors = np.array([1, -1, 1 + dtype.epsilon, -1 + dtype.epsilon])[index // 5 % 4]
                values = np.select([index % 5 == 2, index % 5 == 3], [first * factors, first * ordinary / 8], values)
        values = values_of(round_to(np.concatenate([edges, values])[:MOST], dtype), dtype)
        columns.append(np.where(np.isfinite(values) & (abs(values) > accuracy.input_limit), ordinary, values))
    return columns


def inside_the_range(given: Input, number: int, seed: int, with_pairs: bool) -> Array:
    """Unless integers are `with_pairs`, no value comes twice: a sort may order equal ones either way."""
    dtype = DTYPES[given.dtype]
    if dtype.is_float:
        return _floats_inside(given, number, Noise(seed, number))
    low, high = ends_of(given)
    ends = [value for value in dict.fromkeys((low, high, 0, 1, -1, 2, high - 1, low + 1)) if low <= value <= high]
    if not with_pairs:
        return as_array(ends, dtype)
    index = np.arange(64)
    pairs = as_array(ends, dtype)[(index // 8 if number % 2 else index) % 8 % len(ends)]
    # Where the ranges are the same, the inputs are equal here, or one apart.
    shared = np.clip(ordinary_values(given, index[:48], Noise(seed)), low + (low < high), high - (low < high - 1))
    near = shared + (index[:48] % 3 - 1) * (number % 2 and low < high - 1)
    return np.concatenate([np.column_stack([near, pairs[:48]]).ravel(), pairs[48:]])


def _floats_inside(given: Input, number: int, noise: Noise) -> Array:
    """Short fractions, which are ties and are equal in all inputs; then zero and small values.

    The range's own ends are left out, since they might make a whole result infinite.
    """
    low, high = ends_of(given)
    index = np.arange(40)
    fractions = np.ldexp(np.array([1.0, -1, 5, -5])[index & 3], -(index // 4))
    small = np.ldexp(1 + noise(index, 3), -2 - index // 2) * np.where(index & 1, low, high)
    values = np.concatenate([fractions, np.roll(np.append(0.0, small), 5 * number)])
    return values[(low < values) & (values < high)]


def with_extremes_last(given: Input, index: Array, values: Array) -> Array:
    """For a tensor with too few rows for hard ones. A lost tail then changes its maximum and its minimum."""
    (low, high), count = ends_of(given), math.prod(given.shape)
    has_rows = count >= 3 * math.prod(given.shape[-1:])
    if has_rows or not (len(places(count)) and DTYPES[given.dtype].is_float and math.isfinite(high - low)):
        return values
    middle, half = (low + high) / 2, (high - low) / 2
    values = middle + (values - middle) * (61 / 64)
    values[index == count - 2], values[index == count - 1] = middle + half * (62 / 64), middle - half * (63 / 64)
    return values


def with_hard_lines(given: Input, index: Array, values: Array, seed: int) -> Array:
    """Up to five rows, neither first nor last, or columns for an odd seed.

    They show a wrong start, a lost head or tail, and a wrong epsilon.
    """
    dtype, width = DTYPES[given.dtype], math.prod(given.shape[-1:])
    low, high = ends_of(given)
    count, length, are_columns = math.prod(given.shape) // width, width, seed % 2 and len(given.shape) > 1
    count, length = (length, count) if are_columns else (count, length)
    first = min(max(count - 6, 1), 8)
    end = min(first + 5, count - 1)
    is_exact_in_floats = math.isfinite(high - low) if dtype.is_float else max(-low, high) < 2**52
    if end <= first or low == high or not is_exact_in_floats or (index[0] >= end * length and not are_columns):
        return values
    (line, place), middle = np.divmod(index, width)[:: -1 if are_columns else 1], (low + high) / 2
    is_first, is_last = place == 0, place == length - 1
    peaked = (values - middle) / 4 + (high - low) * 0.3 * (1.0 * is_last - is_first)
    small = values * 2.0**-10 if low <= 0 <= high else values
    changed = [(values + low) / 2, middle + peaked, middle - peaked, small, (values + high) / 2]
    changed = [0 * values, is_last, is_first, ~is_last, 0 * values + 1] if dtype is BOOL else changed
    return np.select([line == at for at in range(first, end)], changed[: end - first], values)
