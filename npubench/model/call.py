"""The one description of a launch: named tensors and attributes."""

import math
from dataclasses import dataclass, field
from typing import Any, Dict, Optional, Tuple, Union

from npubench.model.dtypes import DTYPES
from npubench.model.shapes import Shape


class Attributes(Dict[str, Any]):
    """Never changed once it is made. A value is None, a bool, a number, a text, or a tuple of those."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self._text())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, dict) and self._text() == Attributes(other)._text()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def _text(self) -> str:
        """As text, NaN equals itself, and 1 differs from 1.0 and True."""
        return repr(sorted(self.items())) if self else ""


@dataclass(frozen=True)
class Tensor:
    """Its file holds raw little-endian values, dense and row-major, whatever `strides` and `layout` say."""

    name: str  # NAME.0, NAME.1 and so on for the members of a list
    dtype: str
    shape: Shape  # () for a single value
    strides: Optional[Shape] = None  # in elements: every kernel gets the values as such a view
    layout: str = "ND"  # ACL's name of the format in which an aclnn function gets them; NZ rearranges them

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def size_bytes(self) -> int:
        return self.elements * DTYPES[self.dtype].size_bytes

    @property
    def parameter(self) -> str:
        """Its own name, or that of its list."""
        return self.name.partition(".")[0]


@dataclass(frozen=True)
class Call:
    """An output with the name of an input is computed in place."""

    inputs: Tuple[Tensor, ...] = ()
    outputs: Tuple[Tensor, ...] = ()
    attributes: Attributes = field(default_factory=Attributes)
    parameters: Tuple[str, ...] = ()  # the inputs' and then the outputs', each once, with those that are None

    @property
    def traffic_bytes(self) -> int:
        return sum(tensor.size_bytes for tensor in (*self.inputs, *self.outputs))

    @property
    def elements(self) -> int:
        """Of the largest tensor."""
        return max((tensor.elements for tensor in (*self.inputs, *self.outputs)), default=0)

    def argument(self, parameter: str) -> Union[None, Tensor, Tuple[Tensor, ...]]:
        """A tensor, a list of them, or None for an optional one that is left out."""
        found = {tensor.name: tensor for tensor in (*self.outputs, *self.inputs) if tensor.parameter == parameter}
        return found.get(parameter) or tuple(found.values()) or None
