"""Frozen dataclasses to JSON values and back, by their annotations. Reading checks every type."""

import dataclasses
import math
import sys
from enum import Enum
from functools import lru_cache, partial
from typing import (
    Any,
    Callable,
    Dict,
    FrozenSet,
    List,
    Tuple,
    Type,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from npubench.model.call import Attributes

_NOT_FINITE = {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}  # one NaN object, so that equal cases are equal
T = TypeVar("T")
Convert = Callable[[Any], Any]


def encode(kind: Any, value: Any) -> Any:
    """Only the fields of `kind` are written, also when `value` is of a subclass."""
    return _encoder(kind)(value)


def decode(kind: Type[T], data: Any, without: FrozenSet[str] = frozenset()) -> T:
    """Raises ValueError. Unknown fields are ignored. Absent and null ones, and those in `without`, take defaults."""
    try:
        return _decoder(cast(Any, kind), without)(data)
    except (TypeError, AttributeError, OverflowError) as error:
        raise ValueError(str(error)) from error


def json_float(value: float) -> Union[float, str]:
    return value if math.isfinite(value) else str(value)


@lru_cache(maxsize=None)
def _encoder(kind: Any) -> Convert:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, Attributes):
        return _encode_value
    if origin is Union:
        inner = _encoder(arguments[0])
        return lambda value: None if value is None else inner(value)
    if origin is tuple:
        item = _encoder(arguments[0])
        return lambda values: [item(value) for value in values]
    if dataclasses.is_dataclass(kind):
        fields = [(name, _encoder(hint)) for name, hint in _hints(kind).items()]
        return lambda value: {name: None if (own := getattr(value, name)) is None else to(own) for name, to in fields}
    return json_float if kind is float else lambda value: value


@lru_cache(maxsize=None)
def _decoder(kind: Any, without: FrozenSet[str]) -> Convert:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, Attributes):
        return _decode_value if kind is Any else lambda data: _decode_value(_expect(dict, data))
    if origin is Union:
        inner = _decoder(arguments[0], without)
        return lambda data: None if data is None else inner(data)
    if origin is tuple:
        item = _decoder(arguments[0], without)
        return lambda data: tuple(map(item, _expect(list, data)))
    if origin is dict:
        return _dict_decoder(_decoder(arguments[1], without))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _dataclass_decoder(kind, without)
    if issubclass(kind, Enum):
        return kind
    # intern takes only text, and a long history repeats most of its texts.
    return sys.intern if kind is str else _decode_float if kind is float else partial(_expect, kind)


def _hints(kind: Any) -> Dict[str, Any]:
    """Of its fields, without Optional."""
    return {name: get_args(it)[0] if get_origin(it) is Union else it for name, it in get_type_hints(kind).items()}


def _dict_decoder(item: Convert) -> Convert:
    """Neighbouring records mostly have the same environment, and then share it."""
    last: List[Any] = [({}, {})]

    def convert(data: Any) -> Any:
        pair = last[0]
        if data != pair[0]:
            pair = last[0] = data, {sys.intern(key): item(value) for key, value in data.items()}
        return pair[1]

    return convert


def _dataclass_decoder(kind: Any, without: FrozenSet[str]) -> Convert:
    """It sets only the fields that are there, since a frozen class's __init__ would take most of the time."""
    hints = _hints(kind)
    fields: List[Tuple[str, Convert, Any]] = [
        (name, _decoder(hint, without), [] if getattr(kind, name, None) == () else None)
        for name, hint in hints.items()
        if name not in without
    ]
    without_default = {name for name in hints if not hasattr(kind, name)}
    checks_itself = hasattr(kind, "__post_init__")

    def convert(data: Any) -> Any:
        get = data.get
        values = {
            name: own(value) for name, own, empty in fields if (value := get(name)) is not None and value != empty
        }
        if checks_itself or not values.keys() >= without_default:
            return kind(**values)
        made = object.__new__(kind)
        object.__setattr__(made, "__dict__", values)
        return made

    return convert


def _encode_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _encode_value(item) for name, item in value.items()}
    if isinstance(value, (tuple, list)):
        return [_encode_value(item) for item in value]
    return json_float(value) if isinstance(value, float) else value


def _decode_value(data: Any) -> Any:
    if isinstance(data, dict):
        return Attributes({name: _decode_value(item) for name, item in data.items()})
    if isinstance(data, list):
        return tuple(map(_decode_value, data))
    return _NOT_FINITE.get(data, data)


def _decode_float(data: Any) -> float:
    if type(data) is float or (type(data) is int and abs(data) < 1 << 64):
        return data
    return _NOT_FINITE[data] if data in _NOT_FINITE else _expect(float, data)


def _expect(kind: Any, data: Any) -> Any:
    if type(data) is not kind or (kind is int and abs(data) > 1 << 100):
        raise ValueError(f"expected {kind.__name__}, found {str(data)[:40]!r}")
    return data
