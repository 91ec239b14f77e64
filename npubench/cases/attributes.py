"""Attributes as --set and a table's cells give them, in the types that the entry has."""

import re
from itertools import product
from typing import Any, Dict, List, Mapping, Sequence, Tuple

from npubench.cases.cell_values import is_number, literal
from npubench.model.call import Attributes
from npubench.model.errors import UsageError, did_you_mean
from npubench.model.operator import Operator, plain_name

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def find_attribute(operator: Operator, text: str) -> str:
    """Its name in the entry, whatever the case and underscores; empty if there is none."""
    names = (*operator.attributes, *operator.fixed_attributes)
    return text if text in names else next((name for name in names if plain_name(name) == plain_name(text)), "")


def typed(operator: Operator, given: Mapping[str, Any]) -> Attributes:
    """A value may be the text that was typed."""
    values = {}
    for text, value in given.items():
        name = find_attribute(operator, text)
        if not name:
            has = f"it has {', '.join(operator.attributes)}" if operator.attributes else "it has none"
            raise UsageError(f"{operator.name} has no attribute {text}: {did_you_mean(text, operator.attributes, has)}")
        try:
            values[name] = _like({**operator.fixed_attributes, **operator.attributes}[name], value)
        except UsageError as error:
            raise UsageError(f"attribute {name} of {operator.name}: {error}") from error
    return Attributes(values)


def _like(default: Any, value: Any) -> Any:
    if isinstance(default, str) and isinstance(value, str):
        return value
    if isinstance(default, bool):
        if str(value).lower() not in _TRUTHS:
            raise UsageError(f"{value!r} is neither true nor false")
        return _TRUTHS[str(value).lower()]
    if isinstance(value, str):
        is_decimal_comma = isinstance(default, float) and re.fullmatch(r"-?\d+,\d+([eE][-+]?\d+)?", value)
        value = literal(value.replace(",", ".") if is_decimal_comma else value)
    if isinstance(value, dict):
        raise UsageError("it takes a number, a word or a list, and no object")
    if value is None or default is None or isinstance(default, str):
        return value
    if isinstance(default, tuple):
        items = value if isinstance(value, tuple) else (value,)
        return tuple(_like(default[0] if default else None, item) for item in items)
    if not is_number(value):
        raise UsageError(f"{value!r} is no number")
    return float(value) if isinstance(default, float) or value % 1 else int(value)


def split_settings(words: Sequence[str]) -> List[Tuple[str, str]]:
    pairs = [word.partition("=") for word in words]
    for word, (name, sign, _) in zip(words, pairs):
        if not (name.strip() and sign):
            raise UsageError(f"{word!r} sets no attribute: write NAME=VALUE")
    return [(name.strip(), value.strip()) for name, _, value in pairs]


def combinations(operator: Operator, settings: Sequence[Tuple[str, str]]) -> List[Attributes]:
    """Of the settings that this operator has. A name that is set several times makes a sweep."""
    values: Dict[str, List[str]] = {}
    for text, value in settings:
        if name := find_attribute(operator, text):
            values.setdefault(name, []).append(value)
    return [typed(operator, dict(zip(values, chosen))) for chosen in product(*values.values())]


def require_attributes(words: Sequence[str], operators: Sequence[Operator]) -> None:
    for name, value in split_settings(words):
        if not any(find_attribute(operator, name) for operator in operators):
            if len(operators) == 1:
                typed(operators[0], {name: value})  # which says what it has
            raise UsageError(f"none of these operators has the attribute {name}: check --set")
