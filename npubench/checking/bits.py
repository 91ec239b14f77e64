"""Tensors as raw bits: values to a dtype and back, and the distance between two values in ULP."""

from typing import Any

import numpy as np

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
    else:
        bits = values.astype(dtype.name).view(storage(dtype))
    bits[np.isnan(values)] = dtype.infinity_bits | dtype.quiet_bit
    return bits


@np.errstate(all="ignore")
def values_of(bits: Array, dtype: DType) -> Array:
    """A new array, as a reference gets it: float64 for floats, else the dtype's own."""
    return np.array(natural(bits, dtype), np.float64 if dtype.is_float else None)


def natural(bits: Array, dtype: DType) -> Array:
    """The values in the smallest NumPy type that holds them: float32 for bfloat16."""
    if dtype is BFLOAT16:
        return (bits.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return bits != 0 if dtype is BOOL else bits.view(dtype.name)


def magnitude(bits: Array, dtype: DType) -> Array:
    return bits & (dtype.sign_bit - 1)


def is_nan(bits: Array, dtype: DType) -> Array:
    return (magnitude(bits, dtype) > dtype.infinity_bits) & dtype.is_float


def is_marker(bits: Array, dtype: DType) -> Array:
    """Any integer may be a result, so none counts."""
    if not dtype.is_float:
        return (bits == dtype.marker) & (dtype is BOOL)
    return (bits & (dtype.sign_bit - 1 - dtype.quiet_bit)) == dtype.marker


def is_unwritten(bits: Array, right_bits: Array, dtype: DType) -> Array:
    """Where NaN is right, a quiet one is no marker: a library may make its NaN from the bits of the input."""
    if not (dtype.is_float or dtype is BOOL):
        return bits == unlike(right_bits, dtype)
    return is_marker(bits, dtype) & ((magnitude(bits, dtype) == dtype.marker) | ~is_nan(right_bits, dtype))


def unlike(bits: Array, dtype: DType) -> Array:
    """What an integer output starts as: far from the right values, whatever those are."""
    return bits ^ storage(dtype).type(dtype.marker)


def without_subnormals(values: Array, dtype: DType) -> Array:
    return np.where(abs(values) < dtype.min_normal, np.copysign(0.0, values), values) if dtype.is_float else values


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
