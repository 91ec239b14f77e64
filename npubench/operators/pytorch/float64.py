"""In a worker: an operator's results in float64, and the dtypes that PyTorch would give them."""

import contextlib
import functools
import os
import resource
from typing import Any, Dict, Iterator, List, Mapping, Optional, Tuple

import torch

from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.shapes import MOST_WHOLE
from npubench.operators.calls import flattened
from npubench.operators.pytorch.function import Function, Tensors, as_array, dtype_name, each_tensor

Values = Mapping[str, Any]
_UNDER_HALF_A_STEP = 0.99 * 2.0**-24  # of a float32's size, so it never reaches the next float32
_NEXT_TO_NOTHING = 2.0**-45


class Evaluation:
    def __init__(self, operator: OperatorSpec, arrays: Values, dtypes: Values, attributes: Values) -> None:
        self.function, self.attributes = Function(operator), attributes
        self.narrow = each_tensor(arrays, lambda name, array: torch.tensor(array).to(getattr(torch, dtypes[name])))
        self.common = self._common_dtype()
        self.wide = each_tensor(self.narrow, lambda _, tensor: self._widened(tensor))

    def _common_dtype(self) -> Optional[torch.dtype]:
        """The float type to which PyTorch rounds the inputs before it computes, if there is one."""
        schema, tensors = self.function.schema, [tensor for _, tensor in flattened(self.narrow)]
        if schema and self.attributes.get("dtype"):
            common = getattr(torch, self.attributes["dtype"])
        elif schema and schema.is_elementwise and tensors:
            whole = [tensor for tensor in tensors if tensor.dim() and tensor.is_floating_point()] or tensors
            common = functools.reduce(torch.promote_types, (tensor.dtype for tensor in whole))
        else:
            return None
        return common if common.is_floating_point else None

    def _widened(self, tensor: torch.Tensor) -> torch.Tensor:
        if self.common and tensor.dim() and tensor.dtype != torch.bool:
            tensor = tensor.to(self.common)
        return tensor.double() if tensor.is_floating_point() else tensor

    def run(self, arguments: Values, attributes: Values, default: torch.dtype) -> Tensors:
        torch.set_default_dtype(default)  # which a function of integers returns
        copies = each_tensor(arguments, lambda _, tensor: tensor.clone())
        return self.function.named(self.function.prepared(copies, attributes, "cpu")())

    def in_float64(self, /, **changed: Any) -> Tensors:
        wider = {"dtype": "float64"} if self.common and self.attributes.get("dtype") else {}
        arguments = {name: changed.pop(name, tensor) for name, tensor in self.wide.items()}
        return self.run(arguments, {**self.attributes, **changed, **wider}, torch.float64)

    def output_dtypes(self) -> Dict[str, str]:
        try:
            results = self.run(self.narrow, self.attributes, torch.float32)
        except NotImplementedError:  # the CPU may lack a kernel for 16 bits, which a GPU has
            floats = {tensor.dtype for _, tensor in flattened(self.narrow) if tensor.is_floating_point()}
            if len(floats) != 1:
                raise
            results = {name: x.to(*floats) if x.is_floating_point() else x for name, x in self.in_float64().items()}
        return {name: dtype_name(tensor.dtype) for name, tensor in results.items()}

    def with_rounded_scalars(self) -> Tensors:
        def rounded(value: Any) -> Any:
            return torch.as_tensor(value, dtype=torch.float64).to(self.common or torch.float64).double()

        assert self.function.schema
        scalars = [parameter.name for parameter in self.function.schema.parameters if parameter.type == "Scalar"]
        numbers = {name: self.attributes[name] for name in scalars if type(self.attributes.get(name)) in (int, float)}
        changed = {name: rounded(value).item() for name, value in numbers.items() if self.common}
        changed.update((name, rounded(x)) for name, x in self._floats() if not x.dim())
        return self.in_float64(**changed)

    def _floats(self) -> List[Tuple[str, torch.Tensor]]:
        return [(name, x) for name, x in self.wide.items() if isinstance(x, torch.Tensor) and x.is_floating_point()]

    def across_jumps(self, output: str) -> Iterator[torch.Tensor]:
        """The results for inputs that float32 cannot tell from these. An input exactly on a jump has no other."""
        plain = self.in_float64()[output]
        for name, tensor in self._floats():
            for sign in (1, -1):
                near, far = (
                    self.in_float64(**{name: tensor * (1 + sign * share)})[output]
                    for share in (_NEXT_TO_NOTHING, _UNDER_HALF_A_STEP)
                )
                if near.shape == far.shape == plain.shape:
                    yield torch.where(torch.isclose(near.double(), plain.double(), rtol=2.0**-30), far, plain)


def limit_memory() -> None:
    """An attribute may ask for a result of any size. That must end in an error, and not fill the machine's memory."""
    half_of_memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
    with contextlib.suppress(ValueError):  # the user's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (half_of_memory, half_of_memory))


def reference(*case: Any) -> Tuple[Dict[str, Any], Dict[str, str], List[str]]:
    """The values, those of the outputs' dtypes that PyTorch decides, and no notes."""
    limit_memory()
    evaluation = Evaluation(*case)
    is_case_file = bool(evaluation.function.schema)
    try:
        with evaluation.function.explained():
            dtypes = evaluation.output_dtypes() if is_case_file else {}
            results = evaluation.in_float64()
    except SideError as error:
        raise SideSkipped(str(error)) if is_case_file else error from None
    in_float8 = {name: dtype_name(x.dtype) for name, x in results.items() if dtype_name(x.dtype).startswith("float8")}
    return checked_arrays(results, dtypes), {**in_float8, **dtypes}, []


def checked_arrays(results: Tensors, dtypes: Mapping[str, str]) -> Dict[str, Any]:
    for name, tensor in results.items():
        if (dtype := dtypes.get(name, dtype_name(tensor.dtype))) not in DTYPES:
            raise SideSkipped(f"the dtype {dtype} of the result {name} is not supported")
        if not 0 < tensor.numel() <= MOST_WHOLE:
            raise SideSkipped(f"the result {name} has {tensor.numel():,} elements, outside the limit of 1 to 256M")
    return {name: as_array(tensor) for name, tensor in results.items()}


def as_given(operator: OperatorSpec, arrays: Values, attributes: Values) -> Dict[str, Any]:
    function, tensors = Function(operator), each_tensor(arrays, lambda _, array: torch.tensor(array))
    is_wide = any(tensor.dtype == torch.float64 for _, tensor in flattened(tensors))
    torch.set_default_dtype(torch.float64 if is_wide else torch.float32)
    with function.explained():
        results = function.named(function.prepared(tensors, attributes, "cpu")())
        return {name: as_array(tensor) for name, tensor in results.items()}


def other_answers(output: str, *case: Any) -> List[Any]:
    evaluation = Evaluation(*case)
    with evaluation.function.explained():
        return list(map(as_array, (evaluation.with_rounded_scalars()[output], *evaluation.across_jumps(output))))
