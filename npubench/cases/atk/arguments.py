"""Reads Huawei's system-test cases, atk_aclnnX.json. They are data: nothing in them is evaluated."""

import json
import math
import os
import random
import re
import struct
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Dict, List, Optional, Tuple

from npubench.model.case import MAX_CASES
from npubench.model.dtypes import BFLOAT16, BOOL, DTYPES, FLOAT32, UINT8, DType, parse_dtype
from npubench.model.errors import UsageError
from npubench.model.input import Input
from npubench.model.shapes import Range, check_shape
from npubench.system.decoding import encoding_of

MAX_FILE_BYTES = 64 << 20  # the largest of Huawei's has 3 MB
_LAYOUTS = ("ND", "NC", "NCL", "NCHW", "NHWC", "NCDHW", "NDHWC")
_C_TYPES = {"attr_bool": "bool", "int": "int64", "int64_t": "int64", "int8_t": "int8"}
_ORDINARY = 8.0  # the finite values of a range that reaches infinity lie within this of its other end, or of 0


@dataclass(frozen=True)
class Argument:
    name: str  # empty if the file gives none
    type: str  # as in PyTorch's signatures: Tensor, Scalar, int, float, bool, str or ScalarType, and [] for a list
    value: Any  # an Input for a tensor, and None for one that is left out
    dtype: str = ""  # of a Scalar


def load(path: str) -> List[Dict[str, Any]]:
    """Raises UsageError."""
    if os.path.getsize(path) > MAX_FILE_BYTES:
        raise UsageError(f"it is past the limit of {MAX_FILE_BYTES >> 20} MB for a case file: split it")
    with open(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES)
    try:
        cases = json.loads(data if data.isascii() else data.decode(encoding_of(data), "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not JSON, or it is cut off ({error}): copy it again") from error
    if not (isinstance(cases, list) and cases and all(isinstance(case, dict) and "inputs" in case for case in cases)):
        raise UsageError(
            "it is no case file: that is a JSON list of cases, each with `name`, `aclnn_name` and `inputs`"
        )
    if len(cases) > MAX_CASES:
        raise UsageError(f"it is past the limit of {MAX_CASES:,} cases: split it")
    return cases


def arguments_of(case: Dict[str, Any], seed: int) -> List[Argument]:
    """A number that the file gives as a range is drawn from it. Raises UsageError for what we cannot run."""
    try:
        formats = [item for item in case["inputs"] if isinstance(item, dict) and item.get("name") == "format"]
        layouts = str(formats[0]["range_values"]).split("_") if formats else ["ND"]
        draw = random.Random(seed)
        return [_argument(item, layouts, draw) for item in case["inputs"] if item not in formats]
    except UsageError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        what = f"an input has no {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"its inputs cannot be read: {what}") from error


def _argument(item: Any, layouts: List[str], draw: random.Random) -> Argument:
    if isinstance(item, list):
        members = [_argument(member, layouts, draw) for member in item] or [Argument("", "int", None)]
        if any(member.value is None or member.type != members[0].type for member in members[: len(item)]):
            raise ValueError("a list has a gap, or members of different types")
        return replace(members[0], type=members[0].type + "[]", value=tuple(x.value for x in members[: len(item)]))
    name, kind, values = str(item.get("name") or ""), item["type"], item["range_values"]
    if kind.startswith("tensor"):
        layout = layouts.pop(0) if len(layouts) > 1 else layouts[0]  # NCL_ND has one for each tensor
        return Argument(name, "Tensor", _tensor(item, _only(item.get("format") or layout).upper(), draw))
    if not kind.startswith(("scalar", "attr")):
        raise ValueError(f"the type {kind!r} is unknown")
    if item["dtype"] in ("string", "torch_dtype"):
        text = str(draw.choice(values) if isinstance(values, list) else values)
        is_text = item["dtype"] == "string"
        return Argument(name, "str", text) if is_text else Argument(name, "ScalarType", _dtype(text).name)
    dtype = _dtype(_C_TYPES.get(item["dtype"], item["dtype"]))
    value = None if _only(values) in (None, "null", "default") else _number(values, dtype, draw)
    if kind.startswith("scalar"):
        return Argument(name, "Scalar", value, dtype.name)
    return Argument(name, "float" if dtype.is_float else "bool" if dtype is BOOL else "int", value)


def _only(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values


def _dtype(text: str) -> DType:
    try:
        return DTYPES.get(text) or parse_dtype(text)
    except UsageError:
        raise UsageError(f"the dtype {text} is not supported") from None


def _tensor(item: Dict[str, Any], layout: str, draw: random.Random) -> Optional[Input]:
    values, shape = item["range_values"], item["shape"]
    if _only(values) in (None, "null", "default"):
        return None
    if not (isinstance(shape, list) and all(type(size) is int for size in shape)):
        raise ValueError(f"a shape is a list of whole numbers, not {str(shape)[:40]}")
    if 0 in shape or layout not in _LAYOUTS:
        raise UsageError("an empty tensor is not supported" if 0 in shape else f"the format {layout} is not supported")
    dtype = _dtype(item["dtype"])
    tensor = Input(check_shape(tuple(shape)) if shape else (), dtype.name, layout=layout, is_plain=True)
    if isinstance(values, dict):
        return replace(tensor, normal=_normal(values, draw))
    span = _span(values, dtype)
    if all(map(math.isfinite, span)):
        return replace(tensor, range=span)
    return replace(tensor, values=partial(_not_finite, tensor.shape, *span))


def _normal(values: Dict[str, Any], draw: random.Random) -> Range:
    mean, deviation = (draw.uniform(*_span(values[name], FLOAT32)) for name in ("mean", "std"))
    if values["name"] != "nd" or not (math.isfinite(mean) and 0 <= deviation < math.inf):
        raise ValueError(f"{str(values)[:60]} is no normal distribution")
    return mean, deviation


def _span(values: Any, dtype: DType) -> Range:
    """The part of the file's range that the dtype has. One value is a range too, and so is a text such as (0, 1]."""
    if isinstance(values, str):
        values = re.sub(r"[\[\]()]", "", values).split(",")
    ends = [float(end) if isinstance(end, str) else end for end in (values if isinstance(values, list) else [values])]
    if not 1 <= len(ends) <= 2:
        raise ValueError(f"{str(values)[:40]} is no range")
    low, high = sorted((ends[0], ends[-1]))
    if dtype.is_float:
        return float(low), float(high)
    most = 1 if dtype is BOOL else 255 if dtype is UINT8 else dtype.sign_bit - 1
    least = 0 if dtype in (BOOL, UINT8) else -most - 1
    return int(min(max(low, least), most)), int(min(max(high, least), most))


def _not_finite(shape: Tuple[int, ...], low: float, high: float, generator: Any) -> Any:
    """An eighth of the values lie at each end of the range, and the others are ordinary."""
    count = math.prod(shape)
    if not low < high:
        return (generator.random(count) * 0 + low).reshape(shape)
    middle = next(filter(math.isfinite, (low, high)), 0.0)
    values = generator.uniform(max(low, middle - _ORDINARY), min(high, middle + _ORDINARY), count)
    eighth = generator.integers(8, size=count)
    values[eighth == 0], values[eighth == 1] = low, high
    return values.reshape(shape)


def _number(values: Any, dtype: DType, draw: random.Random) -> Any:
    """It is exact in its dtype, so that both sides get the same one."""
    low, high = _span(draw.gauss(*_normal(values, draw)) if isinstance(values, dict) else values, dtype)
    if not dtype.is_float:
        return (bool if dtype is BOOL else int)(draw.randint(int(low), int(high)))
    value = draw.uniform(low, high) if math.isfinite(high - low) else draw.choice((low, high))
    if abs(value) > dtype.max_finite:
        return math.copysign(math.inf, value)
    if dtype is BFLOAT16 and math.isfinite(value):
        fraction, exponent = math.frexp(value)
        return math.ldexp(round(fraction * 256), exponent - 8)
    code = {2: "e", 4: "f", 8: "d"}[dtype.size_bytes]
    return struct.unpack(code, struct.pack(code, value))[0]
