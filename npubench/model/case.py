"""A case: one operator, dtype, size, set of inputs and attributes, with the tolerances that it is held to."""

import math
import os
from dataclasses import dataclass, field
from typing import Any, List, Optional, Tuple

from npubench.model.call import Attributes
from npubench.model.origin import CaseOrigin
from npubench.model.shapes import Range, Shape

GENERATED_INPUTS = ("random", "edge", "all")
MAX_CASES = 100_000
REFUSED_SIZE = "the entry cannot take this size"


@dataclass(frozen=True)
class InputChoice:
    """What a table or a file fixes for one input. None leaves it as the entry has it."""

    shape: Optional[Shape] = None
    dtype: Optional[str] = None
    range: Optional[Range] = None
    normal: Optional[Range] = None  # a mean and a standard deviation
    members: Tuple[Shape, ...] = ()  # the shapes of a list of tensors
    is_absent: bool = False


@dataclass(frozen=True)
class Case:
    name: str
    op: str
    dtype: str
    shape: Shape
    inputs: str = "random"
    seed: int = 0
    rtol: Optional[float] = None
    atol: Optional[float] = None
    max_ulp: Optional[int] = None
    attributes: Attributes = field(default_factory=Attributes)  # those that differ from the entry's
    range: Optional[Range] = None  # of --range
    tensors: Tuple[InputChoice, ...] = ()  # in the order of the entry's inputs
    variant: str = ""
    largest_input: Optional[int] = None  # in elements, where the size does not say it
    source: str = ""  # a digest of what a case file says about it
    skipped: Optional[str] = None  # why a case file's case cannot run
    published_us: Optional[float] = field(default=None, compare=False)  # of a task's row, on an Ascend 950PR
    is_size_optional: bool = field(default=False, compare=False)  # we chose it, so the entry may refuse it
    origin: CaseOrigin = field(default=CaseOrigin.FLAGS, compare=False)

    def __hash__(self) -> int:
        return hash(self.name)  # it tells nearly all cases apart, and is much quicker than all fields

    @property
    def elements(self) -> int:
        return self.largest_input or math.prod(self.shape)

    @property
    def work(self) -> Tuple[Any, ...]:
        """What is computed, and by which kernel. Two cases with the same work may be compared, whatever their names."""
        return (*self.series, self.shape, self.tensors)

    @property
    def series(self) -> Tuple[Any, ...]:
        """What stays the same when only the size changes."""
        return self.op, self.variant, self.dtype, self.kind_of_inputs

    @property
    def kind_of_inputs(self) -> Tuple[Any, ...]:
        return self.inputs, self.seed, self.attributes, self.range, self.source

    @property
    def input_files(self) -> List[str]:
        return input_files(self.inputs)


def input_files(inputs: str) -> List[str]:
    if inputs in GENERATED_INPUTS:
        return []
    parts = [inputs] if os.path.isfile(inputs) else inputs.split(",")
    return [os.path.expanduser(part.strip()) for part in parts]
