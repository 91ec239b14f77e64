"""In a worker: the shapes and dtypes of a function's results, with nothing computed."""

from typing import Any, Dict, Mapping, Tuple

import torch

from npubench.model.operator import OperatorSpec
from npubench.model.shapes import Shape
from npubench.operators.pytorch.function import Function, Tensors, dtype_name, each_tensor


def results_without_values(function: Function, like: Mapping[str, Any], attributes: Mapping[str, Any]) -> Tensors:
    """`like` holds anything with a shape and a dtype. It raises if the shapes depend on the values."""

    def without_values(name: str, tensor: Any) -> torch.Tensor:
        return torch.empty(tensor.shape, dtype=getattr(torch, dtype_name(tensor.dtype)), device="meta")

    torch.set_default_dtype(torch.float32)
    return function.named(function.prepared(each_tensor(like, without_values), attributes, "meta")())


def shapes_and_dtypes(
    operator: OperatorSpec, arguments: Mapping[str, Any], attributes: Mapping[str, Any]
) -> Dict[str, Tuple[Shape, str]]:
    function = Function(operator)
    with function.explained():
        results = results_without_values(function, arguments, attributes)
    return {name: (tuple(tensor.shape), dtype_name(tensor.dtype)) for name, tensor in results.items()}
