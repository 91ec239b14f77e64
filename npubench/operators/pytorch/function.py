"""In a worker: an operator as a function on torch tensors, and its results on the CPU."""

import contextlib
from typing import Any, Callable, Dict, Iterator, Mapping, Sequence

import numpy as np
import torch

from npubench.model.errors import SideError, SideSkipped, UsageError
from npubench.model.operator import OperatorSpec
from npubench.operators import entry_child
from npubench.operators.built_in import ENTRIES
from npubench.operators.calls import flattened, invoke
from npubench.operators.pytorch.schemas import Schema, schema_named

Tensors = Dict[str, torch.Tensor]


class Function:
    """An entry's `pytorch` function, or the tensor operator that a case file is bound to."""

    def __init__(self, operator: OperatorSpec) -> None:
        self._name = operator.name
        self.schema = schema_named(operator.pytorch_binding) if operator.pytorch_binding else None
        self.users_entry = entry_child.loaded(operator.entry_path) if operator.entry_path else None
        fields = self.users_entry.fields if self.users_entry else ENTRIES.get(operator.name, {})
        self._function = fields.get("pytorch")

    def prepared(self, arguments: Mapping[str, Any], attributes: Mapping[str, Any], device: Any) -> Callable[[], Any]:
        """With nothing left to do but the call, which is what gets timed."""
        if self.schema:
            return _bound(self.schema, {**attributes, **arguments}, device)
        if not self._function:
            raise SideSkipped(f"the entry of {self._name} has no `pytorch` function")
        function, tensors = self._function, list(arguments.values())
        return lambda: invoke(function, tensors, attributes)

    def named(self, results: Any, names: Sequence[str] = ("out",)) -> Tensors:
        """Each tensor of a call's results under its own name. A dict brings names, and all else takes `names`."""
        if self.schema:
            names, results = self.schema.outputs, torch.tensor([results]) if isinstance(results, bool) else results
        if not isinstance(results, dict):
            results = [results] if len(names) == 1 or not isinstance(results, (tuple, list)) else results
            if len(results) != len(names):
                raise SideError(f"`pytorch` returned {len(results)} result(s): it must return {', '.join(names)}")
            results = dict(zip(names, results))
        tensors = dict(flattened(results))
        if not tensors or not all(isinstance(tensor, torch.Tensor) for tensor in tensors.values()):
            raise SideError("`pytorch` must return a tensor, or a dict of them by name")
        return tensors

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        what = "the golden" if self.users_entry and self.users_entry.golden else "`pytorch`"
        try:
            with self.users_entry.explained(what) if self.users_entry else contextlib.nullcontext():
                yield
        except (SideError, UsageError):
            raise
        except Exception as error:
            # PyTorch's own operators refuse a dtype that they have no kernel for, which is nobody's bug.
            kind = SideSkipped if isinstance(error, NotImplementedError) else SideError
            name = self.schema.name if self.schema else self._name
            raise kind(f"PyTorch's {name} refuses this case: {first_line(error)}") from error


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300]


def _bound(schema: Schema, given: Mapping[str, Any], device: Any) -> Callable[[], Any]:
    function, _, overload = schema.name.partition(".")
    operator = getattr(getattr(torch.ops.aten, function), overload or "default")
    names = [parameter.name for parameter in schema.parameters]
    values = {name: given[name] for name in names if name in given}
    values.update(
        (parameter.name, getattr(torch, values[parameter.name]))
        for parameter in schema.parameters
        if parameter.type == "ScalarType" and values.get(parameter.name)
    )
    leading = [values.pop(name) for name in names[: names.index("self") + 1]] if "self" in names else []
    if not any(parameter.type.startswith("Tensor") for parameter in schema.parameters):
        values["device"] = device
    if "nan_" in values:
        values["nan"] = values.pop("nan_")
    return lambda: operator(*leading, **values)


def dtype_name(dtype: object) -> str:
    return str(dtype).rpartition(".")[2]


def each_tensor(arguments: Mapping[str, Any], change: Callable[[str, Any], Any]) -> Dict[str, Any]:
    """`change` gets each tensor's own name and the tensor, also inside a list."""

    def changed(name: str, argument: Any) -> Any:
        if isinstance(argument, (tuple, list)):
            return [change(f"{name}.{number}", member) for number, member in enumerate(argument)]
        return None if argument is None else change(name, argument)

    return {name: changed(name, argument) for name, argument in arguments.items()}


def as_array(tensor: torch.Tensor) -> "np.ndarray[Any, Any]":
    return (tensor.double() if tensor.is_floating_point() else tensor).detach().contiguous().numpy()
