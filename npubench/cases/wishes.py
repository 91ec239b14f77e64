"""The cases that the flags of a run ask of one operator, before they are settled."""

from itertools import product
from typing import Iterator, List, Optional, Sequence

from npubench.cases.attributes import combinations, split_settings
from npubench.cases.cell_values import parse_seeds
from npubench.cases.sizes import sizes_of
from npubench.model.call import Attributes
from npubench.model.case import GENERATED_INPUTS, Case
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.request import Request


def dtypes_of(text: Optional[str]) -> List[str]:
    """An empty one stands for the operator's own."""
    return [""] if text is None else list(dict.fromkeys(parse_dtype(word).name for word in text.split(",")))


def variants_of(operator: Operator, asked: Optional[str]) -> Sequence[str]:
    if asked is None:
        return operator.variants
    if asked not in operator.variants:
        raise UsageError(f"there is no {operator.name}.{asked}.asc or .cu: check the variant's name and --ops-dir")
    return [asked]


def wishes(operator: Operator, request: Request, variant: Optional[str]) -> Iterator[Case]:
    """Each flag that is a list makes a sweep. The variants of one case come together."""
    inputs = request.inputs.lower() if request.inputs.lower() in GENERATED_INPUTS else request.inputs
    attributes: List[Attributes] = combinations(operator, split_settings(request.set))
    for dtype in dtypes_of(request.dtype):
        sizes = sizes_of(request.size, operator, dtype or operator.dtypes[0])
        for size, own, seed, name in product(
            sizes, attributes, parse_seeds(request.seed), variants_of(operator, variant)
        ):
            yield Case(
                name="",
                op=operator.name,
                dtype=dtype,
                shape=size or (),
                inputs=inputs,
                seed=seed,
                rtol=request.rtol,
                atol=request.atol,
                max_ulp=request.max_ulp,
                attributes=own,
                range=request.range,
                variant=name,
            )
