"""Frozen dataclasses to JSON values and back, by their annotations. Reading checks every type."""

import dataclasses
import math
from enum import Enum
from functools import lru_cache, partial
from typing import (
    Any,
    Callable,
    Dict,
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


def decode(kind: Type[T], data: Any) -> T:
    """Raises ValueError. Unknown fields are ignored. Absent and null ones take defaults."""
    try:
        return _decoder(cast(Any, kind))(data)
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
def _decoder(kind: Any) -> Convert:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, Attributes):
        return _decode_value if kind is Any else lambda data: _decode_value(_expect(dict, data))
    if origin is Union:
        inner = _decoder(arguments[0])
        return lambda data: None if data is None else inner(data)
    if origin is tuple:
        item = _decoder(arguments[0])
        return lambda data: tuple(map(item, _expect(list, data)))
    if origin is dict:
        item = _decoder(arguments[1])
        return lambda data: {key: item(value) for key, value in data.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _dataclass_decoder(kind)
    if issubclass(kind, Enum):
        return kind
    return _decode_float if kind is float else partial(_expect, kind)


def _hints(kind: Any) -> Dict[str, Any]:
    """Of its fields, without Optional."""
    return {name: get_args(it)[0] if get_origin(it) is Union else it for name, it in get_type_hints(kind).items()}


def _dataclass_decoder(kind: Any) -> Convert:
    fields = {name: _decoder(hint) for name, hint in _hints(kind).items()}

    def convert(data: Any) -> Any:
        return kind(**{name: own(data[name]) for name, own in fields.items() if data.get(name) is not None})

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
