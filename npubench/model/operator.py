"""What the project knows about one operator. The catalogue and users' entries are made of these."""

import re
from dataclasses import dataclass
from typing import Any, Callable, Optional, Tuple

from npubench.model.errors import UsageError

# build.sh passes an operator's name through `eval`, and the aclnn name goes into C++ source.
NAME = re.compile(r"[A-Za-z0-9_]+\Z")


@dataclass(frozen=True)
class Span:
    """Where one operand's default inputs lie."""

    low: float
    high: float
    mirrored: bool = False  # half of the values are negated
    geometric: bool = False  # spread evenly over the exponents


@dataclass(frozen=True)
class OperatorSpec:
    """The facts that a side needs. They are plain data, so they can travel to another machine."""

    name: str
    arity: int = 0  # 0 for a program that brings its own inputs
    axis: Optional[int] = None  # the axis that a reduction removes
    aclnn: str = ""  # default: aclnn and the name in CamelCase
    alpha: Optional[float] = None  # the scalar that aclnnAdd and aclnnSub take
    swapped: bool = False  # aclnn takes y first
    summed: bool = False  # a reduction that adds, so its rounding depends on the order
    folders: Tuple[str, ...] = ()  # of ops-math, for --ops=; the first holds the examples
    first_release: str = "9.0"  # of ops-math with an Ascend950 kernel
    vector_cycles: Optional[float] = None  # a core's, for 64 float32 elements; None if unpublished

    def __post_init__(self) -> None:
        for word in (self.name, self.api, *self.folders):
            if not NAME.match(word):
                raise UsageError(f"{word!r} cannot name an operator: use letters, digits and underscores")

    @property
    def api(self) -> str:
        return self.aclnn or "aclnn" + "".join(word.capitalize() for word in self.name.split("_"))

    @property
    def api_stem(self) -> str:
        """pow_tensor_tensor for aclnnPowTensorTensor: it names the header and the stock example."""
        return re.sub(r"(?<!^)([A-Z])", r"_\1", self.api[len("aclnn") :]).lower()

    @property
    def build_folders(self) -> Tuple[str, ...]:
        return self.folders or (self.name,)


@dataclass(frozen=True)
class Operator(OperatorSpec):
    # From float64 arrays, one an operand, to a float64 array. A reduction's also takes the axis.
    reference: Optional[Callable[..., Any]] = None
    domain: Tuple[Span, ...] = ()  # one an operand
    plant: Optional[Callable[..., Any]] = None  # rewrites every eighth default input, to make ties
    edges: Tuple[float, ...] = ()  # added to --inputs edge
    exact: bool = False  # must equal the rounded reference
    zero_sign: bool = True  # whether +0 and -0 differ
    halves_are_ties: bool = False  # it rounds to the nearest integer
    source: str = ""  # the path of a user's entry
    source_digest: str = ""  # of that file, so that an edit is noticed
