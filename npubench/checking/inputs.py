"""A case's input tensors, whichever way they are made."""

import os
import zlib
from typing import Callable, Dict, Optional, Set, Tuple, Union

import numpy as np

from npubench.checking import hard_values
from npubench.checking.bits import CHUNK, Array, is_marker, magnitude, round_to, storage, values_of
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.generated import Noise, ordinary_values, range_of
from npubench.checking.tensor_files import TensorFile, converted, mapped, read_bits
from npubench.model.call import Tensor
from npubench.model.digest import digest
from npubench.model.dtypes import DTYPES
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.shapes import Shape, format_shape
from npubench.operators.edge_values import edges_of, takes_every_pair
from npubench.system.watch import Watch

Source = Callable[[int, int], Array]  # from a first element and a count to that stretch, as bits
Where = Union[slice, Array]  # flat positions
Planted = Tuple[Array, Array]  # flat positions, and the values there


class Inputs:
    def __init__(self, entry: EntryFunctions, folder: str, watch: Watch) -> None:
        self._entry, self._case = entry, entry.case
        self.tensors = {name: Tensor(name, given.dtype, given.shape) for name, given in entry.inputs.items()}
        self.paths = {name: os.path.join(folder, f"input.{name}.bin") for name in self.tensors}
        self.digest: Optional[str] = None  # once they are written
        self._in_range: Set[str] = set()  # those whose hard values stay inside their range
        self._hard = self._hard_values(watch) if self._case.inputs == "random" else {}

    def write(self, watch: Watch) -> None:
        sums = []
        for name, tensor in self.tensors.items():
            source, checksum = self._source(name, watch), 0
            step = CHUNK * (8 if self._case.input_files else 1)
            with open(self.paths[name], "wb") as file:
                for start in range(0, tensor.elements, step):
                    watch.checkpoint()
                    bits = source(start, min(step, tensor.elements - start))
                    checksum = zlib.crc32(bits.data, checksum)
                    file.write(bits.data)
            sums.append((tensor.dtype, tensor.shape, checksum))
        self.digest = digest(sums, sorted(self._entry.attributes.items()))

    def bits(self, name: str, shape: Shape, where: Where) -> Array:
        """Those of the input, broadcast to `shape`. Before they are written, only the first few may be asked for."""
        tensor = self.tensors[name]
        if isinstance(where, slice) and self.digest and tensor.shape == shape:
            return read_bits(self.paths[name], DTYPES[tensor.dtype], where.start, where.stop - where.start)
        index = np.arange(where.start, where.stop) if isinstance(where, slice) else where
        if tensor.shape != shape:
            own = (1,) * (len(shape) - len(tensor.shape)) + tensor.shape
            index = np.ravel_multi_index(np.unravel_index(index, shape), own, mode="clip")
        if self.digest:
            return mapped(self.paths[name], tensor)[index]
        return self._source(name, Watch())(0, int(index.max()) + 1)[index]

    def values(self, name: str, shape: Shape, where: Where) -> Array:
        return values_of(self.bits(name, shape, where), DTYPES[self.tensors[name].dtype])

    def have_subnormals(self) -> bool:
        for name, tensor in self.tensors.items():
            dtype = DTYPES[tensor.dtype]
            for start in range(0, tensor.elements * dtype.is_float, 8 * CHUNK):
                sizes = magnitude(read_bits(self.paths[name], dtype, start, 8 * CHUNK), dtype)
                if ((sizes > 0) & (sizes < 1 << dtype.fraction_bits)).any():
                    return True
        return False

    def lie_outside_their_ranges(self, values: Dict[str, Array]) -> bool:
        ranges = {name: range_of(self._entry.inputs[name]) for name in values if name in self._hard}
        return not all(low <= values[name][0] <= high for name, (low, high) in ranges.items())

    def _source(self, name: str, watch: Watch) -> Source:
        tensor, number = self.tensors[name], list(self.tensors).index(name)
        dtype = DTYPES[tensor.dtype]
        if self._case.input_files:
            file = TensorFile(self._case.input_files[number], dtype)
            if file.elements != tensor.elements:
                raise UsageError(f"{file.path} changed its size after the run began: start again")
        elif self._entry.inputs[name].values:
            return self._from_the_entry(name, number, watch)
        elif self._case.inputs != "all":
            return lambda start, count: self._generated(name, number, np.arange(start, start + count, dtype=np.uint32))

        def read(start: int, count: int) -> Array:
            bits = file.read(start, count) if self._case.input_files else np.arange(start, start + count)
            bits = bits.astype(storage(dtype), copy=False)
            if dtype.is_float:
                bits[is_marker(bits, dtype)] = dtype.infinity_bits | dtype.quiet_bit
            return bits if tensor.dtype != "bool" else np.minimum(bits, 1)

        return read

    def _from_the_entry(self, name: str, number: int, watch: Watch) -> Source:
        given, what = self._entry.inputs[name], f"`values` of {name}"
        assert given.values
        chance = np.random.default_rng([self._case.seed % 2**64, number])
        values = np.asarray(self._entry.run(given.values, [chance], watch, shape=given.shape, range=given.range))
        if values.dtype.kind not in "fiub" or values.size != self.tensors[name].elements:
            found = f"{values.size:,} of {values.dtype}"
            raise self._entry.error(f"{what} returned {found}: return real numbers, {format_shape(given.shape)}")
        flat = values.ravel()
        return lambda start, count: converted(flat[start : start + count], DTYPES[given.dtype], what)

    @np.errstate(all="ignore")
    def _generated(self, name: str, number: int, index: Array) -> Array:
        given, operator = self._entry.inputs[name], self._entry.operator
        dtype, elements, axis = DTYPES[given.dtype], self.tensors[name].elements, operator.accuracy.pair_axis
        values, planted = ordinary_values(given, index, Noise(self._case.seed, number)), self._hard.get(name)
        values = hard_values.with_extremes_last(given, index, values) if name in self._in_range else values
        if self._case.inputs == "edge" and given.dtype == self._case.dtype:
            ranges = [other.range for other in self._entry.inputs.values()]
            edges = hard_values.as_array(edges_of(operator, dtype, ranges), dtype)
            pair, member = index, np.full(len(index), number + (len(self.tensors) == 1))
            if axis is not None:  # each line is one pair, so no order of adding is better than another
                pair, member = np.divmod(index, 2) if axis else np.divmod(index, elements // 2)[::-1]
            if axis is not None or takes_every_pair(operator):
                one, other = np.divmod(pair, len(edges))
                return round_to(edges[np.where(member, other + (member - 1) * one, one) % len(edges)], dtype)
            if dtype.is_float and not operator.accuracy.exact:
                most = 2.0 if number else 2.0**60  # usual formulas square the first input, and scale it by the others
                edges = np.where(np.isinf(edges), edges, np.clip(edges, -most, most))
            count = len(edges) * (elements >= 2 * len(edges))  # far apart, or one NaN would hide all the others
            planted = np.arange(count) * elements // len(edges), np.roll(edges, 7 * number)[:count]
        if planted and planted[0].size and index[0] <= planted[0][-1]:
            here = (index[0] <= planted[0]) & (planted[0] <= index[-1])
            values[planted[0][here] - index[0]] = planted[1][here]
        if name in self._in_range:
            values = hard_values.with_hard_lines(given, index, values, self._case.seed)
        return round_to(values, dtype)

    def _hard_values(self, watch: Watch) -> Dict[str, Planted]:
        entry, accuracy = self._entry, self._entry.operator.accuracy
        open_to_them = {name: given for name, given in entry.inputs.items() if not (given.is_plain or given.values)}
        if accuracy.hard_inputs is False or not open_to_them:
            return {}
        if accuracy.hard_inputs or entry.is_trusted:
            columns = self._across_the_dtype(open_to_them)
        else:
            columns = self._where_the_formula_holds(open_to_them, watch)
        integers = [given.shape for given in open_to_them.values() if not DTYPES[given.dtype].is_float]
        for number, (name, given) in enumerate(open_to_them.items()):
            if name not in columns and not given.formula:
                with_pairs = integers.count(given.shape) > 1
                columns[name] = hard_values.inside_the_range(given, number, self._case.seed, with_pairs)
                self._in_range.add(name)
        places = {name: hard_values.places(self.tensors[name].elements)[: len(columns[name])] for name in columns}
        return {name: (at, columns[name][: len(at)]) for name, at in places.items()}

    def _across_the_dtype(self, inputs: Dict[str, Input]) -> Dict[str, Array]:
        accuracy = self._entry.operator.accuracy
        return dict(zip(inputs, hard_values.across_the_dtype(list(inputs.values()), accuracy, self._case.seed)))

    def _where_the_formula_holds(self, inputs: Dict[str, Input], watch: Watch) -> Dict[str, Array]:
        """For the floats of an elementwise entry. A broadcast input would carry a hard value to every row."""
        entry, most = self._entry, max(tensor.elements for tensor in self.tensors.values())
        floats = {n: x for n, x in inputs.items() if DTYPES[x.dtype].is_float and self.tensors[n].elements == most}
        if not floats or any(given.values for given in entry.inputs.values()) or not entry.is_elementwise(watch):
            return {}
        across = self._across_the_dtype(floats)
        kept = entry.holds_in_float32(across, watch)
        return {name: values[kept] for name, values in across.items() if kept.any()}
