"""A case's input tensors in their files, whichever way their values are made."""

import os
import zlib
from functools import partial
from typing import Any, Callable, List, Optional, Union

import numpy as np

from npubench.checking.bits import CHUNK, Array, is_marker, is_subnormal, round_to, storage, values_of
from npubench.checking.default_inputs import DefaultInputs
from npubench.checking.edge_inputs import edge_input
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.tensor_files import TensorFile, converted, mapped, read_bits
from npubench.model.digest import digest
from npubench.model.dtypes import BOOL, DTYPES, DType
from npubench.model.errors import UsageError
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import Shape
from npubench.system.file_versions import content_of
from npubench.system.progress import Progress

Source = Callable[[int, int], Array]  # from a first element and a count to that stretch, as bits
Where = Union[slice, Array]  # flat positions


class Inputs:
    def __init__(self, entry: EntryFunctions, folder: str, progress: Progress) -> None:
        self._entry, self._case = entry, entry.case
        self.tensors = entry.tensors
        self.paths = {name: os.path.join(folder, f"input.{name}.bin") for name in self.tensors}
        self.defaults = DefaultInputs(entry, progress)
        self.digest: Optional[str] = None  # once they are written

    def write(self, progress: Progress) -> None:
        sums = []
        for name, tensor in self.tensors.items():
            source, checksum = self._source(name, progress), 0
            step = 8 * CHUNK if self._case.input_files else CHUNK
            with open(self.paths[name], "wb") as file:
                for start in range(0, tensor.elements, step):
                    progress.checkpoint()
                    bits = source(start, min(step, tensor.elements - start))
                    checksum = zlib.crc32(bits.data, checksum)
                    file.write(bits.data)
            sums.append((tensor.dtype, tensor.shape, checksum))
        after_task = self._changed_by_the_task(progress) if self._entry.operator.origin is OperatorOrigin.TASK else []
        self.digest = digest(sums + after_task, sorted(self._entry.attributes.items()))

    def _changed_by_the_task(self, progress: Progress) -> List[Any]:
        """The new contents, if it has a `get_input`. The user's own files stay as they are."""
        from npubench.operators.pytorch.reference import change_task_inputs  # late: few runs need it

        entry = self._entry
        case = (entry.operator, entry.nested(self.tensors), self.paths, entry.attributes, entry.timeout_s, progress)
        is_changed = not self._case.input_files and change_task_inputs(*case)
        return list(map(content_of, self.paths.values())) if is_changed else []

    def bits(self, name: str, shape: Shape, where: Where) -> Array:
        """Those of the input, broadcast to `shape`. Before they are written, only the first few may be asked for."""
        tensor, is_written = self.tensors[name], self.digest is not None
        if isinstance(where, slice) and is_written and tensor.shape == shape:
            return read_bits(self.paths[name], DTYPES[tensor.dtype], where.start, where.stop - where.start)
        index = np.arange(where.start, where.stop) if isinstance(where, slice) else where
        if tensor.shape != shape:
            of_same_rank = (1,) * (len(shape) - len(tensor.shape)) + tensor.shape
            index = np.ravel_multi_index(np.unravel_index(index, shape), of_same_rank, mode="clip")
        if is_written:
            return mapped(self.paths[name], tensor)[index]
        return self._source(name, Progress())(0, int(index.max()) + 1)[index]

    def values(self, name: str, shape: Shape, where: Where) -> Array:
        return values_of(self.bits(name, shape, where), DTYPES[self.tensors[name].dtype])

    def have_subnormals(self) -> bool:
        floats = ((name, tensor) for name, tensor in self.tensors.items() if DTYPES[tensor.dtype].is_float)
        for name, tensor in floats:
            dtype = DTYPES[tensor.dtype]
            for start in range(0, tensor.elements, 8 * CHUNK):
                if is_subnormal(read_bits(self.paths[name], dtype, start, 8 * CHUNK), dtype).any():
                    return True
        return False

    def _source(self, name: str, progress: Progress) -> Source:
        dtype = DTYPES[self.tensors[name].dtype]
        if self._case.input_files:
            file = TensorFile(self._case.input_files[list(self.tensors).index(name)], dtype)
            if file.elements != self.tensors[name].elements:
                raise UsageError(f"{file.path} changed its size after the run began: start again")
            return lambda start, count: _allowed_bits(file.read(start, count), dtype)
        if self._entry.inputs[name].values:
            flat = self._entry.own_values(name, progress)
            return lambda start, count: converted(flat[start : start + count], dtype, f"`values` of {name}")
        if self._case.inputs == "all":
            return lambda start, count: _allowed_bits(np.arange(start, start + count), dtype)
        return partial(self._generated, name)

    @np.errstate(all="ignore")
    def _generated(self, name: str, start: int, count: int) -> Array:
        index, dtype = np.arange(start, start + count, dtype=np.uint32), self.tensors[name].dtype
        takes_edges = self._case.inputs == "edge" and dtype == self._case.dtype
        values = edge_input(self._entry, name, index) if takes_edges else self.defaults.values(name, index)
        return round_to(values, DTYPES[dtype])


def _allowed_bits(given: Array, dtype: DType) -> Array:
    """No input may look like an output that was never written, and a bool is 0 or 1."""
    bits = given.astype(storage(dtype), copy=False)
    if dtype.is_float:
        bits[is_marker(bits, dtype)] = dtype.nan_bits
    return np.minimum(bits, 1) if dtype is BOOL else bits
