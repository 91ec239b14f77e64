"""The ordinary values of a generated input. Any stretch can be made by itself."""

import math
import zlib
from typing import Any, Tuple

import numpy as np

from npubench.checking.bits import Array
from npubench.model.dtypes import DTYPES
from npubench.model.errors import UsageError
from npubench.model.input import Input


class Noise:
    """Uniform values in [0, 1), the same on every machine. Each depends only on its index, a stream and the key."""

    def __init__(self, *key: int) -> None:
        self._key = key

    def bits(self, index: Array, stream: int = 0) -> Array:
        """32 random bits for each index."""
        key = np.uint32(zlib.crc32(f"{self._key} {stream}".encode()))
        bits = index.astype(np.uint32, copy=False) * np.uint32(0x9E3779B1) + key
        for multiplier in (0x85EBCA6B, 0xC2B2AE35):  # MurmurHash3's
            bits ^= bits >> 16
            bits *= np.uint32(multiplier)
            bits ^= key
        return bits ^ bits >> 16

    def wide_bits(self, index: Array) -> Array:
        return self.bits(index).astype(np.uint64) << np.uint64(32) | self.bits(index, 9)

    def __call__(self, index: Array, stream: int = 0) -> Array:
        return (self.bits(index, stream) >> 1).view(np.int32) * 2.0**-31


def range_of(given: Input) -> Tuple[float, float]:
    return given.range or ((-1, 1) if DTYPES[given.dtype].is_float else (-100, 100))


def ordinary_values(given: Input, index: Array, noise: Noise) -> Array:
    dtype = DTYPES[given.dtype]
    if given.normal:
        values = np.sqrt(-2 * np.log1p(-noise(index))) * np.cos(2 * np.pi * noise(index, 1))
        values = given.normal[0] + given.normal[1] * values
        return values if dtype.is_float else np.clip(values, *np.nextafter(dtype.integer_range, 0))
    if given.formula and not given.is_plain:
        return given.formula(given, index, noise)
    return _floats(given, index, noise) if dtype.is_float else _integers(given, index, noise)


def _floats(given: Input, index: Array, noise: Noise) -> Array:
    """As in cann-bench, a NaN end makes half the values NaN, and an infinite one a twentieth infinite."""
    (low, high), share = ends_of(given), noise(index)
    if given.dtype == "float64":  # 31 random bits would leave half of the fraction empty
        share += noise(index, 2) * 2.0**-31
    if math.isnan(low) or math.isnan(high):
        return np.where(noise(index, 1) < 0.5, math.nan, 2 * share - 1)
    if low == high:
        return np.full(len(index), float(low))
    bottom = min(high, 1) - 2 if math.isinf(low) else low
    top = max(low, -1) + 2 if math.isinf(high) else high
    values = bottom + share * (top - bottom)
    count = math.prod(given.shape)
    if math.isinf(low):
        values[index < max(count // 20, 1)] = low
    if math.isinf(high):
        values[index >= count - max(count // 20, 1)] = high
    return values


def ends_of(given: Input) -> Tuple[Any, Any]:
    """The ends of the part of its range that its dtype holds. An infinite end of a float's range stays."""
    if DTYPES[given.dtype].is_float:
        largest = min(DTYPES[given.dtype].max_finite, 1e307)
        low, high = (min(max(end, -largest), largest) if math.isfinite(end) else end for end in range_of(given))
        return low, high
    (low, high), (least, most) = range_of(given), DTYPES[given.dtype].integer_range
    low, high = math.ceil(min(most, max(least, low))), math.floor(max(least, min(most, high)))
    if low > high:
        raise UsageError(f"the range {given.range} holds no {given.dtype}: widen it")
    return low, high


def _integers(given: Input, index: Array, noise: Noise) -> Array:
    low, high = ends_of(given)
    if high - low < 1 << 16:
        return low + (noise(index) * (high - low + 1)).astype(np.int64)
    offsets = noise.wide_bits(index) % np.uint64(min(high - low + 1, 2**64 - 1))
    return (offsets + np.uint64(low % 2**64)).view(np.int64)
