"""What an entry says about one input tensor."""

from dataclasses import dataclass
from typing import Any, Callable, Optional, Tuple

from npubench.model.shapes import Shape


@dataclass(frozen=True)
class Input:
    shape: Shape
    dtype: str
    range: Optional[Tuple[float, float]] = None  # of the ordinary default values; for integers, with both ends
    values: Optional[Callable[..., Any]] = None  # from a seeded numpy.random.Generator to the whole array
    strides: Optional[Shape] = None  # as in Tensor
    layout: str = "ND"
    is_plain: bool = False  # the case chose the range: uniform values in it, and no hard ones
    normal: Optional[Tuple[float, float]] = None  # the case chose a mean and a standard deviation
