"""Tensor shapes as people write them."""

import math
import re
from typing import Optional, Tuple

from npubench.model.errors import UsageError

Shape = Tuple[int, ...]
Range = Tuple[float, float]  # of a tensor's values

MAX_ELEMENTS = 1 << 30
MOST_WHOLE = 1 << 28  # elements in all inputs, and in all outputs, of a reference that gets whole arrays
MAX_RANK = 8  # of an aclnn tensor
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’_])\d{3}(\1\d{3})*")


def format_shape(shape: Shape) -> str:
    return "x".join(map(str, shape))


def check_shape(shape: Shape) -> Shape:
    if not 0 < len(shape) <= MAX_RANK:
        raise UsageError(f"a shape has 1 to {MAX_RANK} dimensions, not {len(shape)}")
    if min(shape) < 1 or math.prod(shape) > MAX_ELEMENTS:
        raise UsageError(f"size {format_shape(shape)} is outside the limit of 1 to 1G (2^30) elements")
    return shape


def _checked_size(shape: Shape) -> Shape:
    """A size need not be one tensor's shape: that of mat_mul is m x k x n."""
    if len(shape) > MAX_RANK or min(shape) < 1 or max(shape) > MAX_ELEMENTS:
        check_shape(shape)
    return shape


def is_plain_number(text: str) -> bool:
    """As most cells of a long table are."""
    return text.isascii() and text.isdigit() and text[0] != "0" and len(text) < 10


def parse_shape(text: str) -> Shape:
    """Reads 1024, 1,024, 1M, 78x250 or [78, 250]."""
    if is_plain_number(text):
        return (int(text),)
    plain = " ".join(text.lower().split())
    if len(plain) > 100:
        raise UsageError("this size is too long to be within the limit of 1G (2^30) elements")
    inner = plain.strip("[]() ")
    if inner != plain:
        return _checked_size(tuple(_dimension(part, text) for part in re.split("[,;x]", inner.rstrip(","))))
    count = whole_number(plain)
    if count is not None:
        return _checked_size((count,))
    return _checked_size(tuple(_dimension(part, text) for part in re.split("[x×*,]", plain)))


def whole_number(text: str) -> Optional[int]:
    """An integer as a spreadsheet may show it, or None. Refuses one that may mean something else."""
    text = re.sub(r"[.,]0{1,2}$", "", text)
    if re.fullmatch(r"[+-]?(0|[1-9]\d{0,29})", text):
        return int(text)
    grouped = _GROUPED.fullmatch(text)
    if not grouped:
        return None
    groups = text.split(grouped[1])
    # 1,024 can only be a number, because no dimension is written 024; 78,250 can be a matrix.
    if grouped[1] in ", " and not any(group.startswith("0") for group in groups):
        raise UsageError(f"{text!r} is ambiguous: write {''.join(groups)} or {'x'.join(groups)}")
    if grouped[1] == "." and groups[1:] == ["000"]:
        raise UsageError(f"{text!r} is ambiguous: write {groups[0]} or {''.join(groups)}")
    return int("".join(groups))


def _dimension(part: str, whole: str) -> int:
    match = re.fullmatch(r"(-?(?:0|[1-9]\d*)(?:\.\d+)?)(?: ?([kmg])|e\+?(\d\d?))?", part.strip())
    if match and match[3] and "." in match[1]:
        raise UsageError(f"size {whole!r} may have been rounded by a spreadsheet: write all its digits")
    value = float(match[1]) * _UNITS[match[2] or ""] * 10 ** int(match[3] or 0) if match else 0.5
    if value != int(value):
        raise UsageError(f"cannot read size {whole!r}: write it as 4099, 64K, 1M or 78x250")
    return int(value)


def as_matrix(count: int) -> Shape:
    """The squarest matrix of `count` elements, or a few more where no sensible one has that many."""
    side = math.isqrt(count)
    for rows in range(side, side // 4, -1):
        if count % rows == 0:
            return rows, count // rows
    return side, -(-count // side)
