"""What the check found: on one side, between the sides, and at single elements."""

from dataclasses import dataclass, field
from typing import Dict, Optional, Tuple

from npubench.model.shapes import Shape

SHOWN_OUTPUTS = 8


@dataclass(frozen=True)
class WrongMap:
    """An output as (all leading dimensions) x (the last one), cut into rows x columns equal cells."""

    tensor: str
    shape: Shape
    rows: int
    columns: int
    shares: Tuple[int, ...]  # each cell's percent of wrong elements, rounded up


@dataclass(frozen=True)
class Band:
    """The elements whose input lies from `low` to `high`. Both ends are the same for zero, an infinity and NaN."""

    low: float
    high: float
    max_ulp: float
    checked: int
    failed: int


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Check:
    """The part of a side's result that the check fills in."""

    inputs_digest: Optional[str] = None  # of the input bytes and the attributes
    checked: Optional[int] = None
    failed: Optional[int] = None
    flushed: Optional[int] = None
    max_ulp: Optional[float] = None
    tolerance_used: Optional[float] = None  # by the worst element, as a share; above 1 it is wrong
    differences: Dict[str, int] = field(default_factory=dict)
    outputs: Tuple[float, ...] = ()  # the first values of the first output
    expected: Tuple[float, ...] = ()  # the reference's first values, where nothing ran
    tolerance: Optional[str] = None  # the first output's rule, in a few words
    # Counts of elements that are 0, 1, 2-3, 4-7 ... ULP off. The rest of `checked` are infinitely far.
    ulp_histogram: Tuple[int, ...] = ()
    # These describe the first output that is wrong.
    pattern: Optional[str] = None
    wrong_map: Optional[WrongMap] = None
    error_input: Optional[str] = None  # the input of error_by_input
    error_by_input: Tuple[Band, ...] = ()


@dataclass(frozen=True)
class StrayWrite:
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
    """The values of an integer tensor are ints."""

    index: int  # flat, in its tensor
    inputs: Tuple[float, ...]  # of those that have a value at the same place
    reference: float
    bits: str  # of the reference, rounded to the dtype
    npu: Optional[Output] = None
    cuda: Optional[Output] = None
    tensor: str = "out"
    coordinates: Tuple[int, ...] = ()
