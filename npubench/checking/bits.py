"""Tensors as raw bits: values to a dtype and back, and the distance between two values in ULP."""

from typing import Any

import numpy as np

from npubench.checking import float8
from npubench.model.dtypes import BFLOAT16, BOOL, DType

Array = Any  # numpy.typing.NDArray cannot be subscripted on Python 3.8 with the oldest NumPy
CHUNK = 1 << 15  # elements at a time: the temporaries of one step stay in the processor's cache

# Once glibc has freed one large block, it stops handing each chunk's temporaries back to the kernel.
# That halves the time of a large case.
np.empty(16 << 20, np.uint8)


def storage(dtype: DType) -> "np.dtype[Any]":
    return np.dtype(f"<u{dtype.size_bytes}")


@np.errstate(all="ignore")
def round_to(values: Array, dtype: DType) -> Array:
    """Rounds once, ties to even. Every NaN becomes the canonical one. Integers never go through floats."""
    if not dtype.is_float:
        return (np.rint(values) if values.dtype.kind == "f" else values).astype(dtype.name).view(storage(dtype))
    if dtype is BFLOAT16:
        single = values.astype(np.float32)
        wide = single.view(np.uint32)
        bits = ((wide + (0x7FFF + (wide >> 16 & 1))) >> 16).astype(np.uint16)
        # Where float32 itself rounded onto a tie, the float64 value knows which way to go.
        ties = np.flatnonzero(wide.astype(np.uint16) == 0x8000)
        false_ties = ties[single[ties] != values[ties]]
        bits[false_ties] = (wide[false_ties] >> 16) + (abs(values[false_ties]) > abs(single[false_ties]))
    elif dtype.is_float8:
        bits = float8.bits_of(values.astype(np.float64), dtype)
    else:
        bits = values.astype(dtype.name).view(storage(dtype))
    bits[np.isnan(values)] = dtype.nan_bits
    return bits


@np.errstate(all="ignore")
def values_of(bits: Array, dtype: DType) -> Array:
    """A new array, as a reference gets it: float64 for floats, else the dtype's own."""
    return np.array(natural(bits, dtype), np.float64 if dtype.is_float else None)


def natural(bits: Array, dtype: DType) -> Array:
    """The values in the smallest NumPy type that holds them: float32 for bfloat16 and float8."""
    if dtype.is_float8:
        return float8.as_float32(bits, dtype)
    if dtype is BFLOAT16:
        return (bits.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return bits != 0 if dtype is BOOL else bits.view(dtype.name)


def magnitude(bits: Array, dtype: DType) -> Array:
    return bits & (dtype.sign_bit - 1)


def is_nan(bits: Array, dtype: DType) -> Array:
    if not dtype.has_infinity:
        return magnitude(bits, dtype) == dtype.nan_bits
    return (magnitude(bits, dtype) > dtype.infinity_bits) & dtype.is_float


def is_subnormal(bits: Array, dtype: DType) -> Array:
    return (magnitude(bits, dtype) > 0) & (magnitude(bits, dtype) < 1 << dtype.fraction_bits)


def is_marker(bits: Array, dtype: DType) -> Array:
    """Any integer may be a result, so none counts."""
    if dtype is BOOL or not dtype.has_marker:
        return (bits == dtype.marker) & dtype.has_marker
    return (bits & (dtype.sign_bit - 1 - dtype.quiet_bit)) == dtype.marker


def is_unwritten(bits: Array, right_bits: Array, dtype: DType) -> Array:
    """Where NaN is right, a quiet one is no marker: a library may make its NaN from the bits of the input."""
    if not dtype.has_marker:
        return bits == unlike(right_bits, dtype)
    return is_marker(bits, dtype) & ((magnitude(bits, dtype) == dtype.marker) | ~is_nan(right_bits, dtype))


def unlike(bits: Array, dtype: DType) -> Array:
    """What an output without a marker starts as: far from the right values, whatever those are."""
    if dtype.is_float8:
        may_be_nan = magnitude(bits, dtype) >= dtype.nan_bits - 1  # a cast need not saturate
        return np.where(may_be_nan, 1, dtype.marker).astype(storage(dtype))
    return bits ^ storage(dtype).type(dtype.marker)


def without_subnormals(values: Array, dtype: DType) -> Array:
    if dtype.is_float8 or not dtype.is_float:  # a wider type holds float8's subnormals as normal numbers
        return values
    return np.where(abs(values) < dtype.min_normal, np.copysign(0.0, values), values)


def typical_size(values: Array) -> float:
    """Of those that are finite and not zero. Near zero, a median alone could be all cancellation."""
    sizes = np.sort(abs(values[np.isfinite(values) & (values != 0)].astype(np.float64)))
    if not len(sizes):
        return 0.0
    median, upper_quartile = sizes[len(sizes) // 2], sizes[len(sizes) * 3 // 4]
    return float(min(upper_quartile, max(median, 1)))


def ulp_distance(one: Array, other: Array, dtype: DType) -> Array:
    """Steps from value to value. Both zeros are one point, NaNs too, infinitely far from the rest."""
    sign = storage(dtype).type(dtype.sign_bit)

    def position(bits: Array) -> Array:
        if dtype.is_float:
            return np.where(bits >= sign, sign - magnitude(bits, dtype), sign + bits)
        return bits ^ sign if dtype.integer_range[0] else bits

    here, there = position(one), position(other)
    distance = (np.maximum(here, there) - np.minimum(here, there)).astype(np.float64)
    one_nan, other_nan = is_nan(one, dtype), is_nan(other, dtype)
    distance[one_nan | other_nan] = np.inf
    distance[one_nan & other_nan] = 0
    return distance


def whole(ulp: float) -> float:
    return int(ulp) if ulp < np.inf else np.inf


def numbers(values: Array) -> "list[float]":
    """For a record: Python's floats, or its ints."""
    return (values.astype(np.uint8) if values.dtype == bool else values).tolist()


def hex_of(bits: int, dtype: DType) -> str:
    return f"{int(bits):0{2 * dtype.size_bytes}x}"
