"""The float64 reference of a case, a block of output elements at a time."""

from dataclasses import dataclass
from typing import Callable, Iterator, List, Optional, Sequence

import numpy as np

from npubench.checking.bits import CHUNK, Array, every_value, values_of
from npubench.checking.inputs import Source
from npubench.model.case import Case
from npubench.model.dtypes import DTYPES, DType
from npubench.model.errors import SideError
from npubench.model.operator import Operator


@dataclass(frozen=True)
class Block:
    start: int
    reference: Array
    inputs: Sequence[Array] = ()  # as bits; a reduction shows none
    # From positions in the block to the reference there, had subnormal inputs been zero.
    flushed: Optional[Callable[[Array], Array]] = None
    slack: Optional[Array] = None  # how far the order of adding may move a sum


def reference_blocks(case: Case, operator: Operator, source: Source, checkpoint: Callable[[], None]) -> Iterator[Block]:
    blocks = _elementwise if operator.axis is None else _reduced
    return blocks(case, operator, DTYPES[case.dtype], source, checkpoint)


def _flush(values: Array, dtype: DType) -> Array:
    return np.where(abs(values) < dtype.min_normal, np.copysign(0.0, values), values)


@np.errstate(all="ignore")
def _evaluate(operator: Operator, *arguments: Array) -> Array:
    assert operator.reference
    try:
        return np.asarray(operator.reference(*arguments), np.float64)
    except (Exception, SystemExit) as error:  # it may be the user's own code
        raise SideError(f"the reference of {operator.name} raised {error!r}: mend {operator.name}.py") from error


def _elementwise(
    case: Case, operator: Operator, dtype: DType, source: Source, checkpoint: Callable[[], None]
) -> Iterator[Block]:
    # A long 16-bit tensor repeats its values, so each is worked out once.
    tabulate = operator.arity == 1 and dtype.size_bytes == 2 and case.elements > 1 << 17
    table = _evaluate(operator, every_value(dtype).copy()) if tabulate else None
    for start in range(0, case.elements, CHUNK):
        checkpoint()
        inputs = source(start, min(CHUNK, case.elements - start))

        def flushed(at: Array, inputs: List[Array] = inputs) -> Array:
            return _evaluate(operator, *(_flush(values_of(bits[at], dtype), dtype) for bits in inputs))

        if table is None:
            yield Block(start, _evaluate(operator, *(values_of(x, dtype) for x in inputs)), inputs, flushed)
        else:
            yield Block(start, table.take(inputs[0]), inputs, flushed)


def _reduced(
    case: Case, operator: Operator, dtype: DType, source: Source, checkpoint: Callable[[], None]
) -> Iterator[Block]:
    """Walks the matrix in tiles that are each one stretch of the file, and combines their results."""
    rows, columns = case.shape
    axis = operator.axis or 0
    steps = (max(CHUNK // columns, 1), min(columns, CHUNK))
    is_default = case.inputs == "random"

    def tile_results(line: int, place: int) -> List[Array]:
        checkpoint()
        row, column = (line, place) if axis == 1 else (place, line)
        shape = (min(steps[0], rows - row), min(steps[1], columns - column))
        tile = values_of(source(row * columns + column, shape[0] * shape[1])[0], dtype).reshape(shape)
        variants = [tile] if is_default else [tile, _flush(tile, dtype), abs(tile)]
        return [_evaluate(operator, values, axis) for values in variants]

    for line in range(0, case.shape[1 - axis], steps[1 - axis]):
        totals = tile_results(line, 0)
        for place in range(steps[axis], case.shape[axis], steps[axis]):
            totals = [_evaluate(operator, np.stack(pair), 0) for pair in zip(totals, tile_results(line, place))]
        if is_default:
            yield Block(line, totals[0])
        else:
            slack = case.shape[axis] * 2.0**-24 * totals[2] if operator.summed else None
            yield Block(line, totals[0], flushed=totals[1].take, slack=slack)
