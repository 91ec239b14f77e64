"""Tensors as raw bits: float64 to a dtype and back, and the distance between two values in ULP."""

from functools import lru_cache
from typing import Any

import numpy as np

from npubench.model.dtypes import FLOAT16, FLOAT32, DType

Array = Any  # numpy.typing.NDArray cannot be subscripted on Python 3.8 with the oldest NumPy
CHUNK = 1 << 15  # elements at a time: the temporaries of one step stay in the processor's cache

# Once glibc has freed one large block, it stops handing each chunk's temporaries back to the kernel.
# That halves the time of a large case.
np.empty(16 << 20, np.uint8)


def storage(dtype: DType) -> "np.dtype[Any]":
    return np.dtype(f"<u{dtype.size_bytes}")


@np.errstate(all="ignore")
def round_to(values: Array, dtype: DType) -> Array:
    """Rounds float64 values once, ties to even. Every NaN becomes the canonical one."""
    if dtype is FLOAT32:
        bits = values.astype(np.float32).view(np.uint32)
    elif dtype is FLOAT16:
        bits = values.astype(np.float16).view(np.uint16)
    else:
        single = values.astype(np.float32)
        wide = single.view(np.uint32)
        bits = ((wide + (0x7FFF + (wide >> 16 & 1))) >> 16).astype(np.uint16)
        # Where float32 itself rounded onto a tie, the float64 value knows which way to go.
        false_ties = np.flatnonzero((wide.astype(np.uint16) == 0x8000) & (single != values))
        outward = abs(values[false_ties]) > abs(single[false_ties])
        bits[false_ties] = (wide[false_ties] >> 16) + outward
    bits[np.isnan(values)] = dtype.infinity_bits | dtype.quiet_bit
    return bits


@np.errstate(all="ignore")
def values_of(bits: Array, dtype: DType) -> Array:
    return natural(bits, dtype).astype(np.float64)


def natural(bits: Array, dtype: DType) -> Array:
    """The values in the smallest NumPy type that holds them: float32 for bfloat16."""
    if dtype is FLOAT16:
        return bits.view(np.float16)
    return (bits if dtype is FLOAT32 else bits.astype(np.uint32) << 16).view(np.float32)


def magnitude(bits: Array, dtype: DType) -> Array:
    return bits & (dtype.sign_bit - 1)


def is_nan(bits: Array, dtype: DType) -> Array:
    return magnitude(bits, dtype) > dtype.infinity_bits


def is_marker(bits: Array, dtype: DType) -> Array:
    return (bits & (dtype.sign_bit - 1 - dtype.quiet_bit)) == dtype.marker


def ulp_distance(one: Array, other: Array, dtype: DType) -> Array:
    """Steps from value to value. Both zeros are one point, NaNs too, infinitely far from the rest."""

    def position(bits: Array) -> Array:
        steps = magnitude(bits, dtype).astype(np.float64)
        return np.where(bits >= dtype.sign_bit, -steps, steps)

    one_nan, other_nan = is_nan(one, dtype), is_nan(other, dtype)
    distance = abs(position(one) - position(other))
    distance[one_nan | other_nan] = np.inf
    distance[one_nan & other_nan] = 0
    return distance


@lru_cache(maxsize=None)
def every_value(dtype: DType) -> Array:
    return values_of(np.arange(1 << 16, dtype=np.uint16), dtype)


def hex_of(bits: int, dtype: DType) -> str:
    return f"{int(bits):0{2 * dtype.size_bytes}x}"
