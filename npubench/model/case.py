"""A case: one operator, dtype, shape and set of inputs, with the tolerances that it is held to."""

import math
import os
from dataclasses import dataclass, replace
from typing import Any, Iterable, List, Optional, Tuple

from npubench.model.dtypes import DType
from npubench.model.errors import UsageError
from npubench.model.operator import Operator, OperatorSpec
from npubench.model.shapes import Shape, as_matrix, format_shape

DEFAULT_SHAPE = (4099,)  # uses several NPU cores, and leaves a tail in every dtype
DEFAULT_MATRIX = (78, 250)  # that of Huawei's tuning samples
GENERATED_INPUTS = ("random", "edge", "all")
MAX_CASES = 100_000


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

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def work(self) -> Tuple[Any, ...]:
        """What is computed. Two cases with the same work may be compared, whatever their names."""
        return self.op, self.dtype, self.shape, self.inputs, self.seed


@dataclass(frozen=True)
class CaseOptions:
    """What flags or a table's row ask for, beside the operator, dtype and shape."""

    inputs: str = "random"
    seed: int = 0
    rtol: Optional[float] = None
    atol: Optional[float] = None
    max_ulp: Optional[int] = None


def input_files(inputs: str) -> List[str]:
    if inputs in GENERATED_INPUTS:
        return []
    parts = [inputs] if os.path.isfile(inputs) else inputs.split(",")
    return [os.path.expanduser(part.strip()) for part in parts]


def output_shape(operator: OperatorSpec, shape: Shape) -> Shape:
    return shape if operator.axis is None else (shape[1 - operator.axis],)


def takes_inputs(operator: Operator, inputs: str) -> bool:
    """Whether a sweep over all operators includes this one."""
    if inputs == "all":
        return operator.arity == 1 and operator.axis is None
    files = input_files(inputs)
    return not files or (operator.arity == len(files) and operator.axis is None)


def make_case(operator: Operator, dtype: DType, shape: Optional[Shape], options: CaseOptions) -> Case:
    """Validates the combination, and settles its shape and name."""
    shape = _settle_shape(operator, dtype, shape, options.inputs)
    parts = [operator.name, dtype.name, format_shape(shape)]
    if options.inputs != "random":
        stems = [os.path.splitext(os.path.basename(path))[0] for path in input_files(options.inputs)]
        parts += stems or [options.inputs]
    if options.seed:
        parts.append(f"seed{options.seed}")
    return Case("-".join(parts), operator.name, dtype.name, shape, **vars(options))


def with_unique_names(cases: Iterable[Case]) -> List[Case]:
    """Numbers the repeats of a name."""
    cases = list(cases)
    taken = {case.name for case in cases}
    repeats = dict.fromkeys(taken, 0)
    named = []
    for case in cases:
        name = case.name
        repeats[case.name] += 1
        while repeats[case.name] > 1 and (name := f"{case.name}-{repeats[case.name]}") in taken:
            repeats[case.name] += 1
        named.append(replace(case, name=name))
    return named


def _settle_shape(operator: Operator, dtype: DType, shape: Optional[Shape], inputs: str) -> Shape:
    if inputs != "random" and operator.arity:
        from npubench.checking.inputs import shape_of_inputs

        shape = shape_of_inputs(operator, dtype, shape, inputs)
    if operator.axis is None:
        return shape or DEFAULT_SHAPE
    if shape and len(shape) > 2:
        raise UsageError(f"{operator.name} takes a matrix, not {format_shape(shape)}: give ROWSxCOLUMNS")
    return DEFAULT_MATRIX if not shape else shape if len(shape) == 2 else as_matrix(shape[0])
