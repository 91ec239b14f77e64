"""A table's shapes, dtypes and ranges for each input: as lists with an item an input, or in columns such as x_shape."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest
from typing import Any, Callable, Optional, Tuple

from npubench.cases.case_request import CaseRequest
from npubench.cases.cell_values import as_range, literal, parse_range
from npubench.cases.sheet import column_of
from npubench.model.case import Case, InputChoice
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.shapes import Range, Shape, parse_shape
from npubench.operators.calls import arguments_of

_NESTED = re.compile(r"[\[(]\s*([\[(]|null|None)")
FACTS = ("shape", "dtype", "range")


def _is_shape(value: Any) -> bool:
    return isinstance(value, tuple) and all(type(length) is int for length in value)


def parse_shapes(text: str) -> Tuple[InputChoice, ...]:
    """One shape, or a list in which an item is a shape, a list of shapes, or null for an input that is left out."""
    if not _NESTED.match(text):
        return (InputChoice(parse_shape(text)),)
    choices = []
    for item in literal(text):
        if item is None or _is_shape(item):
            choices.append(InputChoice(item, is_absent=item is None))
        elif isinstance(item, tuple) and all(map(_is_shape, item)):
            choices.append(InputChoice(members=item))
        else:
            raise UsageError(f"{item!r} is no shape: write the list as [[78, 250], [250]]")
    return tuple(choices)


@lru_cache(maxsize=256)
def parse_dtypes(text: str, operator: Operator) -> Tuple[Optional[str], ...]:
    words = [word.strip("[]()'\" ") for word in text.split(",")] if text[0] in "[(" else [text]
    dtypes = tuple(None if word.lower() in ("null", "none") else parse_dtype(word).name for word in words if word)
    if operator.inputs and not dtype_of(dtypes, operator):
        raise UsageError(f"{operator.name} takes {', '.join(operator.dtypes)}, not {text}")
    return dtypes


def parse_ranges(text: str) -> Tuple[Optional[Range], ...]:
    value = literal(text)
    if not (isinstance(value, tuple) and any(isinstance(item, tuple) for item in value)):
        return (as_range(value),)
    ranges = tuple(None if item is None else as_range(item) for item in value)
    return ranges if len(ranges) > 1 else (*ranges, None)  # a list of one is for the first input alone


def for_every_input(ranges: Tuple[Optional[Range], ...], count: int) -> Tuple[Optional[Range], ...]:
    """As cann-bench reads them: the last range also holds for the inputs that have none, indices included."""
    given = list(ranges)
    while given and given[-1] is None:
        given.pop()
    return (*given, *given[-1:] * (count - len(given)))


def size_of(shapes: Tuple[InputChoice, ...]) -> Optional[Shape]:
    return next(filter(None, (choice.members[0] if choice.members else choice.shape for choice in shapes)), None)


def dtype_of(dtypes: Tuple[Optional[str], ...], operator: Operator) -> Optional[str]:
    """The first that the operator takes: `where` has its condition first."""
    return next((dtype for dtype in dtypes if dtype in operator.dtypes or not operator.inputs), None)


def choices_of(
    shapes: Tuple[InputChoice, ...], dtypes: Tuple[Optional[str], ...], ranges: Tuple[Optional[Range], ...]
) -> Tuple[InputChoice, ...]:
    """A single shape, dtype or range is the case's, and the entry says what follows from it."""
    own_shapes = shapes if len(shapes) > 1 or any(choice.members for choice in shapes) else ()
    if not own_shapes and max(len(dtypes), len(ranges)) < 2:
        return ()
    items = zip_longest(own_shapes, dtypes if len(dtypes) > 1 else (), ranges if len(ranges) > 1 else ())
    choices = [replace(choice or InputChoice(), dtype=dtype, range=span) for choice, dtype, span in items]
    while choices and choices[-1] == InputChoice():
        choices.pop()
    return tuple(choices)


def with_named_columns(
    operator: Operator, asked: CaseRequest, read: Callable[[str, Callable[[str], Any], Any], Any]
) -> CaseRequest:
    """`read` takes a column, its parser, and the value for an empty cell."""
    names = arguments_of(operator, Case("", operator.name, operator.dtypes[0], operator.shape))
    parsers = dict(zip(FACTS, (parse_shape, lambda text: parse_dtype(text).name, parse_range)))
    choices = []
    for name, choice in zip_longest(names, asked.tensors, fillvalue=InputChoice()):
        facts = {
            fact: read(column_of(f"{name}{fact}"), parse, getattr(choice, fact)) for fact, parse in parsers.items()
        }
        choices.append(replace(choice, **facts))
    first = choices[0] if choices else InputChoice()
    dtype = first.dtype if first.dtype in operator.dtypes else asked.dtype
    return replace(asked, tensors=tuple(choices), shape=first.shape or asked.shape, dtype=dtype)
