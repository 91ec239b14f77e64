"""What the keys d, +, -, i, v and : have changed. It holds for every item of the operator list."""

import math
import re
from dataclasses import dataclass, replace
from typing import Optional, Sequence, Tuple, Union

from npubench.cases.attributes import combinations, split_settings, typed
from npubench.cases.case_request import CaseRequest
from npubench.cases.sizes import sizes_of
from npubench.model.call import Attributes
from npubench.model.case import GENERATED_INPUTS, Case
from npubench.model.dtypes import DTYPES
from npubench.model.operator import Operator
from npubench.model.shapes import Shape, as_matrix

_STEPS = (1, 64, 1 << 10, 4099, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26)
_SCALING_STEPS = tuple(1 << exponent for exponent in range(10, 21, 2))
Shown = Union[Case, CaseRequest]  # the request, where the operator refused it


@dataclass(frozen=True)
class Choices:
    """None leaves an item as it was given."""

    sizes: Optional[str] = None  # as --size or the user gave them
    dtype: Optional[str] = None
    shape: Optional[Shape] = None
    elements: Optional[int] = None  # a step of + and -, which each operator takes in its own rank
    inputs: Optional[str] = None
    variant: Optional[str] = None
    settings: Tuple[Tuple[str, str], ...] = ()  # attributes as they were typed; an operator takes those that it has

    @property
    def changes_items(self) -> bool:
        return self != Choices(self.sizes)

    def applied(self, given: CaseRequest, operator: Operator) -> CaseRequest:
        """Raises UsageError."""
        shape = _of_elements(self.elements, operator) if self.elements else self.shape
        tensors = tuple(replace(one, shape=None, members=()) if shape else one for one in given.tensors)
        return replace(
            given,
            dtype=self.dtype or given.dtype,
            shape=shape or given.shape,
            inputs=self.inputs or given.inputs,
            variant=self.variant if self.variant is not None and self.variant in operator.variants else given.variant,
            attributes=Attributes({**given.attributes, **combinations(operator, self.settings)[-1]}),
            tensors=tuple(replace(one, dtype=None) if self.dtype else one for one in tensors),
        )

    def with_next_dtype(self, case: Shown, operator: Operator) -> "Choices":
        return replace(self, dtype=_after(_dtype(case, operator), operator.dtypes))

    def with_next_variant(self, case: Shown, operator: Operator) -> "Choices":
        return replace(self, variant=_after(case.variant, operator.variants))

    def with_next_inputs(self, case: Shown, operator: Operator, given: str) -> "Choices":
        has_few_values = DTYPES[_dtype(case, operator)].size_bytes <= 2
        kinds = [kind for kind in GENERATED_INPUTS if kind != "all" or has_few_values]
        return replace(self, inputs=_after(case.inputs, list(dict.fromkeys((*kinds, given)))))

    def resized(self, case: Shown, operator: Operator, step: int) -> "Choices":
        """The next of the usual and the given sizes."""
        ladder = {count: replace(self, shape=None, elements=count) for count in _STEPS}
        ladder.update({math.prod(choice.shape or ()): choice for choice in self._given_sizes(case, operator)})
        current = self.elements or (math.prod(self.shape) if self.shape else case.elements)
        further = [count for count in sorted(ladder, reverse=step < 0) if (count - current) * step > 0]
        return ladder[further[0]] if further else self

    def for_scaling(self, case: Shown, operator: Operator) -> Sequence["Choices"]:
        given = self._given_sizes(case, operator)
        usual = [replace(self, shape=None, elements=count) for count in _SCALING_STEPS]
        return [replace(choice, inputs=GENERATED_INPUTS[0]) for choice in (given if len(given) > 1 else usual)]

    def _given_sizes(self, case: Shown, operator: Operator) -> Sequence["Choices"]:
        shapes = sizes_of(self.sizes, operator, _dtype(case, operator))
        return [replace(self, shape=shape, elements=None) for shape in shapes if shape]

    def with_typed(self, text: str, case: Shown, operator: Operator) -> "Choices":
        """A size, attributes or both, such as "78x250 epsilon=1e-5". An empty text undoes them. Raises UsageError."""
        if not text.strip():
            return replace(self, shape=None, elements=None, settings=())
        size, *words = re.split(r"(?:^|\s+)(?=\w+\s*=)", text.strip())
        settings = dict(split_settings(words))
        typed(operator, settings)
        earlier = tuple(setting for setting in self.settings if setting[0] not in settings)
        choices = replace(self, settings=(*earlier, *settings.items()))
        return replace(choices, sizes=size)._given_sizes(case, operator)[0] if size else choices


def _dtype(case: Shown, operator: Operator) -> str:
    return case.dtype or operator.dtypes[0]


def _after(current: str, options: Sequence[str]) -> str:
    return options[(options.index(current) + 1) % len(options) if current in options else 0]


def _of_elements(count: int, operator: Operator) -> Shape:
    """An operator that names its dimensions makes its own shape of a plain size."""
    rank = len(operator.shape)
    return (count,) if rank < 2 or operator.dimensions else (1,) * (rank - 2) + as_matrix(count)
