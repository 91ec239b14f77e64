"""From the fields of an entry, built in or the user's, to an operator."""

import dataclasses
import math
import os
import re
from dataclasses import replace
from numbers import Real
from typing import Any, Callable, Dict, Mapping, Tuple

from npubench.model.accuracy import Accuracy, Selection
from npubench.model.call import Attributes
from npubench.model.case import Case
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.operator import NAME, Operator
from npubench.model.shapes import Shape, parse_shape
from npubench.operators.calls import attributes_of, invoke, parameter_names


def plain_value(value: Any) -> Any:
    """An attribute's value as Python's own types."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (list, tuple)):
        return tuple(map(plain_value, value))
    if not (value is None or isinstance(value, (bool, int, float, str))):
        raise TypeError(f"{value!r} is no number, text, bool, None or list of them")
    return value


def _attributes(values: Mapping[str, Any]) -> Attributes:
    if not all(map(NAME.match, values)):
        raise ValueError("a name may hold only letters, digits and underscores")
    return Attributes({name: plain_value(value) for name, value in values.items()})


def _words(words: Any) -> Tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(map(str, words))


def _dtype(dtype: Any) -> str:
    return parse_dtype(getattr(dtype, "__name__", str(dtype))).name


def _dtypes(dtypes: Any) -> Tuple[str, ...]:
    if not dtypes:
        raise ValueError("it is empty")
    return tuple(map(_dtype, [dtypes] if isinstance(dtypes, str) else dtypes))


def _function(function: Any) -> Any:
    if not callable(function):
        raise TypeError("it must be a function")
    return function


def _tolerance(value: Any) -> Any:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError("it must be a number from 0")
    return value


def _dtypes_by_name(named: Any) -> Dict[str, str]:
    if not isinstance(named, dict):
        raise TypeError('it must be a dict, such as {"out": "float32"}')
    return {name: _dtype(dtype) for name, dtype in named.items()}


def _folders(folders: Any) -> Tuple[str, ...]:
    return _words([folders] if isinstance(folders, os.PathLike) else folders)


def _defines(macros: Any) -> Tuple[str, ...]:
    """From {"TILE": 256, "FAST": None} or ["TILE=256", "FAST"]."""
    if isinstance(macros, dict):
        values = {name: int(value) if isinstance(value, bool) else value for name, value in macros.items()}
        macros = [name if value is None else f"{name}={value}" for name, value in values.items()]
    for macro in _words(macros):
        if not re.fullmatch(r"[A-Za-z_]\w*(?:\([\w ,.]*\))?(?:=.*)?", macro):
            raise ValueError(f'{macro!r} is no macro: write {{"TILE": 256}} or ["TILE=256"], with no -D')
    return _words(macros)


def _selections(named: Any) -> Tuple[Selection, ...]:
    def is_pair(picks: Any) -> bool:
        is_two = isinstance(picks, (tuple, list)) and len(picks) == 2
        return is_two and isinstance(picks[0], str) and (picks[1] is None or type(picks[1]) in (int, str))

    if not (isinstance(named, dict) and all(map(is_pair, named.values()))):
        raise TypeError('it must give each index output its input and axis, such as {"ids": ("logits", -1)}')
    return tuple(Selection(output, *picks) for output, picks in named.items())


def _arguments(items: Any) -> Any:
    return _attributes(items) if isinstance(items, dict) else plain_value(items)


_OF_THE_CHECK: Dict[str, Callable[[Any], Any]] = {
    **{field.name: lambda value: value for field in dataclasses.fields(Accuracy)},
    "exact": bool,
    "rtol": _tolerance,
    "atol": lambda value: value if callable(value) else _tolerance(value),
    "selects": _selections,
    "integer_atol": lambda named: tuple((_dtype(dtype), _tolerance(atol)) for dtype, atol in named.items()),
    "edges": lambda values: tuple(map(float, values)),
}
# These may also be functions of the attributes.
_OF_THE_CALL: Dict[str, Callable[[Any], Any]] = {"aclnn": str, "aclnn_arguments": _arguments, "launches": str}
_OF_THE_OPERATOR: Dict[str, Callable[[Any], Any]] = {
    "shape": lambda shape: parse_shape(str(plain_value(shape))),
    **dict.fromkeys(("attributes", "fixed_attributes"), _attributes),
    "dtypes": _dtypes,
    "vector_cycles": float,
    "simt": bool,
    "includes": _folders,
    "defines": _defines,
    **dict.fromkeys(("output_dtypes", "scalar_dtypes"), _dtypes_by_name),
    **dict.fromkeys(("inputs", "outputs", "reference", "pytorch"), _function),
    **dict.fromkeys(("dimensions", "folders", "libraries"), _words),
    **dict.fromkeys(("repository", "first_release"), str),
}
FIELDS = ("domain", *_OF_THE_OPERATOR, *_OF_THE_CALL, *_OF_THE_CHECK)


def read_entry(name: str, fields: Mapping[str, Any], **known: Any) -> Operator:
    """`known` holds more fields of the operator, such as its origin. Raises UsageError."""
    if not ("reference" in fields or "pytorch" in fields):
        raise UsageError("it must define `reference` or `pytorch`")
    if ("domain" in fields) == ("inputs" in fields):
        raise UsageError("it must define `domain` or `inputs`, and not both")
    varying = {field: fields[field] for field in _OF_THE_CALL if callable(fields.get(field))}
    fixed = {field: value for field, value in fields.items() if field not in varying}
    facts = _read({**_OF_THE_OPERATOR, **_OF_THE_CALL}, fixed)
    if "domain" in fields:
        facts.update(inputs=_short_inputs(fields), is_short=True)
    operator = Operator(
        name, accuracy=Accuracy(**_read(_OF_THE_CHECK, fields)), has_pytorch="pytorch" in fields, **facts, **known
    )

    def with_attributes(attributes: Attributes) -> Dict[str, Any]:
        return _read(_OF_THE_CALL, {field: invoke(function, (), attributes) for field, function in varying.items()})

    def for_case(case: Case) -> Operator:
        return replace(operator, **with_attributes(attributes_of(operator, case)))

    return replace(operator, for_case=for_case, **with_attributes(operator.attributes)) if varying else operator


def _read(readers: Mapping[str, Callable[[Any], Any]], fields: Mapping[str, Any]) -> Dict[str, Any]:
    facts = {}
    for field in (field for field in readers if fields.get(field) is not None):
        try:
            facts[field] = readers[field](fields[field])
        except (UsageError, TypeError, ValueError, AttributeError) as error:
            raise UsageError(f"`{field}` is wrong: {error}") from error
    return facts


def _short_inputs(fields: Mapping[str, Any]) -> Callable[[Shape, str], Dict[str, Input]]:
    """One input of the case's size for each range of `domain`, named as in the reference."""
    try:
        pairs = fields["domain"] if isinstance(fields["domain"][0], (tuple, list)) else [fields["domain"]]
        ranges = [(float(low), float(high)) for low, high in pairs]
    except (TypeError, ValueError, LookupError):
        ranges = []
    if not ranges or not all(low < high for low, high in ranges):
        raise UsageError("domain must be (low, high), or a list with such a pair for each input")
    own = parameter_names(fields.get("reference") or fields["pytorch"])[: len(ranges)]
    usual = ["x", "y", *(f"x{number}" for number in range(3, len(ranges) + 1))]
    names = own if len(own) == len(ranges) and all(map(NAME.match, own)) else usual
    return lambda shape, dtype: {name: Input(shape, dtype, span) for name, span in zip(names, ranges)}
