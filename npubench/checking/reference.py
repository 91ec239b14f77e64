"""What each output should hold: computed in pieces where the operator is elementwise, else once on whole arrays."""

import os
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Callable, Dict, List, Optional, Tuple

import numpy as np

from npubench.checking import selections
from npubench.checking.bits import Array, typical_size, values_of, without_subnormals
from npubench.checking.entry_functions import EntryFunctions
from npubench.checking.inputs import Inputs, Where
from npubench.checking.output_shapes import outline_of
from npubench.checking.output_tensors import declared_outputs, returned_outputs
from npubench.checking.stored_input import StoredInput, WholeInWorker
from npubench.model.accuracy import Selection
from npubench.model.call import Tensor
from npubench.model.dtypes import DTYPES, FLOAT32, DType
from npubench.model.errors import SideError, SideSkipped
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import MOST_WHOLE, Shape, format_shape
from npubench.system.progress import Progress

FLOOR = 2.0**-16
_ALWAYS_WHOLE = 1 << 20  # up to here, a user's entry gets its real shapes even if it is elementwise
_INPUT_ULPS = 4.0
_SAMPLED = 4096


@dataclass(frozen=True)
class Expected:
    """One output. Its functions take flat positions."""

    tensor: Tensor
    values: Callable[[Where], Array]
    floor: Callable[[Array], Any]
    flushed: Callable[[Array], Array]  # the values, had subnormal inputs been zero
    inputs: Callable[[Where], Dict[str, Array]] = lambda where: {}  # those with a value at the same place


def sample(elements: int) -> Array:
    """Positions all over a tensor. The step is a large prime, so they do not follow its rows."""
    return np.arange(min(elements, _SAMPLED)) * 2654435761 % elements


def typical_floor(values: Array, dtype: DType) -> float:
    """For an operator that we know nothing about."""
    return typical_size(values) * FLOOR * min(dtype.rtol / FLOAT32.rtol, 1)


class Reference:
    """Only one thread may use it until `prepare` has returned."""

    def __init__(self, entry: EntryFunctions, inputs: Inputs, progress: Progress) -> None:
        self._entry, self._inputs, self._operator, self._progress = entry, inputs, entry.operator, progress
        self._whole: Dict[str, Array] = {}
        self._flat: Dict[str, Array] = {}
        self._pytorch: Any = None
        self._table: Optional[Array] = None
        self._floors: Dict[str, float] = {}
        may_get_pieces = entry.is_trusted or entry.case.elements > _ALWAYS_WHOLE
        self._shape = self._broadcast_shape()
        self.is_in_pieces = may_get_pieces and self._shape is not None and inputs.defaults.is_elementwise

    def _broadcast_shape(self) -> Optional[Shape]:
        try:
            return np.broadcast_shapes(*(tensor.shape for tensor in self._inputs.tensors.values()))
        except ValueError:
            return None

    def refuse_if_too_large(self) -> None:
        if self.is_in_pieces:
            return
        inputs = () if self._operator.accuracy.reads_slices else tuple(self._inputs.tensors.values())
        outputs = self.outputs if self._operator.outputs else ()
        most = max(sum(tensor.elements for tensor in tensors) for tensors in (inputs, outputs))
        needed = 2 * sum(8 * t.elements if DTYPES[t.dtype].is_float else t.size_bytes for t in (*inputs, *outputs))
        if most > MOST_WHOLE:
            problem = f"which may have 256M (2^28) elements in all, not {most:,}"
        elif needed > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
            problem = f"which need {needed / 1e9:.1f} GB here, more than this machine has"
        else:
            return
        if self._operator.origin.fixes_its_sizes:
            raise SideSkipped(f"its reference takes whole arrays, {problem}")
        raise SideError(f"the reference of {self._operator.name} takes whole arrays, {problem}: pass a smaller --size")

    @property
    def needs_inputs_for_outputs(self) -> bool:
        return not (self._operator.outputs or self.is_in_pieces)

    def prepare(self, progress: Progress) -> None:
        """Computes a whole-array reference. The inputs must have been written."""
        if self.is_in_pieces:
            return
        if self._operator.reference:
            self._whole = self._entry.evaluate(self._arrays(), progress)
        else:
            from npubench.operators.pytorch.reference import PytorchReference  # late: few entries need it

            arguments = self._entry.nested(self._arrays())
            dtypes = {name: tensor.dtype for name, tensor in self._inputs.tensors.items()}
            limits = self._entry.timeout_s, progress
            self._pytorch = PytorchReference(self._operator, arguments, dtypes, self._entry.attributes, *limits)
            self._whole = self._pytorch.values
        self._flat = self._flattened(self._whole)

    @property
    def notes(self) -> List[str]:
        return self._pytorch.notes if self._pytorch else []

    @cached_property
    def outputs(self) -> Tuple[Tensor, ...]:
        entry = self._entry
        if self._operator.outputs:
            return declared_outputs(entry, self._progress)
        if self.is_in_pieces:
            first = entry.evaluate(self._operands(slice(0, 1)), self._progress.silenced())
            outline = {name: (self._shape or (), values.dtype.name) for name, values in first.items()}
        else:
            outline = {name: (values.shape, values.dtype.name) for name, values in self._whole.items()}
        return returned_outputs(self._entry, outline, self._own_dtypes())

    def outputs_without_values(self, progress: Progress) -> Optional[Tuple[Tensor, ...]]:
        """For a reference that is too large to compute only for its shapes. None if they cannot be told."""
        outline = outline_of(self._entry, progress)
        if not outline:
            return None
        pytorch_decides = self._operator.origin is not OperatorOrigin.ENTRY
        given = {name: dtype for name, (_, dtype) in outline.items() if pytorch_decides or dtype.startswith("float8")}
        return returned_outputs(self._entry, outline, {**self._own_dtypes(), **given})

    def _named(self, results: Dict[str, Array], tensor: Tensor) -> Array:
        """One unnamed result is the first output, whatever that is called."""
        if tensor.name not in results and list(results) != ["out"]:
            raise self._entry.error(f"{', '.join(results)} were returned, and no {tensor.name}: return every output")
        return results[tensor.name if tensor.name in results else "out"]

    def _flattened(self, results: Dict[str, Array]) -> Dict[str, Array]:
        if len(results) != len(self.outputs):
            raise self._entry.error(f"the reference returned {', '.join(results)}: return what `outputs` names")
        for tensor in self.outputs:
            if (shape := self._named(results, tensor).shape) != tensor.shape:
                shapes = f"{format_shape(shape) or 'one value'} for {tensor.name}, not {format_shape(tensor.shape)}"
                raise self._entry.error(f"the reference returned {shapes}: make it agree with `outputs`")
        return {tensor.name: self._named(results, tensor).ravel() for tensor in self.outputs}

    def _arrays(self, flushes_subnormals: bool = False) -> Dict[str, Any]:
        """The whole inputs, in the form that the reference takes."""
        arrays: Dict[str, Any] = {}
        for name, tensor in self._inputs.tensors.items():
            checkpoint = None if self._operator.python else self._progress.checkpoint
            stored = StoredInput(self._inputs.paths[name], tensor, flushes_subnormals, checkpoint)
            if self._operator.accuracy.reads_slices:
                arrays[name] = stored
            else:
                arrays[name] = WholeInWorker(stored) if self._operator.python else stored[...]
        return arrays

    def _operands(self, where: Where) -> Dict[str, Array]:
        return {name: self._inputs.values(name, self._shape or (), where) for name in self._inputs.tensors}

    def expected(self, tensor: Tensor) -> Expected:
        if self.is_in_pieces:
            values, flushed = partial(self._values, tensor), partial(self._flushed_piece, tensor)
            return Expected(tensor, values, partial(self._floor, tensor, values), flushed, self._operands)

        def inputs(where: Where) -> Dict[str, Array]:
            aligned = (name for name, given in self._inputs.tensors.items() if given.shape == tensor.shape)
            return {name: self._inputs.values(name, tensor.shape, where) for name in aligned}

        stored = self._flat[tensor.name].__getitem__
        floor = partial(self._floor, tensor, stored)
        return Expected(tensor, stored, floor, lambda at: self._flushed_whole[tensor.name][at], inputs)

    def closest(self, expected: Expected, got: Callable[[], Array]) -> Optional[Expected]:
        """Where several answers are right, such as for a tie, those that are nearest to the kernel's."""
        tensor = expected.tensor
        if selection := self._selection_of(tensor):
            values = selections.closest_indices(selection, self._input, self._whole_output(expected), got())
        elif self._operator.origin is OperatorOrigin.CASE_FILE:
            values = self._pytorch.closest(tensor.name if tensor.name in self._whole else "out", got())
        else:
            return None
        return replace(expected, values=values.ravel().__getitem__)

    def about_indices(self, expected: Expected, got: Callable[[], Array]) -> Optional[str]:
        """What else there is to say of a wrong output of a user's entry."""
        tensor = expected.tensor
        if self.is_in_pieces or DTYPES[tensor.dtype].is_float or not self._operator.python:
            return None
        right, inputs = self._whole_output(expected), self._inputs.tensors
        return selections.explanation(tensor, self._selection_of(tensor), inputs, self._input, right, got())

    def is_rounded(self, tensor: Tensor) -> bool:
        """Whether the reference gave this output in float8, and so does not say which values were near a tie."""
        given = self._own_dtypes()
        dtype = given.get(tensor.name) or given.get("out")
        return bool(dtype and DTYPES[dtype].is_float8)

    def _own_dtypes(self) -> Dict[str, str]:
        return self._pytorch.dtypes if self._pytorch else self._entry.float8_outputs

    def _selection_of(self, tensor: Tensor) -> Optional[Selection]:
        fitting = (one for one in self._entry.selections if not selections.misfit(one, self._inputs.tensors, [tensor]))
        return next(fitting, None)

    def _input(self, name: str) -> Array:
        return StoredInput(self._inputs.paths[name], self._inputs.tensors[name], flushes_subnormals=False)[...]

    @staticmethod
    def _whole_output(expected: Expected) -> Array:
        return expected.values(slice(0, expected.tensor.elements))

    def _values(self, tensor: Tensor, where: Where) -> Array:
        """A large tensor of 16 bits has each value many times, so its results are looked up in a table."""
        name, first = next(iter(self._inputs.tensors.items()))
        dtype = DTYPES[first.dtype]
        repeats_values = len(self._inputs.tensors) == 1 and dtype.size_bytes == 2 and first.elements > 1 << 17
        if not (repeats_values and self._entry.is_trusted):
            return self._evaluated_on(tensor, self._operands(where))
        if self._table is None:
            self._table = self._evaluated_on(tensor, {name: values_of(np.arange(1 << 16, dtype=np.uint16), dtype)})
        return self._table.take(self._inputs.bits(name, first.shape, where))

    def _evaluated_on(self, tensor: Tensor, operands: Dict[str, Array]) -> Array:
        shape = next(iter(operands.values())).shape
        values = self._named(self._entry.evaluate(operands, self._progress.silenced()), tensor)
        if values.shape != shape:
            raise self._entry.error(f"the reference returned {values.size:,} values for {shape[0]:,}: keep the shape")
        return values

    def _flushed_piece(self, tensor: Tensor, at: Array) -> Array:
        dtypes = (DTYPES[given.dtype] for given in self._inputs.tensors.values())
        return self._evaluated_on(
            tensor, {n: without_subnormals(x, d) for (n, x), d in zip(self._operands(at).items(), dtypes)}
        )

    @cached_property
    def _flushed_whole(self) -> Dict[str, Array]:
        if self._pytorch or not self._inputs.have_subnormals():
            return self._flat
        return self._flattened(self._entry.evaluate(self._arrays(flushes_subnormals=True), self._progress.silenced()))

    @cached_property
    def _entrys_floors(self) -> Dict[str, Array]:
        return self._entry.evaluate(self._arrays(), self._progress.silenced(), "atol")

    def _is_exact(self, tensor: Tensor) -> bool:
        return self._operator.accuracy.exact or not DTYPES[tensor.dtype].is_float

    def _entrys_floor(self, tensor: Tensor, at: Array) -> Optional[Array]:
        """None if the entry has no `atol` function, or that leaves out this output."""
        if not callable(self._operator.accuracy.atol):
            return None
        floors = (
            self._entry.evaluate(self._operands(at), self._progress.silenced(), "atol")
            if self.is_in_pieces
            else self._entrys_floors
        )
        names = [output.name for output in self.outputs]
        if list(floors) == ["out"] and "out" not in names:  # one array with no name
            is_meant = len(names) == 1 or not self._is_exact(tensor)  # among several outputs, it is for the floats
            floors = {tensor.name: floors["out"]} if is_meant else {}
        if unknown := floors.keys() - set(names):
            raise self._entry.error(f"the atol names {min(unknown)}, which is no output: use {', '.join(names)}")
        if tensor.name not in floors:
            return None
        try:
            own = np.broadcast_to(floors[tensor.name], at.shape if self.is_in_pieces else tensor.shape)
            return own if self.is_in_pieces else own.flat[at]
        except ValueError as error:
            raise self._entry.error(f"the atol does not fit {tensor.name}: return its shape") from error

    def _floor(self, tensor: Tensor, values: Callable[[Where], Array], at: Array) -> Any:
        if (own := self._entrys_floor(tensor, at)) is not None:
            return own
        if self._is_exact(tensor):
            return 0.0
        if self._entry.is_trusted:
            return self._sensitivity(tensor, at)
        if tensor.name not in self._floors:
            most = FLOOR if self._entry.case.inputs in ("edge", "all") else np.inf  # those inputs have no typical size
            self._floors[tensor.name] = min(typical_floor(values(sample(tensor.elements)), DTYPES[tensor.dtype]), most)
        return self._floors[tensor.name]

    @np.errstate(all="ignore")
    def _sensitivity(self, tensor: Tensor, at: Array) -> Array:
        """What a few float32 ULPs of each input would move the result."""
        operands, total = self._operands(at), np.zeros(len(at))
        centre = self._evaluated_on(tensor, operands)
        for name, x in operands.items():
            if x.dtype.kind == "f":
                step = np.ldexp(_INPUT_ULPS * (x != 0), np.maximum(np.frexp(x)[1] - 24, -149))
                moves = (
                    abs(self._evaluated_on(tensor, {**operands, name: x + side * step}) - centre) for side in (1, -1)
                )
                total += np.fmax(np.fmax(*moves), 0)
        return np.minimum(total, FLOOR)

    @cached_property
    def weakness(self) -> Optional[str]:
        """Why this case checks little, if it does: many wrong kernels would give these values too."""
        outputs = [values[sample(len(values))] for values in self._flat.values()]
        if outputs and not any(np.isfinite(values).any() for values in outputs):
            return "no right value is finite"
        is_constant = outputs and all(len(x) > 1 and x[0] == x[-1] and (x == x[0]).all() for x in self._flat.values())
        return "all right values are the same" if is_constant else None
