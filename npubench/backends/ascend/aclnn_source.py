"""Writes the C++ source of one aclnn call, from the pieces in ops/ascend/aclnn.h.

The source holds only names from the header and numbers of our own. Every value travels in the manifest.
"""

import struct
from dataclasses import dataclass, replace
from typing import Any, Callable, Dict, Sequence, Tuple

from npubench.backends.ascend.aclnn_binding import Argument, bind
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.dtypes import BFLOAT16, BOOL, DTYPES, FLOAT16, FLOAT64, INT64, DType, parse_dtype
from npubench.model.errors import SideError, SideSkipped, UsageError
from npubench.model.operator import OperatorSpec
from npubench.operators.aclnn_header import Parameter, signature

_SOURCE = """#include "ops/ascend/aclnn.h"
#include "header/{header}"

void launch(const npubench::Call&, npubench::Stream) {{
  using namespace npubench_ascend;
  launch_aclnn("{function}", {function}, [](uint64_t* workspace_bytes, aclOpExecutor** executor) {{
    return {function}GetWorkspaceSize({arguments}
        workspace_bytes, executor);
  }});
}}
"""
_FORMATS = {
    "NZ": "FRACTAL_NZ",
    **{name: name for name in ("ND", "NC", "NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC")},
}
_INTEGERS = {
    **{f"int{bits}_t": range(-(1 << bits - 1), 1 << bits - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": range(1 << bits) for bits in (8, 16, 32, 64)},
    "int": range(-(1 << 31), 1 << 31),
    "size_t": range(1 << 64),
}


@dataclass(frozen=True)
class Example:
    source: str
    call: Call  # for the manifest: its attributes are the parameters' values


def write_example(operator: OperatorSpec, call: Call, header: str, parameters: Sequence[Parameter]) -> Example:
    try:
        written = [_written(argument, call) for argument in bind(operator, call, parameters)]
    except SideSkipped:
        raise
    except SideError as error:
        raise SideError(f"{error}. The function is {signature(operator.api, parameters)}") from error
    arguments = "".join(f"\n        {expression}," for expression, _ in written)
    values = {parameter.name: value for parameter, (_, value) in zip(parameters, written) if value is not None}
    source = _SOURCE.format(header=header, function=operator.api, arguments=arguments)
    return Example(source, replace(call, attributes=Attributes(values)))


def _written(argument: Argument, call: Call) -> Tuple[str, Any]:
    """The argument's C++ expression, and the value that it reads from the manifest."""
    name, kind, value = argument.parameter.name, argument.parameter.type, argument.value
    items = tuple(value) if isinstance(value, (tuple, list)) else (value,)
    try:
        if value is None and kind.endswith("*"):
            return "nullptr", None
        if kind == "aclTensor*":
            return _tensor(value, call, argument.is_transposed), None
        if kind == "aclTensorList*":
            return f"tensor_list({', '.join(_tensor(item, call, argument.is_transposed) for item in items)})", None
        if kind == "aclScalar*":
            dtype = _scalar_dtype(argument, items)
            return f'scalar("{name}", {dtype.acl_code})', _scalar_bits(value, dtype)
        if kind == "aclScalarList*":
            dtype = _scalar_dtype(argument, items)
            return f'scalar_list("{name}", {dtype.acl_code})', tuple(_scalar_bits(item, dtype) for item in items)
        if kind in _ARRAYS:
            return f'array("{name}", aclCreate{kind[3:-1]})', tuple(map(_ARRAYS[kind], items))
        if kind in _INTEGERS:
            return f'({kind})value<int64_t>("{name}")', _integer(value, kind)
        if kind in _PLAIN:
            read_as, convert = _PLAIN[kind]
            return f'({kind})value<{read_as}>("{name}")', convert(value)
    except (TypeError, ValueError, OverflowError, UsageError) as error:
        shown = f"the tensor {items[0].name}" if items and isinstance(items[0], Tensor) else repr(value)[:100]
        raise SideError(f"{kind} {name} cannot take {shown}: {error}") from error
    raise SideError(f"no value can be made for {name}, of the type {kind}: call it from a .asc file's `launch`")


def _tensor(tensor: Any, call: Call, is_transposed: bool) -> str:
    if not isinstance(tensor, Tensor):
        raise TypeError("it needs one tensor")
    if tensor.layout not in _FORMATS:
        raise ValueError(f"its layout must be one of {', '.join(_FORMATS)}")
    if tensor.layout == "NZ" and (len(tensor.shape) < 2 or tensor.strides):
        raise ValueError("the NZ layout needs a matrix without strides")
    layout, first = tensor.layout, (*call.inputs, tensor)[0]
    # Convolutions and poolings want their output tagged as their input is. Only NZ moves any value.
    if tensor not in call.inputs and layout == "ND" and first.layout != "NZ" and len(first.shape) == len(tensor.shape):
        layout = first.layout if first.layout in _FORMATS else layout
    number = (*call.inputs, *call.outputs).index(tensor)
    transposed = ", true" if is_transposed else ""
    return f"tensor({number}, ACL_FORMAT_{_FORMATS[layout]}{transposed})"


def _real(value: Any) -> float:
    if not isinstance(value, (int, float)):
        raise TypeError("it needs a number")
    return float(value)


def _integer(value: Any, kind: str = "int64_t") -> int:
    """The manifest's integers are signed, so the largest uint64_t values arrive there as negative ones."""
    if not (_real(value).is_integer() and int(value) in _INTEGERS[kind]):
        raise ValueError(f"it needs a whole number from {_INTEGERS[kind][0]} to {_INTEGERS[kind][-1]}")
    return int(value) - (1 << 64) if value >= 1 << 63 else int(value)


def _truth(value: Any) -> bool:
    if value not in (False, True):
        raise ValueError("it needs True or False")
    return bool(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("it needs a text")
    return value


def _dtype_code(value: Any) -> int:
    return parse_dtype(value).acl_code if isinstance(value, str) else _integer(value, "int")


def _scalar_dtype(argument: Argument, items: Sequence[Any]) -> DType:
    """Unless the entry says otherwise, it is that of the Python value."""
    if argument.scalar_dtype:
        return DTYPES[argument.scalar_dtype]
    if items and all(isinstance(item, bool) for item in items):
        return BOOL
    return INT64 if all(isinstance(item, int) for item in items) else FLOAT64


def _scalar_bits(value: Any, dtype: DType) -> int:
    if not dtype.is_float:
        return int(_truth(value)) if dtype is BOOL else _integer(value, f"{dtype.name}_t")
    if dtype.is_float8:
        raise ValueError("give a scalar a wider dtype than float8, in scalar_dtypes")
    packed = struct.pack({FLOAT64: "<d", FLOAT16: "<e"}.get(dtype, "<f"), _real(value))
    bits = int.from_bytes(packed, "little", signed=True)
    # bfloat16 is the upper half of a float32, rounded to even.
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 if dtype is BFLOAT16 else bits


_ARRAYS: Dict[str, Callable[[Any], Any]] = {"aclIntArray*": _integer, "aclBoolArray*": _truth, "aclFloatArray*": _real}
_PLAIN: Dict[str, Tuple[str, Callable[[Any], Any]]] = {
    "bool": ("bool", _truth),
    "float": ("double", _real),
    "double": ("double", _real),
    "char*": ("const char*", _text),
    "aclDataType": ("int", _dtype_code),
}
