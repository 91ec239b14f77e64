"""Settles a case: checks it against its operator, and gives it its size and its name."""

import math
import os
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Callable, Iterable, List, Optional

from npubench.cases.case_request import CaseRequest
from npubench.model.call import Attributes
from npubench.model.case import REFUSED_SIZE, Case, InputChoice
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.operator import Operator
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import Shape, as_matrix, format_shape
from npubench.operators.calls import Argument, arguments_of, attributes_of, invoke, largest_input

Notify = Callable[[str], None]


def make_case(operator: Operator, asked: CaseRequest, notify: Notify = lambda text: None) -> Case:
    settled = {"dtype": asked.dtype or operator.dtypes[0], "shape": asked.shape or operator.shape}
    case = Case("", operator.name, **{**vars(asked), **settled})
    case = _with_own_attributes(operator, case)
    if operator.inputs:
        try:
            case = _with_inputs(operator, case, asked, notify)
        except UsageError as error:
            if not asked.is_size_optional:
                raise
            # What is wrong at the entry's own size too is no matter of the size.
            make_case(operator, replace(asked, shape=None, is_size_optional=False))
            case = replace(case, skipped=f"{REFUSED_SIZE}: {error}")
    return replace(case, name=_name(case))


def _with_own_attributes(operator: Operator, case: Case) -> Case:
    if not case.attributes:
        return case
    usual = {**operator.fixed_attributes, **operator.attributes}
    own = {name: value for name, value in case.attributes.items() if repr(value) != repr(usual.get(name))}
    other = ", ".join(f"{name}={value}" for name, value in own.items() if name in operator.fixed_attributes)
    skipped = f"{operator.name} does not compute {other}: write an entry of your own that does" if other else None
    return replace(case, attributes=Attributes(own), skipped=skipped)


def _with_inputs(operator: Operator, case: Case, asked: CaseRequest, notify: Notify) -> Case:
    if case.range and case.inputs != "random":
        raise UsageError(f"a range makes its own values, so it cannot go with the inputs {case.inputs}: leave out one")
    if case.input_files:
        from npubench.cases import input_files  # late: it brings NumPy

        case = replace(
            case, dtype=asked.dtype or input_files.own_dtype(case.input_files[0], operator, notify) or case.dtype
        )
    if case.dtype not in operator.dtypes:
        raise UsageError(f"{operator.name} takes {', '.join(operator.dtypes)}, not {case.dtype}: choose one of those")
    if case.input_files:
        case = input_files.with_files(operator, replace(case, tensors=()), asked.shape, not asked.dtype)
    elif case.inputs == "random":
        case = replace(case, shape=_of_rank(operator, case.shape))
    else:
        from npubench.operators.edge_values import shape_for  # late: it brings NumPy

        case = replace(case, shape=shape_for(operator, case.dtype, asked.shape, case.inputs))
    if case.tensors:
        usual = arguments_of(operator, replace(case, tensors=())).values()
        choices = [_without_defaults(choice, given) for choice, given in zip_longest(case.tensors, usual) if choice]
        case = replace(case, tensors=tuple(choices) if set(choices) != {InputChoice()} else ())
    arguments = arguments_of(operator, case)
    is_built_in = operator.origin is OperatorOrigin.BUILT_IN
    if is_built_in and operator.outputs and (case.tensors or case.attributes):  # it refuses what does not fit
        shapes = [getattr(given, "shape", None) for given in arguments.values()]
        invoke(operator.outputs, shapes, {"dtype": case.dtype, **attributes_of(operator, case)})
    largest = largest_input(arguments)
    return replace(case, largest_input=None if largest == math.prod(case.shape) else largest)


def _without_defaults(choice: InputChoice, usual: Optional[Argument]) -> InputChoice:
    """The choice without what the entry gives anyway. Then two ways to ask for one case give equal cases."""
    if not isinstance(usual, Input):
        return choice
    shape = None if choice.shape == usual.shape else choice.shape
    return replace(choice, shape=shape, dtype=None if choice.dtype == usual.dtype else choice.dtype)


def _of_rank(operator: Operator, shape: Shape) -> Shape:
    """A plain size becomes the squarest matrix that holds it."""
    rank = len(operator.dimensions)
    if rank and len(shape) not in (1, rank):
        form = "x".join(map(str.upper, operator.dimensions))
        raise UsageError(f"{operator.name} does not take the size {format_shape(shape)}: give {form}")
    if len(shape) > 1 or rank < 2:
        return shape
    return as_matrix(shape[0]) if rank == 2 else (math.isqrt(shape[0]),) * rank


def _name(case: Case) -> str:
    def text(value: Any) -> str:
        if isinstance(value, tuple):
            return "_".join(map(text, value))
        return str(value).replace(",", "_")  # the name goes into files for --inputs, which splits at commas

    parts = [".".join(filter(None, (case.op, case.variant))), case.dtype, format_shape(case.shape)]
    parts += [format_shape(choice.shape) for choice in case.tensors[1:] if choice.shape]
    if case.inputs != "random":
        parts += [os.path.splitext(os.path.basename(path))[0] for path in case.input_files] or [case.inputs]
    parts += [f"{name}={text(value)}" for name, value in case.attributes.items()]
    if case.range:
        parts.append("range={:g}..{:g}".format(*case.range))
    if case.seed:
        parts.append(f"seed{case.seed}")
    return "-".join(parts)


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
        named.append(case if name == case.name else replace(case, name=name))
    return named
