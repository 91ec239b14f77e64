"""The hard values that a default tensor holds beside its ordinary ones."""

import math
from typing import List, Sequence

import numpy as np

from npubench.checking.bits import Array, round_to, values_of
from npubench.checking.generated import Noise, ordinary_values, range_of
from npubench.model.accuracy import Accuracy
from npubench.model.dtypes import DTYPES, DType
from npubench.model.input import Input
from npubench.operators.edge_values import core_values, edge_values

MOST = 1000
_FIRST, _STRIDE, _TAIL = 8, 3, 32  # they lie near the start, so a large tensor takes no longer to check or to run


def places(elements: int) -> Array:
    """At most a quarter of them. An odd stride reaches every lane of a vector."""
    return _FIRST + _STRIDE * np.arange(min(max(elements - _FIRST - _TAIL, 0) // 4, MOST))


def as_array(values: Sequence[float], dtype: DType) -> Array:
    return np.array(values, np.float64 if dtype.is_float else np.int64)


def _magnitudes(dtype: DType, noise: Noise) -> Array:
    """Every power of two with both signs, more of those in everyday use, and values that approach 1 and -1."""
    index = np.arange(MOST)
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
        values, ordinary = _magnitudes(dtype, noise), ordinary_values(given, index, noise)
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


def inside_the_range(given: Input, number: int, noise: Noise) -> Array:
    """Short fractions, which are ties and are equal in all inputs; then zero and small values.

    None comes twice, since a sort may order equal values either way. The range's own ends are left out, since they
    might make a whole result infinite.
    """
    low, high = range_of(given)
    index = np.arange(40)
    fractions = np.ldexp(np.array([1.0, -1, 5, -5])[index & 3], -(index // 4))
    small = np.ldexp(1 + noise(index, 3), -2 - index // 2) * np.where(index & 1, low, high)
    values = np.concatenate([fractions, np.roll(np.append(0.0, small), 5 * number)])
    return values[(low < values) & (values < high) & DTYPES[given.dtype].is_float]


def with_hard_rows(given: Input, index: Array, values: Array) -> Array:
    """Up to five, neither first nor last. They show a wrong start, a lost head or tail, and a wrong epsilon."""
    (low, high), length = range_of(given), math.prod(given.shape[-1:])
    rows = math.prod(given.shape) // length
    first = min(max(rows - 6, 1), 8)
    end = min(first + 5, rows - 1)
    if index[0] >= end * length or not (DTYPES[given.dtype].is_float and math.isfinite(high - low)):
        return values
    (row, place), middle = np.divmod(index, length), (low + high) / 2
    peaked = (values - middle) / 4 + (high - low) * 0.3 * (1.0 * (place == length - 1) - (place == 0))
    small = values * 2.0**-10 if low <= 0 <= high else values
    changed = [(values + low) / 2, middle + peaked, middle - peaked, small, (values + high) / 2]
    return np.select([row == at for at in range(first, end)], changed[: end - first], values) if end > first else values
