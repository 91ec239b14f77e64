"""What the check found: on one side, between the sides, and at single elements."""

from dataclasses import dataclass, field
from typing import Dict, Optional, Tuple

SHOWN_OUTPUTS = 8


@dataclass(frozen=True)
class Check:
    """The part of a side's result that the check fills in."""

    inputs_digest: Optional[str] = None  # of the input bytes and the attributes
    checked: Optional[int] = None
    failed: Optional[int] = None
    flushed: Optional[int] = None
    max_ulp: Optional[float] = None
    differences: Dict[str, int] = field(default_factory=dict)
    outputs: Tuple[float, ...] = ()  # the first values of the first output
    expected: Tuple[float, ...] = ()  # the reference's first values, where nothing ran


@dataclass(frozen=True)
class Trespass:
    """Bytes that a kernel changed, and must not."""

    tensor: str  # or "workspace"
    place: str  # before, past or inside
    first: int  # before and past count from the tensor's edge, where 1 is the nearest byte; inside is an offset
    last: int


@dataclass(frozen=True)
class Agreement:
    identical: int
    max_ulp: float
    total: Optional[int] = None


@dataclass(frozen=True)
class Output:
    """One side's value of one element."""

    value: float
    bits: str
    ulp: float
    ok: bool
    kind: Optional[str] = None


@dataclass(frozen=True)
class Element:
    index: int
    inputs: Tuple[float, ...]
    reference: float
    bits: str  # of the reference, rounded to the dtype
    npu: Optional[Output] = None
    cuda: Optional[Output] = None
