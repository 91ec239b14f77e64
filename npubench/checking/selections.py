"""Index outputs that are judged by the values that they pick: an entry's `selects`."""

from typing import Callable, Iterator, Mapping, Optional, Sequence

import numpy as np

from npubench.checking.bits import Array
from npubench.model.accuracy import Selection
from npubench.model.call import Tensor
from npubench.model.dtypes import BOOL, DTYPES
from npubench.model.shapes import format_shape
from npubench.operators import ties

ReadInput = Callable[[str], Array]


def misfit(selection: Selection, inputs: Mapping[str, Tensor], outputs: Sequence[Tensor]) -> Optional[str]:
    """What is wrong with the entry's field, in words."""
    output = next((tensor for tensor in outputs if tensor.name == selection.output), None)
    if not output:
        return f"names {selection.output}, which is no output: use one of {', '.join(x.name for x in outputs)}"
    if selection.input not in inputs:
        return f"names {selection.input}, which is no input: use one of {', '.join(inputs)}"
    if not _holds_indices(output):
        return f"names {output.name}, which is {output.dtype}: give it an integer dtype in output_dtypes"
    source = inputs[selection.input]
    if not (selection.axis is None or type(selection.axis) is int):
        return f"has the axis {selection.axis!r}: give a number, None, or an attribute that holds one"
    if not ties.fits(source.shape, selection.axis, output.shape):
        shapes = f"{output.name} is {format_shape(output.shape)} and {source.name} {format_shape(source.shape)}"
        return f"has the axis {selection.axis}, but {shapes}: they may differ only along it"
    return None


def closest_indices(selection: Selection, read: ReadInput, expected: Array, got: Array) -> Array:
    """The expected indices, with each of the kernel's that is right too."""
    source = read(selection.input)
    right = ties.lanes_of(source.shape, selection.axis, expected)
    is_as_long = right.size == source.size
    is_running = is_as_long and ties.repeats(right).any() and (right <= np.arange(right.shape[-1])).all()
    return ties.with_ties(source, selection.axis, expected, got, bool(is_running))


def explanation(
    output: Tensor,
    selection: Optional[Selection],
    inputs: Mapping[str, Tensor],
    read: ReadInput,
    expected: Array,
    got: Array,
) -> Optional[str]:
    """For a wrong integer output: that it repeats an index, or that the entry lacks only `selects`."""
    if selection:
        shape = inputs[selection.input].shape
        given, right = (ties.repeats(ties.lanes_of(shape, selection.axis, x)) for x in (got, expected))
        count = int((given & ~right).sum())
        return f"{count:,} row(s) of {output.name} repeat an index" if count else None
    if expected.min() < 0:
        return None
    for guess in _guesses(output, inputs):
        if np.array_equal(closest_indices(guess, read, expected, got), got):
            field = f'selects = {{"{guess.output}": ("{guess.input}", {guess.axis})}}'
            return f"these indices pick equal values of {guess.input}: if any of them will do, add {field} to the entry"
    return None


def _holds_indices(tensor: Tensor) -> bool:
    return not DTYPES[tensor.dtype].is_float and DTYPES[tensor.dtype] is not BOOL


def _guesses(output: Tensor, inputs: Mapping[str, Tensor]) -> Iterator[Selection]:
    if not _holds_indices(output):
        return
    for name, source in inputs.items():
        axes = [axis for axis in range(-1, -len(source.shape) - 1, -1) if ties.fits(source.shape, axis, output.shape)]
        yield from (Selection(output.name, name, axis) for axis in axes)
        if not axes and len(output.shape) < 2:
            yield Selection(output.name, name, None)
