"""Unpacks a tiling key into a kernel's template arguments, by the declaration in the kernel's preprocessed text.

Each argument is a bit field of the key, starting from the lowest bit. A UINT holds an index into its declared values.
"""

import ast
import operator
import re
from dataclasses import dataclass
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

from npubench.model.errors import SideError

_LIST = 1  # ASCENDC_TPL_UI_LIST; this and the next are from ops/cpu/ascend/operator_folder/codes.h
_OF_A_TENSOR = 1000  # from here on, a value stands for whichever dtype or format a tensor has
_OPERATORS: Dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.BitOr: operator.or_,
}


@dataclass(frozen=True)
class Argument:
    name: str
    value: int
    is_type: bool  # the value is the number of a dtype, and the kernel gets that type


@dataclass(frozen=True)
class Instance:
    """One kernel of a template."""

    arguments: Tuple[Argument, ...]
    kernel_type: Optional[int] = None  # such as ASCENDC_TPL_AIV_ONLY
    tiling_struct: Optional[str] = None

    def __str__(self) -> str:
        return ", ".join(f"{each.name} = {each.value}" for each in self.arguments)


@dataclass(frozen=True)
class _Word:
    """A call such as ASCENDC_TPL_UINT_DECL(mode, 1, 1, 0, 1)."""

    kind: str  # UINT
    items: Sequence[ast.expr]

    @property
    def name(self) -> str:
        return str(getattr(self.items[0], "id", "")).replace("__scope__", "::")

    def numbers(self, first: int = 1) -> List[int]:
        return [_number(item) for item in self.items[first:]]


def unpack(key: int, declaration: str, selection: Optional[str]) -> Instance:
    """The texts are the calls of ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL. The key must be one that they allow."""
    try:
        instance = Instance(_arguments(key, [_word(item) for item in _parse(declaration).items[1:]]))
        return _selected(key, instance, _parse(selection)) if selection else instance
    except (SyntaxError, ValueError, IndexError) as error:
        raise SideError(
            "the ASCENDC_TPL_ declarations cannot be read: like CANN, we take only numbers and macros as values, "
            f"and no constants of C++ ({error})"
        ) from error


def _parse(text: str) -> _Word:
    text = re.sub(r"\b(0[xX][0-9a-fA-F]+|\d+)[uUlL]+\b", r"\1", text).replace("::", "__scope__")
    return _word(ast.parse(text, mode="eval").body)


def _word(node: Any) -> _Word:
    found = isinstance(node, ast.Call) and re.fullmatch(r"ASCENDC_TPL_(\w*?)_?(DECL|SEL)", getattr(node.func, "id", ""))
    if not found:
        raise ValueError("a declaration was expected")
    return _Word(found[1], node.args)


def _number(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_number(node.left), _number(node.right))
    name = getattr(node, "id", "an expression")
    if name not in ("true", "false"):
        raise ValueError(f"{name} is no number")
    return int(name == "true")


def _spans(numbers: List[int]) -> List[range]:
    """A mode, and then a list; or a count of ranges, their ends, and a list."""
    mode, *rest = numbers
    ends = [] if mode == _LIST else rest[1 : 1 + 2 * rest[0]]
    listed = rest if mode == _LIST else rest[1 + len(ends) :]
    return [range(first, last + 1) for first, last in (*zip(ends[::2], ends[1::2]), *zip(listed, listed))]


def _arguments(key: int, fields: List[_Word]) -> Tuple[Argument, ...]:
    arguments, rest = [], key
    for field in fields:
        bits = field.numbers()[0] if field.kind == "UINT" else 1 if field.kind == "BOOL" else 8
        rest, value = divmod(rest, 1 << min(bits, 64))
        if field.kind == "UINT":
            value = _value_at(value, field, key)
        arguments.append(Argument(field.name, value, is_type=field.kind == "DATATYPE"))
    if rest:
        raise _no_kernel(key, "it has more bits than ASCENDC_TPL_ARGS_DECL declares")
    return tuple(arguments)


def _value_at(index: int, field: _Word, key: int) -> int:
    for span in _spans(field.numbers(2)):
        if index < len(span):
            return span[index]
        index -= len(span)
    raise _no_kernel(key, f"its bits for {field.name} are past the values that ASCENDC_TPL_ARGS_DECL lists")


def _selected(key: int, instance: Instance, selection: _Word) -> Instance:
    values = {argument.name: argument.value for argument in instance.arguments}
    for group in map(_word, selection.items):
        words = [_word(item) for item in group.items]
        by_kind = {word.kind: word for word in words}
        if all(_allows(word, values[word.name]) for word in words if word.name in values):
            kernel_type = by_kind["KERNEL_TYPE"].numbers(0)[0] if "KERNEL_TYPE" in by_kind else None
            if "SHARED_KERNEL_TYPE" in by_kind:
                kernel_type = values.get(by_kind["SHARED_KERNEL_TYPE"].name)
            struct = by_kind["TILING_STRUCT"].name if "TILING_STRUCT" in by_kind else None
            return Instance(instance.arguments, kernel_type, struct)
    raise _no_kernel(key, f"it means {instance}, which ASCENDC_TPL_SEL does not select")


def _allows(word: _Word, value: int) -> bool:
    if word.kind == "UINT":
        return any(value in span for span in _spans(word.numbers()))
    is_open = word.kind in ("DATATYPE", "FORMAT") and any(number >= _OF_A_TENSOR for number in word.numbers())
    return is_open or value in word.numbers()


def _no_kernel(key: int, why: str) -> SideError:
    return SideError(f"the tiling gives the key {key}, for which no kernel is built: {why}")
