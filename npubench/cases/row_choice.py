"""Which rows of a table or a case file run: those that are named, and of those a sample."""

import heapq
from collections import Counter
from typing import Any, List, Optional, Sequence, Tuple

from npubench.model.case import Case
from npubench.model.errors import UsageError, did_you_mean

_SMALL_ELEMENTS = 65536
Row = Tuple[str, List[Case]]  # its name, and its cases: one for each variant, seed and so on


def chosen_rows(path: str, rows: Sequence[Row], names: Sequence[str], sample: Optional[int]) -> List[Case]:
    """No names, and a `sample` of None, take every row. A name may also be that of one case."""
    if names:
        known = {*(name for name, _ in rows), *(case.name for _, cases in rows for case in cases)}
        if unknown := next((name for name in names if name not in known), None):
            advice = did_you_mean(unknown, sorted(known), f"a row's name is such as {rows[0][0]}")
            raise UsageError(f"{unknown!r} is no operator, and no row of {path}: {advice}")
        named = ((name, [case for case in cases if name in names or case.name in names]) for name, cases in rows)
        rows = [(name, cases) for name, cases in named if cases]
    if sample is not None:
        row_of = {id(cases[0]): (name, cases) for name, cases in rows}
        rows = [row_of[id(case)] for case in _spread_sample([cases[0] for _, cases in rows], sample)]
    return [case for _, cases in rows for case in cases]


def _spread_sample(cases: Sequence[Case], count: int) -> List[Case]:
    """Each pick is the small case whose dtype, and then rank, size and attributes, have been picked least."""
    picked: Counter[Any] = Counter()

    def traits(case: Case) -> List[Any]:
        size = case.elements.bit_length() // 4  # or all would have one element, which checks little
        return [
            case.dtype,
            ("op", case.op),
            ("rank", len(case.shape)),
            ("size", size),
            *map(repr, case.attributes.items()),
        ]

    def key(place: int) -> Tuple[Any, ...]:
        case = cases[place]
        dtype, *others = (picked[trait] for trait in traits(case))
        largeness = ((case.elements - 1) // _SMALL_ELEMENTS).bit_length()
        return bool(case.skipped), largeness, dtype, sum(others), case.elements, place

    queue = sorted(map(key, range(len(cases))))
    chosen: List[Case] = []
    while queue and len(chosen) < count:
        stale = heapq.heappop(queue)
        if (fresh := key(stale[-1])) != stale and count < len(cases):
            heapq.heappush(queue, fresh)
        else:
            chosen.append(cases[stale[-1]])
            picked.update(traits(chosen[-1]))
    return sorted(chosen, key=lambda case: (bool(case.skipped), case.elements))
