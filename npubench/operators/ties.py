"""Indices that pick equal values, as those of a top-k or a sort may."""

from typing import Any, Optional

import numpy as np

Array = Any


def fits(source_shape: "tuple[int, ...]", axis: Optional[int], indices_shape: "tuple[int, ...]") -> bool:
    """Whether they can be indices along that axis, with or without it in their shape. None is the flattened source."""
    if axis is None:
        return True
    if not -len(source_shape) <= axis < len(source_shape):
        return False
    axis %= len(source_shape)
    others = source_shape[:axis] + source_shape[axis + 1 :]
    return others in (indices_shape, indices_shape[:axis] + indices_shape[axis + 1 :])


def lanes_of(source_shape: "tuple[int, ...]", axis: Optional[int], values: Array) -> Array:
    """The source or its indices, with that axis last."""
    if axis is None or not source_shape:
        return values.reshape(-1)
    axis %= len(source_shape)
    return np.moveaxis(values.reshape(*source_shape[:axis], -1, *source_shape[axis + 1 :]), axis, -1)


def repeats(lanes: Array) -> Array:
    """For each lane of indices, whether it has one twice."""
    return (np.diff(np.sort(lanes), axis=-1) == 0).any(-1, keepdims=True)


def with_ties(source: Array, axis: Optional[int], expected: Array, got: Array, is_running: bool) -> Array:
    """The expected indices, with each of `got` that picks the same value.

    No index may repeat. A running maximum may repeat one, but it cannot look ahead.
    """
    values, right, given = (lanes_of(source.shape, axis, array) for array in (source, expected, got))
    last = np.arange(values.shape[-1]) if is_running else values.shape[-1] - 1
    picked, wanted = (np.take_along_axis(values, np.clip(x.astype(np.int64), 0, last), -1) for x in (given, right))
    is_inside = (given >= 0) & (given <= last) & (right >= 0) & (right <= last)
    is_tied = is_inside & ((picked == wanted) | ((picked != picked) & (wanted != wanted)))
    if not is_running:
        is_tied &= ~repeats(given)
    best = np.where(is_tied, given, right)
    return (best if axis is None or not source.ndim else np.moveaxis(best, -1, axis)).reshape(expected.shape)
