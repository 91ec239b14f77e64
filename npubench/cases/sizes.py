"""From --size to the sizes of one operator and dtype."""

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


def sizes_of(text: Optional[str], operator: Operator, dtype: str) -> List[Optional[Shape]]:
    """A comma outside brackets separates two sizes. `tails` and a range sweep the last dimension."""
    if text is None:
        return [None]
    if re.search(r"\d,0\d\d", text):
        raise UsageError(f"cannot read size {text!r}: a comma separates two sizes, so write numbers without one")
    leading = tuple(min(length, _ROWS) for length in operator.shape[:-1])
    sizes: List[Optional[Shape]] = []
    for part in re.split(r",(?![^\[(]*[\])])", text):
        if part.strip().lower() == "tails":
            sizes += [(*leading, length) for length in _tails(DTYPES[dtype].size_bytes)]
        elif ".." in part:
            sizes += _between(part, leading)
        else:
            sizes.append(parse_shape(part))
    return sizes


def _tails(size_bytes: int) -> List[int]:
    block, register, core, tile, all_cores = (n // size_bytes for n in (_BLOCK, _REGISTER, _CORE, _TILE, _ALL_CORES))
    around = [length + step for length in (register, core, tile) for step in (-1, 1)]
    return sorted([1, block - 1, block, block + 1, *around, 2 * core, all_cores + 1])


def _between(text: str, leading: Shape) -> List[Shape]:
    """1..64, or 8x1..64 with rows of one's own."""
    first, last = map(parse_shape, text.split("..", 1))
    if len(last) > 1 or not 0 <= last[0] - first[-1] < MAX_CASES:
        raise UsageError(f"cannot read size {text!r}: write a range as 1..64, with at most {MAX_CASES:,} sizes")
    return [(*(first[:-1] or leading), length) for length in range(first[-1], last[0] + 1)]
