"""The cases that the flags of a run ask of one operator, before they are settled."""

from functools import lru_cache
from itertools import product
from typing import Iterator, List, Optional, Sequence

from npubench.cases.attributes import combinations, split_settings
from npubench.cases.cell_values import parse_seeds
from npubench.cases.sizes import sizes_of
from npubench.model.case import GENERATED_INPUTS, Case
from npubench.model.copying import replace
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.request import Request
from npubench.model.shapes import Shape

_BLANK = Case("", "", "", ())


@lru_cache(maxsize=64)
def dtypes_of(text: Optional[str]) -> List[str]:
    """An empty one stands for the operator's own."""
    return [""] if text is None else list(dict.fromkeys(parse_dtype(word).name for word in text.split(",")))


def variants_of(operator: Operator, asked: Optional[str]) -> Sequence[str]:
    if asked is None:
        return operator.variants
    if asked not in operator.variants:
        raise UsageError(f"there is no {operator.name}.{asked}.asc or .cu: check the variant's name and --ops-dir")
    return [asked]


def wishes(
    operator: Operator,
    request: Request,
    variant: Optional[str],
    size: Optional[Shape] = None,
    seed: Optional[int] = None,
) -> Iterator[Case]:
    """Each flag that is a list makes a sweep, unless a table gives `size` or `seed`."""
    inputs = request.inputs.lower() if request.inputs.lower() in GENERATED_INPUTS else request.inputs
    attributes = combinations(operator, split_settings(request.set)) if request.set else [_BLANK.attributes]
    seeds = parse_seeds(request.seed) if seed is None else [seed]
    for dtype in dtypes_of(request.dtype):
        sizes = [size] if size else sizes_of(request.size, operator, dtype or operator.dtypes[0])
        for shape, own, number, name in product(sizes, attributes, seeds, variants_of(operator, variant)):
            yield replace(
                _BLANK,
                op=operator.name,
                dtype=dtype,
                shape=shape or (),
                inputs=inputs,
                seed=number,
                rtol=request.rtol,
                atol=request.atol,
                max_ulp=request.max_ulp,
                attributes=own,
                range=request.range,
                variant=name,
            )
