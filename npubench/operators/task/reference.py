"""In a worker: a task's inputs after `get_input`, and its golden's results in float64."""

import contextlib
from typing import Any, Dict, List, Mapping, Tuple

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from npubench.model.call import Tensor
from npubench.model.errors import SideError
from npubench.model.operator import OperatorSpec
from npubench.operators.calls import flattened
from npubench.operators.pytorch.float64 import Evaluation, checked_arrays, limit_memory
from npubench.operators.pytorch.function import Function, dtype_name, each_tensor
from npubench.operators.pytorch.shapes import results_without_values


def change_inputs(
    operator: OperatorSpec, arguments: Mapping[str, Any], paths: Mapping[str, str], attributes: Mapping[str, Any]
) -> bool:
    """Returns whether it rewrote the files. `arguments` holds a Tensor, a list of them or None for each input."""

    def read(name: str, tensor: Tensor) -> torch.Tensor:
        data = torch.from_numpy(np.fromfile(paths[name], np.uint8))
        return data.view(getattr(torch, tensor.dtype)).view(tensor.shape)

    function = Function(operator)
    assert function.users_entry and function.users_entry.golden
    if not function.users_entry.golden.changes_inputs:
        return False
    torch.set_default_dtype(torch.float32)
    torch.manual_seed(0)
    with function.users_entry.explained("`get_input`"):
        changed = dict(flattened(function.users_entry.golden.changed_inputs(each_tensor(arguments, read), attributes)))
    for name, tensor in flattened(arguments):
        found = changed.get(name)
        if not isinstance(found, torch.Tensor) or (dtype_name(found.dtype), found.shape) != (
            tensor.dtype,
            tensor.shape,
        ):
            raise SideError(f"`get_input` must return {name} in its row's dtype and shape, and in the proto's order")
        found.contiguous().view(-1).view(torch.uint8).numpy().tofile(paths[name])
    return True


class _Float32Watch(TorchFunctionMode):
    """Sees whether a function makes a float32 tensor from another tensor."""

    def __init__(self) -> None:
        super().__init__()
        self.has_seen_it = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        made = func(*args, **(kwargs or {}))
        if isinstance(made, torch.Tensor) and made.dtype == torch.float32:
            self.has_seen_it |= any(isinstance(argument, torch.Tensor) for argument in args)
        return made


def reference(
    operator: OperatorSpec, arrays: Mapping[str, Any], dtypes: Mapping[str, str], attributes: Mapping[str, Any]
) -> Tuple[Dict[str, Any], Dict[str, str], List[str]]:
    """The values, the outputs' dtypes, and notes."""
    limit_memory()
    evaluation = Evaluation(operator, arrays, dtypes, attributes)
    entry = evaluation.function.users_entry
    assert entry and entry.golden
    with evaluation.function.explained():
        typed = None
        with contextlib.suppress(Exception):  # its shapes depend on the values
            typed = results_without_values(evaluation.function, evaluation.narrow, attributes)
        own_dtypes = {name: dtype_name(x.dtype) for name, x in typed.items()} if typed else evaluation.output_dtypes()
        torch.set_default_dtype(torch.float64)
        with _Float32Watch() as float32:
            results = evaluation.function.named(entry.golden.most_exact(*evaluation.wide.values(), **attributes))
    notes = []
    if float32.has_seen_it:
        notes.append("golden.py computes in float32, so the reference is no more exact than a kernel may be")
    if uncompared := " and ".join(entry.golden.proto.uncompared):
        notes.append(f"cann-bench does not compare {uncompared}, since near values may round to a tie. They count here")
    return checked_arrays(results, own_dtypes), own_dtypes, notes
