"""The values on which ports go wrong, and the size of a case that holds them."""

import math
from typing import List, Optional, Sequence

from npubench.model.case import Case
from npubench.model.dtypes import DTYPES, DType
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.shapes import Shape
from npubench.operators.calls import arguments_of, flattened


def core_values(dtype: DType) -> List[float]:
    """Few enough that a default tensor has room for every pair. The most telling come first."""
    if not dtype.is_float:
        low, high = dtype.integer_range
        past_floats = (2**11 + 1, 2**24 + 1, 2**31, 2**53 + 1)  # which a detour through a narrower type changes
        wanted = (0, high, low, 1, -1, 2, high - 1, low + 1, *past_floats, *(-value for value in past_floats))
        return [value for value in dict.fromkeys(wanted) if low <= value <= high]
    ties = (dtype.epsilon / 2, 3 * dtype.epsilon / 2)  # when added to 1
    ends = (dtype.max_finite, -dtype.max_finite, dtype.min_subnormal, -dtype.min_subnormal)
    return [0.0, math.nan, -0.0, math.inf, -math.inf, 1.0, -1.0, *ends, 2.0, -2.0, 3.0, 0.5, *ties, dtype.min_normal]


def edge_values(dtype: DType, more: Sequence[float]) -> List[float]:
    values = core_values(dtype)
    if not dtype.is_float:
        return values
    step = dtype.epsilon
    values += [1.5, 2.5, 1 - step / 2, 1 + step, 0.5 - step / 4, 1 / step + 1, 1e-40, 1e-4]
    values += [math.sqrt(dtype.max_finite), dtype.min_normal - dtype.min_subnormal, *more]
    return list({repr(float(signed)): signed for value in values for signed in (value, -value)}.values())


def edges_of(operator: Operator, dtype: DType, ranges: Sequence[Optional[Sequence[float]]]) -> List[float]:
    return edge_values(dtype, [*operator.accuracy.edges, *(end for ends in ranges for end in ends or ())])


def takes_every_pair(operator: Operator) -> bool:
    return operator.is_short or operator.accuracy.elementwise


def shape_for(operator: Operator, dtype_name: str, asked: Optional[Shape], inputs: str) -> Shape:
    """`edge` and `all` repeat to fill a larger size, and outgrow a smaller one."""
    dtype, axis = DTYPES[dtype_name], operator.accuracy.pair_axis
    tensors = dict(flattened(arguments_of(operator, Case("", operator.name, dtype_name, operator.shape))))
    edges = len(edges_of(operator, dtype, [given.range for given in tensors.values()]))
    if inputs == "all":
        if len(tensors) != 1 or not takes_every_pair(operator) or dtype.size_bytes > 2:
            raise UsageError(
                f"`all` inputs cannot cover {operator.name} in {dtype.name}: "
                "use a unary operator with --dtype float16 or bfloat16"
            )
        needed = 2 * dtype.sign_bit
    elif takes_every_pair(operator):
        needed = edges ** min(len(tensors), 2)
    elif axis is not None:
        return (edges**2, 2) if axis else (2, edges**2)
    else:
        shape = asked if asked and len(operator.dimensions) in (0, len(asked)) else operator.shape
        return shape if math.prod(shape) >= 2 * edges else operator.shape
    return asked if asked and math.prod(asked) >= needed else (needed,)
