"""The single hard values that a default tensor holds among its ordinary ones."""

import math
from functools import lru_cache
from typing import List, Sequence

import numpy as np

from npubench.checking.bits import Array, round_to, values_of
from npubench.checking.generated import Noise, ends_of, ordinary_values
from npubench.model.accuracy import Accuracy
from npubench.model.dtypes import DTYPES, DType
from npubench.model.input import Input
from npubench.operators.edge_values import core_values, edge_values

MOST = 1000
# They lie near the start, so a large tensor takes no longer to check. An odd step reaches every lane of a vector.
_FIRST_PLACE, _STEP, _ORDINARY_TAIL = 8, 3, 32
_NEAR_ONE = slice(800, 896)  # of the magnitudes. Those after it are the first to give way to edge values
_EVERYDAY_EXPONENTS = np.arange(-14, 10)


def places(elements: int) -> Array:
    """Where the hard values go. They fill at most a quarter of a tensor."""
    room = max(elements - _FIRST_PLACE - _ORDINARY_TAIL, 0)
    return _FIRST_PLACE + _STEP * np.arange(min(room // 4, MOST))


def as_array(values: Sequence[float], dtype: DType) -> Array:
    return np.array(values, np.float64 if dtype.is_float else np.int64)


@np.errstate(all="ignore")
def across_the_dtype(inputs: Sequence[Input], accuracy: Accuracy, seed: int) -> List[Array]:
    """Values for each input, the most telling first. Values at the same position meet in one element."""
    index, columns = np.arange(MOST), []
    of_first_input = _magnitudes(DTYPES[inputs[0].dtype], seed, 0)
    for number, given in enumerate(inputs):
        dtype = DTYPES[given.dtype]
        ordinary = ordinary_values(given, index, Noise(seed, number, 1))
        values = _magnitudes(dtype, seed, number)
        if len(inputs) == 1:
            edges = as_array(edge_values(dtype, accuracy.edges), dtype)
        else:
            edges = _member_of_each_pair(dtype, number)
            # In each five, one hard value of the first input meets an ordinary one of the second, and the reverse.
            values = np.where(index % 5 == number % 2, ordinary, values)
            if number and dtype.is_float:
                values = _related_to(of_first_input, values, ordinary, dtype)
        values = values_of(round_to(np.concatenate([edges, values])[:MOST], dtype), dtype)
        is_past_the_limit = np.isfinite(values) & (abs(values) > accuracy.input_limit)
        columns.append(np.where(is_past_the_limit, ordinary, values))
    return columns


@lru_cache(maxsize=64)
def _magnitudes(dtype: DType, seed: int, number: int) -> Array:
    """Every power of two with both signs, more of those in everyday use, and values that approach 1 and -1."""
    index, noise = np.arange(MOST), Noise(seed, number, 1)
    if not dtype.is_float:
        width = 8 * dtype.size_bytes
        return noise.wide_bits(index).view(np.int64) >> (64 - width + index % width)
    every_exponent = np.arange(1 - dtype.max_exponent - dtype.fraction_bits, dtype.max_exponent + 1)
    every_exponent = every_exponent[:: 1 + len(every_exponent) // 300]  # float64 has too many
    exponents = np.concatenate([every_exponent, np.tile(_EVERYDAY_EXPONENTS, 10)])
    once_for_each_sign = np.resize(exponents, MOST // 2).repeat(2)
    values = np.ldexp(1 + noise(index) * (1 - dtype.epsilon), once_for_each_sign)
    values[_NEAR_ONE] = _near_one(_NEAR_ONE.stop - _NEAR_ONE.start, dtype, noise)
    values[1::2] *= -1
    comes_last = index >= _NEAR_ONE.stop
    return values[np.argsort(noise(index, 2) + comes_last, kind="stable")]


def _near_one(count: int, dtype: DType, noise: Noise) -> Array:
    """In each four, two lie above 1 and two below. From four to four, the distance halves."""
    index = np.arange(count)
    distances = np.ldexp(1 + noise(index, 1), -2 - index // 4 % dtype.fraction_bits)
    return np.where(index % 4 < 2, 1 + distances, 1 - distances)


def _member_of_each_pair(dtype: DType, number: int) -> Array:
    """The first two inputs meet in every pair of special values. Further inputs go through them in other orders."""
    special = as_array(core_values(dtype), dtype)
    pairs = np.indices((len(special), len(special))).reshape(2, -1)
    pairs = pairs[:, np.argsort(pairs.max(0), kind="stable")]  # a small tensor gets the pairs of the most telling
    rotation = number // 2 * pairs.sum(0)
    return special[(pairs[number % 2] + rotation) % len(special)]


def _related_to(first: Array, values: Array, ordinary: Array, dtype: DType) -> Array:
    """In each five, one value is equal or opposite to the first input's, or a step from that. One is of its size."""
    index = np.arange(MOST)
    factors = np.array([1, -1, 1 + dtype.epsilon, -1 + dtype.epsilon])[index // 5 % 4]
    values = np.where(index % 5 == 2, first * factors, values)
    return np.where(index % 5 == 3, first * ordinary / 8, values)


def inside_the_range(given: Input, number: int, seed: int, with_pairs: bool) -> Array:
    """Unless integers are `with_pairs`, no value comes twice: a sort may order equal ones either way."""
    dtype = DTYPES[given.dtype]
    if dtype.is_float:
        return _floats_inside(given, number, Noise(seed, number))
    low, high = ends_of(given)
    wanted = dict.fromkeys((low, high, 0, 1, -1, 2, high - 1, low + 1))
    special = as_array([value for value in wanted if low <= value <= high], dtype)
    return _paired_integers(given, special, is_second=number % 2 == 1, seed=seed) if with_pairs else special


def _paired_integers(given: Input, special: Array, is_second: bool, seed: int) -> Array:
    """Two inputs meet in each pair of special values. In between, with one range, they are equal or one apart."""
    low, high = ends_of(given)
    index = np.arange(64)
    member = index // 8 if is_second else index % 8
    pairs = special[member % len(special)]

    has_room = low < high - 1
    shared = ordinary_values(given, index[:48], Noise(seed))
    shared = np.clip(shared, min(low + 1, high), high - 1 if has_room else high)
    near = shared + (index[:48] % 3 - 1) if is_second and has_room else shared
    in_turn = np.column_stack([near, pairs[:48]]).ravel()
    return np.concatenate([in_turn, pairs[48:]])


def _floats_inside(given: Input, number: int, noise: Noise) -> Array:
    """Short fractions, which are ties and are equal in all inputs; then zero and small values.

    The range's own ends are left out, since they might make a whole result infinite.
    """
    low, high = ends_of(given)
    index = np.arange(40)
    fractions = np.ldexp(np.array([1.0, -1, 5, -5])[index % 4], -(index // 4))
    small = np.ldexp(1 + noise(index, 3), -2 - index // 2) * np.where(index % 2, low, high)
    from_zero = np.roll(np.append(0.0, small), 5 * number)  # so that two inputs are not zero in one element
    values = np.concatenate([fractions, from_zero])
    return values[(low < values) & (values < high)]


def with_extremes_last(given: Input, index: Array, values: Array) -> Array:
    """For a tensor with too few rows for hard ones. A lost tail then changes its maximum and its minimum."""
    (low, high), count = ends_of(given), math.prod(given.shape)
    has_rows = count >= 3 * math.prod(given.shape[-1:])
    if has_rows or not (len(places(count)) and DTYPES[given.dtype].is_float and math.isfinite(high - low)):
        return values
    middle, half = (low + high) / 2, (high - low) / 2
    values = middle + (values - middle) * (61 / 64)
    values[index == count - 2] = middle + half * (62 / 64)
    values[index == count - 1] = middle - half * (63 / 64)
    return values
