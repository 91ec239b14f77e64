"""The generated values of a case's inputs: ordinary ones, with hard values and hard rows among them."""

import math
from functools import cached_property
from typing import Dict, List, NamedTuple

import numpy as np

from npubench.checking import hard_values
from npubench.checking.bits import Array
from npubench.checking.elementwise_trials import holds_in_float32, is_elementwise
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.generated import Noise, ordinary_values, range_of
from npubench.checking.hard_rows import HardRows, Rows, can_have_hard_rows
from npubench.checking.row_trials import kinds_that_suit
from npubench.model.dtypes import DTYPES
from npubench.model.input import Input
from npubench.system.progress import Progress


class Planted(NamedTuple):
    """Values at some rising flat positions of a tensor."""

    places: Array
    values: Array

    def put_into(self, stretch: Array, index: Array) -> None:
        is_here = (index[0] <= self.places) & (self.places <= index[-1])
        stretch[self.places[is_here] - index[0]] = self.values[is_here]


class DefaultInputs:
    def __init__(self, entry: EntryFunctions, progress: Progress) -> None:
        self._entry, self._seed, self._progress = entry, entry.case.seed, progress
        self._planted: Dict[str, Planted] = {}
        self.hard_rows: Dict[str, HardRows] = {}  # of the inputs whose single hard values stay inside their range
        may_be_hard = {name: given for name, given in entry.inputs.items() if not (given.is_plain or given.values)}
        if may_be_hard and entry.case.inputs == "random" and entry.operator.accuracy.hard_inputs is not False:
            self._plan(may_be_hard)

    @cached_property
    def is_elementwise(self) -> bool:
        return is_elementwise(self._entry, self._progress)

    def values(self, name: str, index: Array) -> Array:
        """Any stretch of an input can be made by itself."""
        given, number = self._entry.inputs[name], list(self._entry.inputs).index(name)
        values = ordinary_values(given, index, Noise(self._seed, number))
        if name in self.hard_rows:
            values = hard_values.with_extremes_last(given, index, values)
        if name in self._planted:
            self._planted[name].put_into(values, index)
        return self.hard_rows[name].applied(index, values) if name in self.hard_rows else values

    def lie_outside_their_ranges(self, one_of_each: Dict[str, Array]) -> bool:
        ranges = {name: range_of(self._entry.inputs[name]) for name in one_of_each if name in self._planted}
        return not all(low <= one_of_each[name][0] <= high for name, (low, high) in ranges.items())

    def _plan(self, inputs: Dict[str, Input]) -> None:
        entry = self._entry
        if entry.operator.accuracy.hard_inputs or entry.is_trusted:
            single_values = self._across_the_dtype(inputs)
        else:
            single_values = self._where_the_formula_holds(inputs)

        inside = {name: given for name, given in inputs.items() if name not in single_values and not given.formula}
        integer_shapes = [given.shape for given in inputs.values() if not DTYPES[given.dtype].is_float]
        for number, (name, given) in enumerate(inputs.items()):
            if name in inside:
                with_pairs = integer_shapes.count(given.shape) > 1
                single_values[name] = hard_values.inside_the_range(given, number, self._seed, with_pairs)
        for name, values in single_values.items():
            places = hard_values.places(math.prod(inputs[name].shape))[: len(values)]
            self._planted[name] = Planted(places, values[: len(places)])

        main = self._main_inputs(inside) if entry.operator.python and not self.is_elementwise else []
        tried = kinds_that_suit(entry, main, self._progress) if main else frozenset()
        for name, given in inside.items():
            self.hard_rows[name] = HardRows(given, self._seed, tried if name in main else ())

    def _main_inputs(self, inputs: Dict[str, Input]) -> List[str]:
        """The first float input that has rows, and all floats of its shape, such as a residual."""
        floats = {name: x for name, x in inputs.items() if DTYPES[x.dtype].is_float and can_have_hard_rows(x)}
        shape = next((x.shape for x in floats.values() if Rows(x.shape, self._seed).count > 2), None)
        return [name for name, given in floats.items() if given.shape == shape]

    def _across_the_dtype(self, inputs: Dict[str, Input]) -> Dict[str, Array]:
        accuracy = self._entry.operator.accuracy
        return dict(zip(inputs, hard_values.across_the_dtype(list(inputs.values()), accuracy, self._seed)))

    def _where_the_formula_holds(self, inputs: Dict[str, Input]) -> Dict[str, Array]:
        """For the floats of an elementwise entry. A broadcast input would carry a hard value to every row."""
        entry = self._entry
        most = max(math.prod(given.shape) for given in entry.inputs.values())
        floats = {n: x for n, x in inputs.items() if DTYPES[x.dtype].is_float and math.prod(x.shape) == most}
        if not floats or any(given.values for given in entry.inputs.values()) or not self.is_elementwise:
            return {}
        across = self._across_the_dtype(floats)
        is_kept = holds_in_float32(entry, across, self._progress)
        return {name: values[is_kept] for name, values in across.items()} if np.any(is_kept) else {}
