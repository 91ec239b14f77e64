"""The values in a table's cells and in flags: numbers, lists, ranges and attributes."""

import ast
import math
import os
import re
import unicodedata
from typing import Any, Optional, Tuple

from npubench.model.case import GENERATED_INPUTS
from npubench.model.errors import UsageError
from npubench.model.shapes import Range, is_plain_number, whole_number

_WORDS = {"true": True, "false": False, "null": None, "none": None, "inf": math.inf, "nan": math.nan}
_LONGEST = 10_000


def literal(text: str) -> Any:
    """A value as JSON or Python writes it. Lists become tuples, and bare words text. Nothing is evaluated."""

    def value_of(node: Optional[ast.AST]) -> Any:
        if isinstance(node, (ast.List, ast.Tuple)):
            return tuple(map(value_of, node.elts))
        if isinstance(node, ast.Dict):
            return {str(value_of(key)): value_of(value) for key, value in zip(node.keys, node.values)}
        if isinstance(node, ast.Name):
            return _WORDS.get(node.id.lower().replace("infinity", "inf"), node.id)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.UAdd)):
            return -value_of(node.operand) if isinstance(node.op, ast.USub) else +value_of(node.operand)
        if isinstance(node, ast.Constant) and (node.value is None or isinstance(node.value, (int, float, str))):
            return float(node.value) if node.value in ("inf", "-inf", "nan") else node.value
        raise ValueError

    try:
        if len(text) > _LONGEST:
            raise ValueError
        return value_of(ast.parse(text.replace("−", "-").strip(), mode="eval").body)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise UsageError(f"cannot read {text[:60]!r}: write a number, a word, or a list in brackets") from None


def is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 1 << 64)


def as_range(value: Any) -> Range:
    if not (isinstance(value, tuple) and len(value) == 2 and all(map(is_number, value))) or value[0] > value[1]:
        raise UsageError(f"{str(value)[:60]} is no range: give LOW,HIGH, with LOW first")
    low, high = (math.nan if math.isnan(end) else end for end in value)  # one NaN object, so that cases are equal
    return low, high


def parse_range(text: str) -> Range:
    return as_range(literal(text))


def parse_seeds(text: str) -> Tuple[int, ...]:
    """Reads 7, 0,1,2 or 0..9."""
    seeds: Tuple[int, ...] = ()
    for part in text.split(","):
        ends = re.fullmatch(r" *(\d{1,19})(?:\.\.(\d{1,19}))? *", part)
        if not ends or not 0 <= int(ends[2] or ends[1]) - int(ends[1]) < 100_000:
            raise UsageError(
                f"--seed {text!r} is not a whole number from 0, a list such as 0,1,2, or a range such as 0..9"
            )
        seeds += tuple(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return seeds


def plain_digits(text: str) -> str:
    """Turns the full-width digits and commas of a Chinese keyboard into plain ones."""
    return unicodedata.normalize("NFKC", text)


def parse_inputs(text: str, folder: str) -> str:
    """Files are looked for beside the table."""
    if text.lower() in GENERATED_INPUTS:
        return text.lower()
    return ",".join(os.path.join(folder, os.path.expanduser(part.strip())) for part in re.split("[,;]", text))


def parse_whole(text: str) -> int:
    if is_plain_number(text):
        return int(text)
    number = whole_number(text.replace(" ", "_") if " " in text else re.sub(r",(?=\d{3})", "_", text))
    if number is None or number < 0:
        raise UsageError(f"{text!r} is not a whole number from 0: give one")
    return number


def parse_tolerance(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise UsageError(f"{text!r} is ambiguous: write {text.replace(',', '.')} or {text.replace(',', '')}")
    try:
        value = float(text.replace(",", ".").replace("−", "-").rstrip("% ")) / (100 if "%" in text else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise UsageError(f"{text!r} is no tolerance: give a number from 0, such as 0.001 or 1e-3")
    return value
