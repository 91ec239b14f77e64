"""Decides which tensor, attribute or constant of a call each parameter of an aclnn function gets."""

from dataclasses import dataclass
from typing import Any, Dict, List, Optional, Sequence

from npubench.model.call import Call, Tensor
from npubench.model.errors import SideError, SideSkipped, did_you_mean
from npubench.model.operator import OperatorSpec, plain_name
from npubench.model.origin import OperatorOrigin
from npubench.operators.aclnn_header import Parameter


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    value: Any  # a Tensor, a tuple of them, an attribute's value, or None for a null pointer
    is_transposed: bool = False
    scalar_dtype: Optional[str] = None


def bind(operator: OperatorSpec, call: Call, parameters: Sequence[Parameter]) -> List[Argument]:
    given = operator.aclnn_arguments
    if given is None or isinstance(given, dict):
        items = _by_rule(given or {}, call, parameters)
    else:
        items = list(given) if isinstance(given, (tuple, list)) else [given]
        if len(items) != len(parameters):
            raise SideError(f"`aclnn_arguments` has {len(items)} item(s) for {len(parameters)} parameter(s)")
    arguments = [_argument(parameter, item, operator, call) for parameter, item in zip(parameters, items)]
    unused = [name for name, value in call.attributes.items() if value is not None and name not in items]
    if unused and operator.origin is OperatorOrigin.TASK:  # only its name says that the function is the task's
        raise SideSkipped(f"{operator.api} takes no {unused[0]}, which the task has: write {operator.name}.asc")
    for output in call.outputs:
        if not any(item in (output.name, output.parameter, f"{output.name}.T") for item in items):
            raise SideError(f"no parameter gets the output {output.name}")
    return arguments


def _by_rule(chosen: Dict[str, Any], call: Call, parameters: Sequence[Parameter]) -> List[Any]:
    """Inputs and then outputs fill the tensor parameters in order, and attributes fill the others by name."""
    names = {plain_name(parameter.name): parameter.name for parameter in parameters}
    for name in chosen:
        if plain_name(name) not in names:
            hint = did_you_mean(name, names.values(), "remove it")
            raise SideError(f"`aclnn_arguments` names {name}, which is no parameter: {hint}")
    items = {plain_name(name): item for name, item in chosen.items()}
    taken = {item.partition(".")[0] for item in items.values() if isinstance(item, str) and not item.endswith(".dtype")}
    waiting = [name for name in call.parameters if name not in taken]
    attributes = {plain_name(name): name for name in call.attributes}
    left_over = []
    for parameter in parameters:
        name = plain_name(parameter.name)
        if name in items:
            continue
        if parameter.takes_tensors and waiting:
            items[name] = waiting.pop(0)
        elif not parameter.takes_tensors and name in attributes:
            items[name] = attributes[name]
        else:
            left_over.append(parameter.name)
    if left_over:
        raise SideError(f"nothing fills {', '.join(left_over)}: add an input or an attribute, or `aclnn_arguments`")
    unused = [name for name in waiting if call.argument(name)]
    if unused:
        raise SideError(f"no tensor parameter is left for {', '.join(unused)}: check `aclnn`, or add `aclnn_arguments`")
    return [items[plain_name(parameter.name)] for parameter in parameters]


def _argument(parameter: Parameter, item: Any, operator: OperatorSpec, call: Call) -> Argument:
    if not isinstance(item, str):
        return Argument(parameter, item)
    if item in call.attributes and not (parameter.takes_tensors and item in call.parameters):
        return Argument(parameter, call.attributes[item], scalar_dtype=operator.scalar_dtypes.get(item))
    if item in call.parameters:
        return Argument(parameter, call.argument(item))
    name, _, suffix = item.rpartition(".")
    tensor = call.argument(name)
    if suffix == "T" and isinstance(tensor, Tensor) and len(tensor.shape) > 1:
        return Argument(parameter, tensor, is_transposed=True)
    if suffix == "dtype" and tensor:
        return Argument(parameter, (tensor if isinstance(tensor, Tensor) else tensor[0]).dtype)
    known = [*call.parameters, *call.attributes]
    hint = did_you_mean(item, known, f"use one of {', '.join(known)}")
    raise SideError(f"{item!r} in `aclnn_arguments` is no tensor, attribute, MATRIX.T or TENSOR.dtype: {hint}")
