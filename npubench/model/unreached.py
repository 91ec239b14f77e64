"""The lines of a user's kernels that no thread reached, and the sizes that may reach them."""

import math
import os
from itertools import groupby
from typing import Dict, List, Sequence, Tuple

from npubench.model.case import Case
from npubench.model.origin import CaseOrigin
from npubench.model.shapes import Shape

Lines = Dict[str, Tuple[int, ...]]  # by their file

_MOST_RANGES = 6
_ALIGNED = 256  # a multiple of every vector's and every usual block's width
_LONG_ROW = 16_387
_LARGE_ELEMENTS = 1 << 21  # more than one tile for each core


def in_all(each: Sequence[Lines]) -> Lines:
    common = {path: set(lines).intersection(*(one.get(path, ()) for one in each)) for path, lines in each[0].items()}
    return {path: tuple(sorted(lines)) for path, lines in common.items() if lines}


def note(lines: Lines, case: Case) -> str:
    places = [f"{os.path.basename(path)}:{span}" for path, numbers in lines.items() for span in _ranges(numbers)]
    more = f" and {len(places) - _MOST_RANGES} more places" if len(places) > _MOST_RANGES else ""
    text = f"no thread reached {', '.join(places[:_MOST_RANGES])}{more}, so that code is not checked"
    if case.origin is not CaseOrigin.FLAGS or case.input_files or not case.shape:
        return text
    return f"{text}: try --size {','.join('x'.join(map(str, shape)) for shape in _sizes_to_try(case.shape))}"


def _ranges(numbers: Sequence[int]) -> List[str]:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def _sizes_to_try(shape: Shape) -> List[Shape]:
    """One with a tail, one without, and a much larger or smaller one: those that this size is not."""
    *leading, last = shape
    sizes = [(*leading, last + 1)] if last % 2 == 0 else []
    if last % _ALIGNED:
        sizes.append((*leading, math.ceil(last / _ALIGNED) * _ALIGNED))
    if last >= (_LONG_ROW if leading else _LARGE_ELEMENTS):
        return [*sizes, (*leading, 7)]
    if leading:
        return [*sizes, (*(min(length, 3) for length in leading), _LONG_ROW)]
    return [*sizes, (_LARGE_ELEMENTS + 3,)]
