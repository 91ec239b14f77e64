"""From --size to the sizes of one operator and dtype."""

import math
import re
from typing import List, Optional

from npubench.model.case import MAX_CASES
from npubench.model.dtypes import DTYPES
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.shapes import Shape, parse_shape

# In bytes: what one copy moves, a vector register, a core's least share, a usual tile, and a share for all 64 cores.
_BLOCK, _REGISTER, _CORE, _TILE, _ALL_CORES = 32, 256, 4 << 10, 32 << 10, 256 << 10
_ROWS = 3  # of a matrix whose last dimension is swept: a second row starts off the block's edge
_MANY_ROWS = 65_544  # a grid's y and z, and many a count of the NPU, end at 65,535
_MOST_WITH_ALL_ROWS = 1 << 20  # elements


def sizes_of(text: Optional[str], operator: Operator, dtype: str) -> List[Optional[Shape]]:
    """A comma outside brackets separates two sizes. `tails` and a range sweep the last dimension."""
    if text is None:
        return [None]
    if re.search(r"\d,0\d\d", text):
        raise UsageError(f"cannot read size {text!r}: a comma separates two sizes, so write numbers without one")
    sizes: List[Optional[Shape]] = []
    for part in re.split(r",(?![^\[(]*[\])])", text):
        if part.strip().lower() == "tails":
            sizes += tail_sizes(operator, dtype)
        elif ".." in part:
            sizes += _between(part, _few_rows(operator))
        else:
            sizes.append(parse_shape(part))
    return sizes


def tail_sizes(operator: Operator, dtype: str) -> List[Shape]:
    """The sizes on which tiling breaks."""
    *usual_rows, usual_length = operator.shape
    sizes = [(*_few_rows(operator), length) for length in _around_tiles(DTYPES[dtype].size_bytes)]
    for length in _divisible_like(usual_length):
        is_small = math.prod(usual_rows) * length <= _MOST_WITH_ALL_ROWS
        sizes.append((*(usual_rows if is_small else _few_rows(operator)), length))
    if usual_rows:
        short = usual_length if usual_length <= 64 else max(min(_power_of_two_in(usual_length), 8), _ROWS)
        sizes.append((_MANY_ROWS, *(1 for _ in usual_rows[1:]), short))
    return list(dict.fromkeys(sizes))


def _few_rows(operator: Operator) -> Shape:
    return tuple(min(length, _ROWS) for length in operator.shape[:-1])


def _power_of_two_in(length: int) -> int:
    return length & -length


def _divisible_like(usual: int) -> List[int]:
    """A kernel that takes only whole vectors skips most odd lengths. These have an odd number of vectors."""
    units = {min(unit, _power_of_two_in(usual)) for unit in (8, 128, 1024)} - {1}
    lengths = {length for unit in units for length in (3 * unit, 1024 + unit, usual - unit)}
    return sorted(length for length in lengths if length > 0)


def _around_tiles(size_bytes: int) -> List[int]:
    block, register, core, tile, all_cores = (n // size_bytes for n in (_BLOCK, _REGISTER, _CORE, _TILE, _ALL_CORES))
    around = [length + step for length in (register, core, tile) for step in (-1, 1)]
    return sorted([1, block - 1, block, block + 1, *around, 2 * core, all_cores + 1])


def _between(text: str, leading: Shape) -> List[Shape]:
    """1..64, or 8x1..64 with rows of one's own."""
    first, last = map(parse_shape, text.split("..", 1))
    if len(last) > 1 or not 0 <= last[0] - first[-1] < MAX_CASES:
        raise UsageError(f"cannot read size {text!r}: write a range as 1..64, with at most {MAX_CASES:,} sizes")
    return [(*(first[:-1] or leading), length) for length in range(first[-1], last[0] + 1)]
