"""Calls the functions of an entry on arrays, and makes sure of what they return."""

import math
import os
from dataclasses import replace
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence

import numpy as np

from npubench.checking.bits import Array
from npubench.checking.generated import Noise, ends_of, ordinary_values
from npubench.model.accuracy import Selection
from npubench.model.call import Tensor
from npubench.model.case import Case
from npubench.model.dtypes import DTYPES
from npubench.model.errors import EntryError, SideError, SideTimeout
from npubench.model.input import Input
from npubench.model.operator import NAME, Operator
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import Shape, format_shape
from npubench.operators.calls import ENTRY_TIMEOUT_S, arguments_of, attributes_of, flattened, invoke, parameter_names
from npubench.operators.entry_values import WrongParameters
from npubench.system.watch import Watch

_PROBED = 4096


class EntryFunctions:
    def __init__(self, case: Case, operator: Operator, timeout_s: Optional[float]) -> None:
        self.case, self.operator = case, operator
        self.arguments, self.attributes = arguments_of(operator, case), attributes_of(operator, case)
        self.inputs: Dict[str, Input] = dict(flattened(self.arguments))
        self.tensors = {name: Tensor(name, given.dtype, given.shape) for name, given in self.inputs.items()}
        self.timeout_s = timeout_s or ENTRY_TIMEOUT_S + case.elements / 1e6
        self.float8_outputs: Dict[str, str] = {}  # the dtypes of those that the reference has rounded itself
        self._is_elementwise: Optional[bool] = None

    @property
    def is_trusted(self) -> bool:
        """Whether it is known to be elementwise. A user's entry must prove that."""
        return self.operator.accuracy.elementwise and self.operator.origin is OperatorOrigin.BUILT_IN

    @property
    def selections(self) -> List[Selection]:
        """With the case's axis, where the entry names an attribute."""
        return [one._replace(axis=self.attributes.get(one.axis, one.axis)) for one in self.operator.accuracy.selects]

    def unused_ranges(self) -> List[str]:
        """A note for each range of a table that an input's `values` function does not take."""
        chosen = {name for name, choice in zip(self.arguments, self.case.tensors) if choice.range}
        return [
            f"the table's range for {name} is not used: give its `values` function a parameter `range` to get it"
            for name, given in self.inputs.items()
            if name.partition(".")[0] in chosen and given.values and "range" not in parameter_names(given.values)
        ]

    def nested(self, flat: Mapping[str, Any]) -> Dict[str, Any]:
        """With lists and absent inputs, as the entry has them."""
        return {
            name: [flat[f"{name}.{n}"] for n in range(len(given))] if isinstance(given, tuple) else flat.get(name)
            for name, given in self.arguments.items()
        }

    def run(self, function: Callable[..., Any], values: Sequence[Any], watch: Watch, **more: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return invoke(function, values, {**more, **self.attributes}, self.timeout_s, watch)
        except WrongParameters as error:
            if len(values) != len(self.arguments):
                raise
            attributes = f", and then by name any of {', '.join(self.attributes)}" if self.attributes else ""
            raise SideError(f"{error}; it gets {', '.join(self.arguments)} by position{attributes}") from error

    def evaluate(self, arrays: Mapping[str, Any], watch: Watch, field: str = "reference") -> Dict[str, Array]:
        """The reference, or the entry's `atol`, by the names of the outputs."""
        function: Any = self.operator.reference if field == "reference" else self.operator.accuracy.atol
        result = self.run(function, list(self.nested(arrays).values()), watch)
        named = result if isinstance(result, dict) else {"out": result}
        if not named or not all(isinstance(name, str) and NAME.match(name) for name in named):
            raise self.error(f"the {field} must name its outputs with letters, digits and underscores")
        if isinstance(result, tuple):
            raise self.error(f'the {field} returned a tuple: name its outputs, as in {{"y": y, "rstd": rstd}}')
        results = {}
        for name, value in flattened({name: _listed(value) for name, value in named.items()}):
            if value.dtype.name in DTYPES and DTYPES[value.dtype.name].is_float8:
                self.float8_outputs[name] = value.dtype.name
            value = _in_numpys_types(value)
            if value.dtype.kind not in "fiub" or not value.size:
                found = "an empty array" if not value.size else repr(value.tolist())[:40]
                raise self.error(f"the {field} returned {found} for {name}: return an array of real numbers")
            results[name] = value.astype(np.float64, copy=False) if value.dtype.kind == "f" else value
        return results

    def evaluate_as_given(self, arrays: Mapping[str, Array], watch: Watch) -> Dict[str, Array]:
        """The reference in the arrays' own precision, also where that is the entry's `pytorch` function."""
        if self.operator.reference:
            return self.evaluate(arrays, watch)
        from npubench.operators.pytorch.reference import results_as_given  # late: few entries need it

        return results_as_given(self.operator, self.nested(arrays), self.attributes, self.timeout_s, watch)

    def own_values(self, name: str, watch: Watch) -> Array:
        """What an input's `values` function gives, flat."""
        given = self.inputs[name]
        assert given.values
        chance = np.random.default_rng([self.case.seed % 2**64, list(self.inputs).index(name)])
        returned = self.run(given.values, [chance], watch, shape=given.shape, range=given.range)
        values = _in_numpys_types(np.asarray(returned))
        if values.dtype.kind not in "fiub" or values.size != math.prod(given.shape):
            found = f"{values.size:,} of {values.dtype}"
            raise self.error(f"`values` of {name} returned {found}: return real numbers, {format_shape(given.shape)}")
        return values.ravel()

    def error(self, text: str) -> SideError:
        return EntryError(f"{os.path.basename(self.operator.entry_path)}: {text}" if self.operator.python else text)

    def is_elementwise(self, watch: Watch) -> bool:
        if self._is_elementwise is None:
            claims = self.operator.is_short or self.operator.accuracy.elementwise
            self._is_elementwise = self.is_trusted or bool(claims and self.operator.reference and self._proves(watch))
        return self._is_elementwise

    def _ordinary(self, shape: Shape, seed: int) -> Dict[str, Array]:
        """Flat values for each input, as if all had this shape."""
        index, flat = np.arange(math.prod(shape)), {}
        for number, (name, given) in enumerate(self.inputs.items()):
            values = ordinary_values(replace(given, shape=shape), index, Noise(seed, number))
            flat[name] = values if DTYPES[given.dtype].is_float else values.astype(given.dtype)
        return flat

    def _proves(self, watch: Watch) -> bool:
        """A tensor of the case's rank must give the same values when it is flattened, shuffled and cut up."""
        shape = list(max((given.shape for given in self.inputs.values()), key=math.prod))
        while math.prod(shape) > _PROBED:
            shape[shape.index(max(shape))] //= 2
        index, noise = np.arange(math.prod(shape)), Noise(0)
        flat = self._ordinary(tuple(shape), 0)
        entire = self._attempt({name: values.reshape(shape).copy() for name, values in flat.items()}, watch)
        if not entire or any(values.shape != tuple(shape) for values in entire.values()):
            return False
        for piece in filter(len, np.split(np.argsort(noise.bits(index)), [1, 8])):
            results = self._attempt({name: values[piece] for name, values in flat.items()}, watch)
            for name, values in entire.items():
                part = results.get(name, index[:0])
                if part.shape != piece.shape or not np.allclose(part, values.ravel()[piece], 1e-9, 0, equal_nan=True):
                    return False
        return True

    def holds_in_float32(self, hard: Dict[str, Array], watch: Watch) -> Array:
        """The rows of hard values on which the entry's own formula can be trusted, and a kernel held to it.

        They are tried with ordinary values of the other inputs, and with each of those at its ends, 0 and ±1.
        """
        shape = next(iter(hard.values())).shape
        trials = [{**self._ordinary(shape, 0), **hard}]
        for seed, name in enumerate((name for name in self.inputs if name not in hard), 1):
            (low, high), others = ends_of(self.inputs[name]), {**self._ordinary(shape, seed), **hard}
            constants = (value for value in dict.fromkeys((low, high, 0, 1, -1)) if low <= value <= high)
            trials += [others, *({**others, name: np.full_like(others[name], value)} for value in constants)]
        return np.all([self._holds(arrays, list(hard.values()), watch) for arrays in trials], 0)

    @np.errstate(all="ignore")
    def _holds(self, arrays: Dict[str, Array], columns: List[Array], watch: Watch) -> Array:
        wide = self._attempt({name: x.copy() for name, x in arrays.items()}, watch)
        narrow = self._attempt(
            {n: x.astype("f4" if x.dtype.kind == "f" else x.dtype) for n, x in arrays.items()}, watch
        )
        has_nan = np.isnan(columns).any(0)
        largest = 2.0 ** (120 // len(columns))  # a kernel may multiply them in another order
        holds = ~(np.isfinite(columns) & (np.abs(columns) > largest)).any(0) & bool(wide)
        for name, values in wide.items():
            if name not in narrow or not values.shape == narrow[name].shape == holds.shape or values.dtype.kind in "iu":
                return holds & False  # a cast to an integer is undefined for most floats
            is_defined = np.where(has_nan, np.isnan(values) | (values.dtype == bool), np.isfinite(values))
            if self.operator.accuracy.exact:  # it may pass an infinity on, as `where` does
                is_defined |= (np.isinf(columns) & (values == columns)).any(0) & ~has_nan
            holds &= is_defined & np.isclose(narrow[name], values, 2.0**-16, 0, equal_nan=True)
        return holds

    def _attempt(self, arrays: Mapping[str, Array], watch: Watch) -> Dict[str, Array]:
        """A reference may well refuse values or shapes that are not the case's."""
        try:
            return self.evaluate(arrays, watch.silenced())
        except SideTimeout:
            raise
        except SideError:
            return {}


def _in_numpys_types(values: Array) -> Array:
    is_of_ml_dtypes = values.dtype.name.startswith(("bfloat16", "float8"))
    return values.astype(np.float32) if is_of_ml_dtypes else values


def _listed(value: Any) -> Any:
    """An array, or a list of them for a list of tensors."""
    if isinstance(value, (list, tuple)) and value and all(hasattr(member, "shape") for member in value):
        return [np.asarray(member) for member in value]
    try:
        return np.asarray(value)
    except (ValueError, TypeError, RuntimeError):  # ragged lists, or another library's tensor
        return np.asarray(type(value).__name__)
