"""Fits a case to an OpDef: tensors fill its inputs and outputs in order, and attributes go by name."""

from dataclasses import dataclass
from typing import Any, Dict, List, Optional, Sequence, Tuple

from npubench.backends.operator_folder.definition import Attribute, Definition, Parameter
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import SideError, SideSkipped, UsageError
from npubench.model.operator import plain_name

# These only name the axes. The others rearrange the values, which op_api does and we do not.
_DENSE_FORMATS = ("ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL", "HWCN", "DHWCN")
_TYPES: Dict[str, Any] = {"bool": bool, "int": int, "float": float, "str": str}


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    tensors: Tuple[Tensor, ...]  # none for an optional one that is left out
    dtype: str  # as in the OpDef
    format: str


@dataclass(frozen=True)
class Binding:
    inputs: Tuple[Argument, ...]
    outputs: Tuple[Argument, ...]
    attributes: Attributes  # the OpDef's, in its order
    unused_attributes: Tuple[str, ...]  # of the entry

    @property
    def arguments(self) -> Tuple[Argument, ...]:
        return (*self.inputs, *self.outputs)


def our_dtype(name: str) -> Optional[str]:
    """None for a dtype that no entry can give, such as DT_COMPLEX64."""
    try:
        return parse_dtype(name).name
    except UsageError:
        return None


def bind(definition: Definition, call: Call) -> Binding:
    given = [*_in_order("input", definition.inputs, _inputs_of(call), call.inputs)]
    given += _in_order("output", definition.outputs, _outputs_of(call), call.outputs)
    columns = (_arguments_in(column, definition, given) for column in definition.columns)
    fitting = [arguments for arguments in columns if arguments]
    if not fitting:
        tensors = zip(definition.parameters, given)
        dtypes = ", ".join(f"{parameter.name} {_kind_of(members[0])}" for parameter, members in tensors if members)
        raise SideSkipped(f"the OpDef of {definition.type} has no column for {dtypes}")
    arguments = min(fitting, key=lambda arguments: sum(each.format != "ND" for each in arguments))
    values = {plain_name(name): value for name, value in call.attributes.items()}
    known = {plain_name(attribute.name) for attribute in definition.attributes}
    return Binding(
        inputs=arguments[: len(definition.inputs)],
        outputs=arguments[len(definition.inputs) :],
        attributes=Attributes(
            {each.name: _typed(each, values.get(plain_name(each.name))) for each in definition.attributes}
        ),
        unused_attributes=tuple(name for name in call.attributes if plain_name(name) not in known),
    )


def _kind_of(tensor: Tensor) -> str:
    return tensor.dtype if tensor.layout == "ND" else f"{tensor.dtype} in {tensor.layout}"


def _outputs_of(call: Call) -> List[str]:
    return list(dict.fromkeys(tensor.parameter for tensor in call.outputs))


def _inputs_of(call: Call) -> List[str]:
    """With those that are None."""
    only_outputs = set(_outputs_of(call)) - {tensor.parameter for tensor in call.inputs}
    return [name for name in call.parameters if name not in only_outputs]


def _in_order(
    role: str, parameters: Sequence[Parameter], names: List[str], tensors: Sequence[Tensor]
) -> List[Tuple[Tensor, ...]]:
    given = [tuple(tensor for tensor in tensors if tensor.parameter == name) for name in names]
    given += [()] * (len(parameters) - len(given))
    wanted = ", ".join(each.name + ("?" if each.is_optional else "") for each in parameters) or "none"
    problem = f"the OpDef's {role}s are {wanted}, and the entry gives {', '.join(names) or 'none'}"
    if any(given[len(parameters) :]) or not all(
        members or each.is_optional for each, members in zip(parameters, given)
    ):
        raise SideError(f"{problem}: give the folder an entry of its own, which `new` writes")
    for parameter, members in zip(parameters, given):
        if members and parameter.is_list != (members[0].name != members[0].parameter):
            raise SideError(f"{problem}: {parameter.name} must be {'a list' if parameter.is_list else 'one tensor'}")
    return given[: len(parameters)]


def _arguments_in(column: int, definition: Definition, given: List[Tuple[Tensor, ...]]) -> Tuple[Argument, ...]:
    """Empty if the tensors do not fit this column."""
    arguments: List[Argument] = []
    for parameter, tensors in zip(definition.parameters, given):
        earlier = {each.parameter.name: each for each in arguments}
        dtypes = (earlier[parameter.dtype_of].dtype,) if parameter.dtype_of in earlier else parameter.dtypes_in(column)
        formats = (
            (earlier[parameter.format_of].format,) if parameter.format_of in earlier else parameter.formats_in(column)
        )
        for tensor in tensors:
            dtypes = tuple(dtype for dtype in dtypes if our_dtype(dtype) == tensor.dtype)
            formats = tuple(each for each in formats if each in _DENSE_FORMATS and _serves(each, tensor.layout))
        if not dtypes or not formats:
            return ()
        layout = tensors[0].layout if tensors and tensors[0].layout != "ND" else "ND" if "ND" in formats else formats[0]
        arguments.append(Argument(parameter, tensors, dtypes[0], layout))
    return tuple(arguments)


def _serves(declared: str, layout: str) -> bool:
    return layout in _DENSE_FORMATS and (declared == layout or "ND" in (declared, layout))


def _typed(attribute: Attribute, value: Any) -> Any:
    value = attribute.default if value is None else value
    if value is None:
        raise SideError(f"the OpDef requires the attribute {attribute.name}: add it to the entry's `attributes`")
    is_list, wanted = attribute.kind.startswith("list"), _TYPES[attribute.kind.split()[-1]]
    items = value if isinstance(value, tuple) else (value,)
    if (items is value and not is_list) or not all(_can_be(wanted, item) for item in items):
        raise SideError(f"the attribute {attribute.name} is {value!r}, and its type in the OpDef is {attribute.kind}")
    return tuple(map(wanted, items)) if is_list else wanted(value)


def _can_be(wanted: type, item: Any) -> bool:
    if wanted is str or not isinstance(item, (int, float)):
        return isinstance(item, wanted)
    return wanted is float or (item in (0, 1) if wanted is bool else float(item).is_integer())
