"""What the flags, a table's row or the keys ask of one operator. `making.make_case` turns that into a case."""

import math
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import product
from typing import Iterator, List, Optional, Sequence, Tuple

from npubench.cases.attributes import combinations, split_settings
from npubench.cases.cell_values import parse_seeds
from npubench.cases.sizes import sizes_of, tail_sizes
from npubench.model.call import Attributes
from npubench.model.case import GENERATED_INPUTS, Case, InputChoice
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.origin import CaseOrigin
from npubench.model.request import Request
from npubench.model.shapes import Range, Shape


@dataclass(frozen=True)
class CaseRequest:
    """Each field becomes the case's field of that name."""

    dtype: Optional[str] = None  # None: the entry's own, or that of the input files
    shape: Optional[Shape] = None  # likewise
    inputs: str = "random"
    seed: int = 0
    rtol: Optional[float] = None
    atol: Optional[float] = None
    max_ulp: Optional[int] = None
    attributes: Attributes = field(default_factory=Attributes)
    range: Optional[Range] = None
    tensors: Tuple[InputChoice, ...] = ()
    variant: str = ""
    is_size_optional: bool = False
    origin: CaseOrigin = CaseOrigin.FLAGS

    @staticmethod
    def of(case: Case) -> "CaseRequest":
        return CaseRequest(**{own.name: getattr(case, own.name) for own in fields(CaseRequest)})

    @property
    def elements(self) -> int:
        return math.prod(self.shape or ())


@lru_cache(maxsize=64)
def _dtypes_of(text: Optional[str]) -> List[Optional[str]]:
    return [None] if text is None else list(dict.fromkeys(parse_dtype(word).name for word in text.split(",")))


def _variants_of(operator: Operator, asked: Optional[str]) -> Sequence[str]:
    if asked is None:
        return operator.variants
    if asked not in operator.variants:
        raise UsageError(f"there is no {operator.name}.{asked}.asc or .cu: check the variant's name and --ops-dir")
    return [asked]


def case_requests(
    operator: Operator,
    request: Request,
    variant: Optional[str],
    size: Optional[Shape] = None,
    seed: Optional[int] = None,
) -> Iterator[CaseRequest]:
    """Each flag that is a list makes a sweep, unless a table gives `size` or `seed`."""
    inputs = request.inputs.lower() if request.inputs.lower() in GENERATED_INPUTS else request.inputs
    attributes = combinations(operator, split_settings(request.set)) if request.set else [Attributes()]
    seeds = parse_seeds(request.seed) if seed is None else [seed]
    for dtype in _dtypes_of(request.dtype):
        sizes = [size] if size else sizes_of(request.size, operator, dtype or operator.dtypes[0])
        tails = tail_sizes(operator, dtype or operator.dtypes[0]) if "tails" in str(request.size).lower() else []
        for shape, own, number, name in product(sizes, attributes, seeds, _variants_of(operator, variant)):
            yield CaseRequest(
                dtype=dtype,
                shape=shape,
                inputs=inputs,
                seed=number,
                rtol=request.rtol,
                atol=request.atol,
                max_ulp=request.max_ulp,
                attributes=own,
                range=request.range,
                variant=name,
                is_size_optional=shape in tails and not size,
                origin=CaseOrigin.TABLE if request.cases else CaseOrigin.FLAGS,
            )
