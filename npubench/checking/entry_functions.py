"""Calls the functions of an entry on arrays, and makes sure of what they return."""

import math
import os
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence

import numpy as np

from npubench.checking.bits import Array
from npubench.model.accuracy import Selection
from npubench.model.call import Tensor
from npubench.model.case import Case
from npubench.model.dtypes import DTYPES
from npubench.model.errors import EntryError, SideError
from npubench.model.input import Input
from npubench.model.operator import NAME, Operator
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import format_shape
from npubench.operators.calls import ENTRY_TIMEOUT_S, arguments_of, attributes_of, flattened, invoke, parameter_names
from npubench.operators.entry_values import WrongParameters
from npubench.system.progress import Progress


class EntryFunctions:
    def __init__(self, case: Case, operator: Operator, timeout_s: Optional[float]) -> None:
        self.case, self.operator = case, operator
        self.arguments, self.attributes = arguments_of(operator, case), attributes_of(operator, case)
        self.inputs: Dict[str, Input] = dict(flattened(self.arguments))
        self.tensors = {name: Tensor(name, given.dtype, given.shape) for name, given in self.inputs.items()}
        self.timeout_s = timeout_s or ENTRY_TIMEOUT_S + case.elements / 1e6
        self.float8_outputs: Dict[str, str] = {}  # the dtypes of those that the reference has rounded itself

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

    def run(self, function: Callable[..., Any], values: Sequence[Any], progress: Progress, **more: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return invoke(function, values, {**more, **self.attributes}, self.timeout_s, progress)
        except WrongParameters as error:
            if len(values) != len(self.arguments):
                raise
            attributes = f", and then by name any of {', '.join(self.attributes)}" if self.attributes else ""
            raise SideError(f"{error}; it gets {', '.join(self.arguments)} by position{attributes}") from error

    def evaluate(self, arrays: Mapping[str, Any], progress: Progress, field: str = "reference") -> Dict[str, Array]:
        """The reference, or the entry's `atol`, by the names of the outputs."""
        function: Any = self.operator.reference if field == "reference" else self.operator.accuracy.atol
        result = self.run(function, list(self.nested(arrays).values()), progress)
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

    def evaluate_as_given(self, arrays: Mapping[str, Array], progress: Progress) -> Dict[str, Array]:
        """The reference in the arrays' own precision, also where that is the entry's `pytorch` function."""
        if self.operator.reference:
            return self.evaluate(arrays, progress)
        from npubench.operators.pytorch.reference import results_as_given  # late: few entries need it

        return results_as_given(self.operator, self.nested(arrays), self.attributes, self.timeout_s, progress)

    def own_values(self, name: str, progress: Progress) -> Array:
        """What an input's `values` function gives, flat."""
        given = self.inputs[name]
        assert given.values
        chance = np.random.default_rng([self.case.seed % 2**64, list(self.inputs).index(name)])
        returned = self.run(given.values, [chance], progress, shape=given.shape, range=given.range)
        values = _in_numpys_types(np.asarray(returned))
        if values.dtype.kind not in "fiub" or values.size != math.prod(given.shape):
            found = f"{values.size:,} of {values.dtype}"
            raise self.error(f"`values` of {name} returned {found}: return real numbers, {format_shape(given.shape)}")
        return values.ravel()

    def error(self, text: str) -> SideError:
        return EntryError(f"{os.path.basename(self.operator.entry_path)}: {text}" if self.operator.python else text)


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
