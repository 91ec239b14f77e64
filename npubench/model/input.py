"""What an entry says about one input tensor."""

from dataclasses import dataclass
from typing import Any, Callable, Optional, Tuple

from npubench.model.shapes import Shape


@dataclass(frozen=True)
class Input:
    shape: Shape
    dtype: str
    range: Optional[Tuple[float, float]] = None  # of the ordinary default values; for integers, with both ends
    # From a seeded numpy.random.Generator to the whole array. It also gets `shape` and `range`, if it names them.
    values: Optional[Callable[..., Any]] = None
    strides: Optional[Shape] = None  # as in Tensor
    layout: str = "ND"
    is_plain: bool = False  # uniform values in the range, and no hard ones: so it is when the case chose the range
    normal: Optional[Tuple[float, float]] = None  # the case chose a mean and a standard deviation
    # Makes the default values a stretch at a time: from this Input, its flat indices and `noise` to the values.
    # noise(indices, stream=0) is uniform in [0, 1), and depends only on its arguments, the input and the seed.
    formula: Optional[Callable[..., Any]] = None
