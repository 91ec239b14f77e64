"""Binds a case's arguments to one of PyTorch's tensor operators and to the aclnn function, or says why it cannot.

A wrong binding would be a false FAIL, so whatever is not certain is refused.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Dict, List, Optional, Sequence, Tuple

from npubench.model.errors import UsageError
from npubench.model.operator import plain_name
from npubench.operators import aclnn_header
from npubench.operators.pytorch.schemas import Parameter, Schema, function_names, overloads

Signature = Tuple[Tuple[str, str], ...]  # each argument's name and type
CUBE_MATH_TYPE = "cubeMathType"  # only the aclnn function has it
_PYTORCH_NAME = re.compile(r"torch\.(?:Tensor\.|nn\.functional\.|ops\.aten\.|(special|linalg)\.)?(\w+)")
_SAYS_TYPES = re.compile(r"(tensor|scalar|list|self|other|s)*")  # what follows the name in aclnnPowTensorScalar
_SAYS_VERSION = re.compile(r"(tensor|scalar|list|int|with|dim|correction|v\d)*")
_ALSO_FITS = {"Scalar": ("float", "int", "bool", "Tensor"), "int": ("Scalar", "float"), "float": ("Scalar",)}
# Where an index occurs twice, the first five keep either value. The others take or give a device's private data.
_UNDECIDED = re.compile(r"(scatter|index_copy|index_put|put|max_unpool\dd|embedding_bag|log_sigmoid_backward)_?")


@dataclass(frozen=True)
class Binding:
    schema: Schema
    names: Tuple[str, ...]  # PyTorch's, for each argument; empty for an output that the file lists
    aclnn_arguments: Tuple[str, ...]


@lru_cache(maxsize=None)
def _functions_by_plain_name(is_in_place: bool) -> Dict[str, str]:
    return {plain_name(name): name for name in function_names() if name[0] != "_" and name.endswith("_") == is_in_place}


@lru_cache(maxsize=None)
def pytorch_function(label: str, aclnn: str, has_script: bool) -> str:
    """With an executor script, `name` is only a label: aclnnRsub's is torch.sub. Then the aclnn name decides."""
    match = _PYTORCH_NAME.fullmatch(label)
    own = plain_name(aclnn[len("aclnn") :])
    is_in_place = own.startswith("inplace")
    own = own[len("inplace") :] if is_in_place else own
    named = "_".join(filter(None, match.groups())) if match else ""
    named = named.rstrip("_") + "_" if is_in_place else named
    if not has_script:
        if not overloads(named):
            raise UsageError(f"its name {label!r} is not one of PyTorch's tensor operators")
        return named
    functions = _functions_by_plain_name(is_in_place)
    for end in range(len(own), 0, -1):
        if own[:end] in functions and _SAYS_TYPES.fullmatch(own[end:]):
            return functions[own[:end]]
    before, _, after = own.partition(plain_name(named) or " ")
    if overloads(named) and before in ("", "reduce") and _SAYS_VERSION.fullmatch(after):
        return named
    raise UsageError(f"only its executor script says what {aclnn} computes, and no script is run")


@lru_cache(maxsize=4096)
def bind(function: str, signature: Signature, declared: Optional[Tuple[aclnn_header.Parameter, ...]]) -> Binding:
    """`declared` is the aclnn function's parameters, if its header is at hand."""
    if _UNDECIDED.fullmatch(function):
        raise UsageError(f"{function} has no single right answer for random inputs")
    is_extra = [name in ("out", CUBE_MATH_TYPE) for name, _ in signature]
    shared = [argument for argument, extra in zip(signature, is_extra) if not extra]
    for is_exact in (True, False):
        for schema in overloads(function):
            if (parameters := _matched(schema.parameters, shared, is_exact)) is None:
                continue
            names = [parameter.name for parameter in parameters]
            for place in (place for place, extra in enumerate(is_extra) if extra):
                names.insert(place, CUBE_MATH_TYPE if signature[place][0] == CUBE_MATH_TYPE else "")
            given = [(name, *argument) for name, argument in zip(names, signature) if name]
            return Binding(schema, tuple(names), _aclnn_order(schema, given, declared))
    listed = ", ".join(f"{kind} {name}".strip() for name, kind in signature)
    raise UsageError(f"its arguments ({listed}) fit no signature of PyTorch's {function}")


def _matched(
    parameters: Sequence[Parameter], arguments: Sequence[Tuple[str, str]], is_exact: bool
) -> Optional[List[Parameter]]:
    """Each argument takes the parameter of its name, or else the next free one."""
    by_name = {plain_name(parameter.name): parameter for parameter in parameters}
    named = [by_name.pop(plain_name(name), None) for name, _ in arguments]
    free = list(by_name.values())
    # Under another name, an attribute could mean any optional parameter, unless it leaves none over.
    is_complete = len(arguments) >= sum(parameter.name != "dtype" for parameter in parameters)
    matched = []
    for (name, kind), own in zip(arguments, named):
        parameter = own or (free.pop(0) if free else None)
        if not parameter or (name and not own and parameter.has_default and kind != "Tensor" and not is_complete):
            return None
        is_acl_code = own and (kind, parameter.type) == ("int", "ScalarType")
        if not (parameter.type == kind or is_acl_code or (not is_exact and parameter.type in _ALSO_FITS.get(kind, ()))):
            return None
        matched.append(parameter)
    return matched if all(parameter.has_default for parameter in free) else None


def _aclnn_order(
    schema: Schema, given: List[Tuple[str, str, str]], declared: Optional[Sequence[aclnn_header.Parameter]]
) -> Tuple[str, ...]:
    """The file's inputs keep their order, and the outputs take the function's last tensor parameters."""
    names = [name for name, _, _ in given]
    outputs = [name for name in schema.outputs if name not in names]
    if declared is None:
        return (*names, *outputs)
    tensors = [place for place, parameter in enumerate(declared) if parameter.takes_tensors]
    places = tensors[len(tensors) - len(outputs) :] if outputs else []
    inputs = [parameter for place, parameter in enumerate(declared) if place not in places]
    titles = [plain_name(parameter.name) for parameter in inputs]
    if (len(inputs), len(places)) != (len(given), len(outputs)) or any(
        kind.startswith("Tensor") != parameter.takes_tensors
        or (plain_name(title) in titles and plain_name(title) != plain_name(parameter.name))
        for (_, title, kind), parameter in zip(given, inputs)
    ):
        raise UsageError(
            f"its inputs and the {len(schema.outputs)} result(s) of PyTorch's {schema.name} do not fit "
            f"the aclnn function's parameters ({', '.join(parameter.name for parameter in declared)})"
        )
    for place, name in zip(places, outputs):
        names.insert(place, name)
    return tuple(names)
