"""The reference of an operator that has none of its own: PyTorch, in float64 on the CPU."""

from functools import lru_cache, partial
from typing import Any, Dict, List, Mapping, Tuple

import numpy as np

from npubench.model.operator import Operator, OperatorSpec
from npubench.model.origin import OperatorOrigin
from npubench.model.shapes import Shape
from npubench.operators.entry_process import pytorch_server
from npubench.operators.pytorch.schemas import Schema, schema_named
from npubench.operators.ties import with_ties
from npubench.system.progress import Progress
from npubench.system.workers import Workers

Array = np.ndarray


@lru_cache(maxsize=None)
def _workers() -> Workers:
    """Not the back end's, whose memory a wrong kernel may have overwritten."""
    return Workers(pytorch_server())


def _spec_of(operator: Operator) -> OperatorSpec:
    """What a worker needs to find the function."""
    return OperatorSpec(operator.name, entry_path=operator.entry_path, pytorch_binding=operator.pytorch_binding)


def _ask(operator: Operator, function: str, arguments: Tuple[Any, ...], timeout_s: float, progress: Progress) -> Any:
    function = f"npubench.operators.{function}"
    if operator.python:
        return operator.python.run_with_pytorch(function, arguments, timeout_s, progress)
    return _workers().call(function, arguments, "PyTorch", timeout_s, progress)


class PytorchReference:
    """Raises SideError, or SideSkipped for a case file's case that PyTorch refuses.

    `arguments` holds whole arrays, lists of them or None, and `dtypes` names each array's dtype in the case.
    """

    values: Dict[str, Array]
    dtypes: Dict[str, str]  # by PyTorch's promotion; an entry has its own rule, but for float8
    notes: List[str]

    def __init__(
        self,
        operator: Operator,
        arguments: Mapping[str, Any],
        dtypes: Mapping[str, str],
        attributes: Mapping[str, Any],
        timeout_s: float,
        progress: Progress,
    ) -> None:
        self._binding, self._arguments, self._attributes = operator.pytorch_binding, arguments, attributes
        self._ask = partial(_ask, operator, timeout_s=timeout_s, progress=progress)
        self._case = (_spec_of(operator), dict(arguments), dict(dtypes), dict(attributes))
        module = "task.reference" if operator.origin is OperatorOrigin.TASK else "pytorch.float64"
        self.values, self.dtypes, self.notes = self._ask(f"{module}:reference", self._case)

    def closest(self, name: str, got: Array) -> Array:
        """The reference, with the right answer nearest to `got` wherever there is more than one."""
        if not self._binding:
            return self.values[name]
        schema, best = schema_named(self._binding), self.values[name]
        got = got.reshape(best.shape)
        if name == "indices" or schema.name.startswith("arg"):
            return self._with_ties(schema, best, got)
        for other in self._ask("pytorch.float64:other_answers", (name, *self._case)):
            if other.shape == best.shape:
                best = np.where(_distance(other, got) < _distance(best, got), other, best)
        return best

    def _with_ties(self, schema: Schema, expected: Array, got: Array) -> Array:
        """An index is right if the input has the same value there, and no index is used twice."""
        has_dim = any(parameter.name == "dim" for parameter in schema.parameters)
        if not has_dim or self._attributes.get("stable"):
            return expected
        dim = self._attributes.get("dim", next(p.default for p in schema.parameters if p.name == "dim"))
        source = self._arguments[schema.parameters[0].name]
        return with_ties(source, dim, expected, got, is_running=schema.name.startswith("cum"))


def results_as_given(
    operator: Operator,
    arguments: Mapping[str, Any],
    attributes: Mapping[str, Any],
    timeout_s: float,
    progress: Progress,
) -> Dict[str, Array]:
    """Of a user's `pytorch` function, in the arrays' own precision."""
    return _ask(operator, "pytorch.float64:as_given", (_spec_of(operator), arguments, attributes), timeout_s, progress)


def outline(
    operator: Operator, tensors: Mapping[str, Any], attributes: Mapping[str, Any], timeout_s: float, progress: Progress
) -> Dict[str, Tuple[Shape, str]]:
    """The shape and the dtype of each result, with nothing computed."""
    case = (_spec_of(operator), tensors, attributes)
    return _ask(operator, "pytorch.shapes:shapes_and_dtypes", case, timeout_s, progress)


def change_task_inputs(
    operator: Operator,
    tensors: Mapping[str, Any],
    paths: Mapping[str, str],
    attributes: Mapping[str, Any],
    timeout_s: float,
    progress: Progress,
) -> bool:
    """Rewrites the files, if the task has a `get_input`."""
    case = (_spec_of(operator), tensors, paths, attributes)
    return _ask(operator, "task.reference:change_inputs", case, timeout_s, progress)


def _distance(values: Array, got: Array) -> Array:
    with np.errstate(all="ignore"):
        apart = np.abs(values.astype(np.float64) - got.astype(np.float64))
    is_same = (values == got) | ((values != values) & (got != got))
    return np.where(is_same, -1.0, np.where(np.isnan(apart), np.inf, apart))
