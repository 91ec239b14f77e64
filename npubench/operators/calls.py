"""From an operator and a case to its inputs, its attributes and its call."""

import inspect
import math
import operator as arithmetic
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Callable, Dict, Iterator, Mapping, Optional, Sequence, Tuple, Union

from npubench.model.call import Attributes, Call, Tensor
from npubench.model.case import Case, InputChoice
from npubench.model.dtypes import DTYPES, parse_dtype
from npubench.model.errors import SideError, UsageError
from npubench.model.input import Input
from npubench.model.operator import NAME, Operator
from npubench.model.shapes import MAX_ELEMENTS, Shape, check_shape, format_shape
from npubench.operators.entry_values import EntryFunction

if TYPE_CHECKING:
    from npubench.system.progress import Progress

_NO_CHOICE = InputChoice()
ENTRY_TIMEOUT_S = 60.0
Argument = Union[None, Input, Tuple[Input, ...]]


def attributes_of(operator: Operator, case: Case) -> Attributes:
    return Attributes({**operator.attributes, **case.attributes}) if case.attributes else operator.attributes


def invoke(
    function: Callable[..., Any],
    positional: Sequence[Any],
    attributes: Mapping[str, Any],
    timeout_s: Optional[float] = None,
    progress: Optional["Progress"] = None,
) -> Any:
    """An entry's function gets those attributes that it names. Whatever a user's one does, it raises only SideError."""
    names = parameter_names(function) if attributes else ()
    takes_all = any(name.startswith("**") for name in names)
    named = {name: value for name, value in attributes.items() if takes_all or name in names}
    if isinstance(function, EntryFunction):
        return function.call(positional, named, timeout_s, progress)
    return function(*positional, **named)


def parameter_names(function: Callable[..., Any]) -> Tuple[str, ...]:
    return function.parameters if isinstance(function, EntryFunction) else _inspected_names(function)


@lru_cache(maxsize=1024)
def _inspected_names(function: Callable[..., Any]) -> Tuple[str, ...]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a function written in C
        return ()
    return tuple(f"**{one.name}" if one.kind is one.VAR_KEYWORD else one.name for one in parameters)


def arguments_of(operator: Operator, case: Case) -> Dict[str, Argument]:
    """The entry's inputs, with what the case chose for them. Raises UsageError."""
    function = operator.inputs
    if not function:
        return {}
    try:
        given = invoke(function, (case.shape, case.dtype), attributes_of(operator, case))
    except SideError as error:
        raise UsageError(f"{error} (the size is {format_shape(case.shape)})") from error
    if not isinstance(given, dict) or not all(isinstance(name, str) and NAME.match(name) for name in given):
        raise UsageError(f'`inputs` of {operator.name} must return a dict such as {{"x": Input(shape, dtype)}}')
    if len(case.tensors) > len(given):
        raise UsageError(f"{operator.name} takes {len(given)} input(s), not {len(case.tensors)}: {', '.join(given)}")
    choices = [*case.tensors, *[_NO_CHOICE] * len(given)]
    arguments = {}
    for (name, argument), choice in zip(given.items(), choices):
        try:
            arguments[name] = _chosen(argument, choice, case)
        except (UsageError, TypeError, ValueError) as error:
            raise UsageError(f"input {name} of {operator.name}: {error}") from error
    return arguments


def _chosen(argument: Any, choice: InputChoice, case: Case) -> Argument:
    if choice.is_absent or (argument is None and choice.shape is None and not choice.members):
        return None
    argument = Input(case.shape, case.dtype) if argument is None else argument
    if choice.members:
        first = argument[0] if isinstance(argument, (list, tuple)) else argument
        return tuple(_settled(first, replace(choice, shape=shape), case) for shape in choice.members)
    if isinstance(argument, (list, tuple)):
        return tuple(_settled(member, choice, case) for member in argument)
    return _settled(argument, choice, case)


def _settled(given: Any, choice: InputChoice, case: Case) -> Input:
    if not isinstance(given, Input):
        raise UsageError(f"it is a {type(given).__name__}: give an Input, a list of them, or None")
    shape = given.shape if choice.shape is None else choice.shape
    shape = tuple(map(arithmetic.index, shape if isinstance(shape, (tuple, list)) else (shape,)))
    dtype = parse_dtype(choice.dtype or getattr(given.dtype, "__name__", str(given.dtype))).name
    if given.range is not None and not (len(given.range) == 2 and given.range[0] <= given.range[1]):
        raise UsageError(f"its range must be (low, high), not {given.range}")
    strides = checked_strides(given.strides, shape)
    given = replace(given, shape=shape and check_shape(shape), dtype=dtype, strides=strides)
    # --range leaves indices and masks as they are, or the kernel would read out of bounds.
    follows_range = not given.values and (DTYPES[dtype].is_float or dtype == case.dtype)
    value_range = choice.range or (case.range if follows_range else None)
    if value_range or choice.normal:
        # A user's function may make offsets or a permutation, which no range could replace.
        values = given.values if isinstance(given.values, EntryFunction) else None
        return replace(given, range=value_range, normal=choice.normal, values=values, is_plain=True)
    return given


def checked_strides(given: Any, shape: Shape) -> Optional[Shape]:
    if not given:
        return None
    strides = tuple(map(arithmetic.index, given))
    if len(strides) != len(shape) or min(strides) < 1:
        raise UsageError(f"its strides must be {len(shape)} positive numbers, one for each dimension")
    last_offset = 0
    for stride, size in sorted(zip(strides, shape)):
        if size > 1 and stride <= last_offset:
            raise UsageError(f"its strides {strides} may put two values of {format_shape(shape)} in one place")
        last_offset += stride * (size - 1)
    if last_offset >= MAX_ELEMENTS:
        raise UsageError(f"its strides {strides} reach past the limit of 1G (2^30) elements")
    return strides


def flattened(arguments: Mapping[str, Any]) -> Iterator[Tuple[str, Any]]:
    """Each tensor under its own name."""
    for name, argument in arguments.items():
        if isinstance(argument, (tuple, list)):
            yield from ((f"{name}.{number}", member) for number, member in enumerate(argument))
        elif argument is not None:
            yield name, argument


def largest_input(arguments: Mapping[str, Argument]) -> int:
    return max((math.prod(given.shape) for _, given in flattened(arguments)), default=0)


def make_call(operator: Operator, case: Case, arguments: Mapping[str, Argument], outputs: Sequence[Tensor]) -> Call:
    inputs = tuple(Tensor(name, x.dtype, x.shape, x.strides, x.layout) for name, x in flattened(arguments))
    parameters = tuple(dict.fromkeys((*arguments, *(tensor.parameter for tensor in outputs))))
    return Call(inputs, tuple(outputs), attributes_of(operator, case), parameters)
