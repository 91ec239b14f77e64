"""Which case is on screen: an item of the strip, with whatever the keys d, +, - and i have changed."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Optional, Tuple, Union

from npubench.model.case import GENERATED_INPUTS, Case, CaseOptions, make_case, takes_inputs
from npubench.model.dtypes import DTYPES, DType
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.shapes import Shape

_SIZES = (1, 64, 1 << 10, 4099, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26)
SCALING_SHAPES = tuple((1 << exponent,) for exponent in range(10, 21, 2))


@dataclass(frozen=True)
class Item:
    label: str
    operator: Operator
    case: Case  # as the command line or the case table gave it
    shape: Optional[Shape]  # as it was asked for, before `edge`, `all` or a reduction changed it


@dataclass(frozen=True)
class Choices:
    """None leaves an item as it was given."""

    given_shapes: Tuple[Shape, ...] = ()
    dtype: Optional[DType] = None
    shape: Optional[Shape] = None
    inputs: Optional[str] = None

    @property
    def changes_items(self) -> bool:
        return bool(self.dtype or self.shape or self.inputs)

    @lru_cache(maxsize=4096)  # noqa: B019  (there is one session, and an item's case is asked for at each repaint)
    def case_of(self, item: Item) -> Union[Case, str]:
        """The case, or why there is none."""
        given = item.case
        if not self.changes_items:
            return given
        options = CaseOptions(self.inputs or given.inputs, given.seed, given.rtol, given.atol, given.max_ulp)
        try:
            case = make_case(item.operator, self.dtype or DTYPES[given.dtype], self.shape or item.shape, options)
        except UsageError as error:
            return f"{error}. Press i for other inputs, or d for another dtype."
        return given if case.work == given.work else case

    def with_next_dtype(self, item: Item) -> "Choices":
        dtypes = list(DTYPES.values())
        return replace(self, dtype=dtypes[(dtypes.index(self.dtype or DTYPES[item.case.dtype]) + 1) % len(dtypes)])

    def with_next_inputs(self, item: Item) -> "Choices":
        kinds = list(dict.fromkeys((*GENERATED_INPUTS, item.case.inputs)))
        current = kinds.index(self.inputs) if self.inputs in kinds else kinds.index(item.case.inputs)
        following = kinds[current + 1 :] + kinds
        is_16_bit = (self.dtype or DTYPES[item.case.dtype]).size_bytes == 2
        usable = (kind for kind in following if kind != "all" or (is_16_bit and takes_inputs(item.operator, kind)))
        return replace(self, inputs=next(usable))

    def resized(self, item: Item, step: int) -> "Choices":
        current = math.prod(self.shape or item.shape or item.case.shape)
        ladder = sorted({*((size,) for size in _SIZES), *self.given_shapes}, key=math.prod, reverse=step < 0)
        return replace(self, shape=next((s for s in ladder if (math.prod(s) - current) * step > 0), self.shape))
