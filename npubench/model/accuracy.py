"""What an entry says about the check. Each field here is a field of an entry."""

from dataclasses import dataclass
from typing import Any, Callable, NamedTuple, Optional, Tuple, Union


class Selection(NamedTuple):
    """An index output that is judged by the values which it picks from an input."""

    output: str
    input: str
    axis: Any  # a number, the name of an attribute that holds it, or None for the flattened input


@dataclass(frozen=True)
class Accuracy:
    exact: bool = False  # the result must equal the rounded reference
    rtol: Optional[float] = None
    # Replaces the floor. A function is called like the reference, and returns the floor of each element.
    atol: Union[None, float, Callable[..., Any]] = None
    integer_atol: Tuple[Tuple[str, float], ...] = ()  # how far off an integer output may be, by its dtype
    npu_widening: Optional[Callable[..., float]] = None  # from the dtype and attributes to a factor on rtol and floor
    selects: Tuple[Selection, ...] = ()
    zero_sign: bool = True  # whether +0 and -0 differ
    halves_are_ties: bool = False  # it rounds to whole numbers, so a FAIL at a half is named as a tie
    edges: Tuple[float, ...] = ()  # more edge values
    pair_axis: Optional[int] = None  # `edge` is a matrix with each pair of edge values along this axis
    # True: default inputs reach across the whole dtype. False: they are plain. None: true if it is elementwise.
    hard_inputs: Optional[bool] = None
    input_limit: float = float("inf")  # no finite default input is larger
    limit_reason: str = ""  # what a FAIL beyond that limit says
    elementwise: bool = False  # the reference may get flat pieces, after broadcasting; a user's must prove it
    reads_slices: bool = False  # the reference asks its inputs only for `shape` and slices, so no size is too large
