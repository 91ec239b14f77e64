"""The values of `--inputs edge`."""

import math

import numpy as np

from npubench.checking.bits import Array
from npubench.checking.default_inputs import Planted
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.generated import Noise, ordinary_values
from npubench.checking.hard_values import as_array
from npubench.model.dtypes import DTYPES
from npubench.operators.edge_values import edges_of, takes_every_pair

# Usual formulas square their first input, and scale it by the others.
_LARGEST_OF_THE_FIRST, _LARGEST_OF_THE_OTHERS = 2.0**60, 2.0


def edge_input(entry: EntryFunctions, name: str, index: Array) -> Array:
    """A stretch of an input that has the case's dtype."""
    given, operator, number = entry.inputs[name], entry.operator, list(entry.inputs).index(name)
    dtype, elements = DTYPES[given.dtype], math.prod(given.shape)
    edges = as_array(edges_of(operator, dtype, [other.range for other in entry.inputs.values()]), dtype)

    # In a reduction each line is one pair, so no order of adding is better than another.
    if operator.accuracy.pair_axis == 1:
        return _of_pairs(edges, pair=index // 2, member=index % 2)
    if operator.accuracy.pair_axis == 0:
        return _of_pairs(edges, pair=index % (elements // 2), member=index // (elements // 2))
    if takes_every_pair(operator) and len(entry.inputs) == 1:
        return edges[index % len(edges)]
    if takes_every_pair(operator):
        return _of_pairs(edges, pair=index, member=np.full(len(index), number))

    if dtype.is_float and not operator.accuracy.exact:
        largest = _LARGEST_OF_THE_OTHERS if number else _LARGEST_OF_THE_FIRST
        edges = np.where(np.isinf(edges), edges, np.clip(edges, -largest, largest))
    values = ordinary_values(given, index, Noise(entry.case.seed, number))
    if elements >= 2 * len(edges):
        far_apart = np.arange(len(edges)) * elements // len(edges)  # or one NaN would hide all the others
        Planted(far_apart, np.roll(edges, 7 * number)).put_into(values, index)
    return values


def _of_pairs(edges: Array, pair: Array, member: Array) -> Array:
    """Members 0 and 1 go through every pair of edge values. Further members go through them in other orders."""
    first, second = np.divmod(pair, len(edges))
    return edges[np.where(member == 0, first, second + (member - 1) * first) % len(edges)]
