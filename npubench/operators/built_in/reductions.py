"""The sum and the maximum of a matrix's rows (ar) and columns (ra)."""

from functools import partial
from typing import Any, Callable, Dict, Tuple

from npubench.model.input import Input
from npubench.operators.built_in import lines
from npubench.system.late import np

SUM_FLOOR = 2.0**-13  # of the terms' root sum of squares
_TILE = 1 << 17


def _reduced(x: Any, axis: int, join: Any, term: Callable[[Any], Any] = lambda tile: tile) -> Any:
    """Tile by tile, so that a matrix of any size fits in memory."""
    steps = (max(_TILE // x.shape[1], 1), min(x.shape[1], _TILE))
    results = []
    for line in range(0, x.shape[1 - axis], steps[1 - axis]):
        total = None
        for place in range(0, x.shape[axis], steps[axis]):
            across, along = slice(line, line + steps[1 - axis]), slice(place, place + steps[axis])
            part = join.reduce(term(x[across, along] if axis else x[along, across]), axis)
            total = part if total is None else join(total, part)
        results.append(total)
    return np.concatenate(results)


def _reduction(axis: int, formula: Callable[..., Any], ends: Tuple[float, float], **fields: Any) -> Dict[str, Any]:
    return {
        "shape": (78, 250),
        "dimensions": ("rows", "columns"),
        "inputs": lambda shape, dtype: {"x": Input(shape, dtype, ends, formula=partial(formula, axis))},
        "outputs": lambda x: {"out": (x[1 - axis],)},
        "repository": "ops-math",
        "zero_sign": False,
        "pair_axis": axis,
        "reads_slices": True,
        **fields,
    }


def _sum(axis: int) -> Dict[str, Any]:
    return _reduction(
        axis,
        lines.terms,
        (-4, 4),
        reference=lambda x: _reduced(x, axis, np.add),
        atol=lambda x: SUM_FLOOR * np.sqrt(_reduced(x, axis, np.add, np.square)),
        pytorch=lambda x: x.sum(axis),
        aclnn="aclnnReduceSum",
        aclnn_arguments=("x", (axis,), False, "out.dtype", "out"),
        folders=("reduce_sum",),
    )


def _maximum(axis: int) -> Dict[str, Any]:
    return _reduction(
        axis,
        lines.contenders,
        (-64, 40),
        reference=lambda x: _reduced(x, axis, np.maximum),
        exact=True,
        pytorch=lambda x: x.amax(axis),
        aclnn="aclnnAmax",
        aclnn_arguments=("x", (axis,), False, "out"),
        folders=("reduce_max",),
    )


ENTRIES = {
    "reduce_sum_ar": _sum(axis=1),
    "reduce_sum_ra": _sum(axis=0),
    "reduce_max_ar": _maximum(axis=1),
    "reduce_max_ra": _maximum(axis=0),
}
