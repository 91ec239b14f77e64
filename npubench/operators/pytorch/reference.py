"""The reference of an operator that has none of its own: PyTorch, in float64 on the CPU."""

from functools import lru_cache
from typing import Any, Dict, Mapping

import numpy as np

from npubench.model.operator import Operator, OperatorSpec
from npubench.operators.entry_process import pytorch_server
from npubench.operators.pytorch.schemas import Schema, schema_named
from npubench.operators.ties import with_ties
from npubench.system.watch import Watch
from npubench.system.workers import Workers

Array = np.ndarray


@lru_cache(maxsize=None)
def _workers() -> Workers:
    """Not the back end's, whose memory a wrong kernel may have overwritten."""
    return Workers(pytorch_server())


class PytorchReference:
    """Raises SideError, or SideSkipped for a case file's case that PyTorch refuses.

    `arguments` holds whole arrays, lists of them or None, and `dtypes` names each array's dtype in the case.
    """

    values: Dict[str, Array]
    dtypes: Dict[str, str]  # by PyTorch's promotion; an entry has its own rule, but for float8

    def __init__(
        self,
        operator: Operator,
        arguments: Mapping[str, Any],
        dtypes: Mapping[str, str],
        attributes: Mapping[str, Any],
        timeout_s: float,
        watch: Watch,
    ) -> None:
        self._binding, self._arguments, self._attributes = operator.pytorch_binding, arguments, attributes
        spec = OperatorSpec(operator.name, entry_path=operator.entry_path, pytorch_binding=self._binding)
        self._python, self._timeout_s, self._watch = operator.python, timeout_s, watch
        self._case = (spec, dict(arguments), dict(dtypes), dict(attributes))
        self.values, self.dtypes = self._in_worker("reference")

    def _in_worker(self, name: str, *more: Any) -> Any:
        function, arguments = f"npubench.operators.pytorch.float64:{name}", (*more, *self._case)
        if self._python:
            return self._python.run_with_pytorch(function, arguments, self._timeout_s, self._watch)
        return _workers().call(function, arguments, "PyTorch", self._timeout_s, self._watch)

    def closest(self, name: str, got: Array) -> Array:
        """The reference, with the right answer nearest to `got` wherever there is more than one."""
        if not self._binding:
            return self.values[name]
        schema, best = schema_named(self._binding), self.values[name]
        got = got.reshape(best.shape)
        if name == "indices" or schema.name.startswith("arg"):
            return self._with_ties(schema, best, got)
        for other in self._in_worker("other_answers", name):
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
    operator: Operator, arguments: Mapping[str, Any], attributes: Mapping[str, Any], timeout_s: float, watch: Watch
) -> Dict[str, Array]:
    """Of a user's `pytorch` function, in the arrays' own precision."""
    assert operator.python
    case = (OperatorSpec(operator.name, entry_path=operator.entry_path), dict(arguments), dict(attributes))
    return operator.python.run_with_pytorch("npubench.operators.pytorch.float64:as_given", case, timeout_s, watch)


def _distance(values: Array, got: Array) -> Array:
    with np.errstate(all="ignore"):
        apart = np.abs(values.astype(np.float64) - got.astype(np.float64))
    is_same = (values == got) | ((values != values) & (got != got))
    return np.where(is_same, -1.0, np.where(np.isnan(apart), np.inf, apart))
