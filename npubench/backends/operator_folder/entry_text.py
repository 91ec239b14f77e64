"""Writes an entry from an OpDef, with only the reference left to fill in."""

import json
import keyword
import math
from typing import Any, Dict, List, Optional

from npubench.backends.operator_folder.binding import our_dtype
from npubench.backends.operator_folder.definition import Attribute, Definition, Parameter
from npubench.model.dtypes import DTYPES
from npubench.model.errors import UsageError
from npubench.model.operator import DEFAULT_SHAPE

_WITHOUT_DEFAULT: Dict[str, Any] = {"bool": False, "int": 0, "float": 0.0, "str": ""}
Column = Dict[str, str]  # each parameter's dtype


def entry_text(definition: Definition) -> str:
    if not definition.outputs:
        raise UsageError(f"the OpDef of {definition.type} has no output, so there is nothing to check")
    columns = _columns(definition)
    outputs = {_name(each.name): _dtypes_of(each, columns) for each in definition.outputs}
    own_dtypes = {name: dtypes[0] for name, dtypes in outputs.items() if dtypes != list(columns)}
    arguments = [_name(each.name) for each in definition.inputs] + [_name(each.name) for each in definition.attributes]
    results = ", ".join(f'"{_name(each.name)}": {"[...]" if each.is_list else "..."}' for each in definition.outputs)
    lines = [
        f'"""The entry of the operator folder {definition.type}, written from its OpDef. Fill in the reference."""',
        "",
        "from npubench import Input",
        "",
        f"shape = {DEFAULT_SHAPE}  # --size replaces it",
        f"dtypes = {json.dumps(list(columns))}  # --dtype chooses; the first is the default",
        *([f"output_dtypes = {json.dumps(own_dtypes)}"] if own_dtypes else []),
        *(["attributes = {", *map(_attribute_line, definition.attributes), "}"] if definition.attributes else []),
        "",
        "",
        "def inputs(shape, dtype):",
        '    """An OpDef gives no shapes and no ranges: change those that differ."""',
        "    return {",
        *(_input_line(each, columns) for each in definition.inputs),
        "    }",
        "",
        "",
        f"def reference({', '.join(arguments)}):",
        '    """Floats arrive as whole float64 arrays."""',
        f"    raise NotImplementedError('fill in the reference: return {{{results}}}')",
    ]
    return "\n".join(lines) + "\n"


def _name(name: str) -> str:
    """Attributes are matched whatever their underscores, and tensors by position."""
    return f"{name}_" if keyword.iskeyword(name) or name in ("shape", "dtype") else name


def _columns(definition: Definition) -> Dict[str, Column]:
    """One for each dtype of a case, which is that of the first parameter with the most dtypes."""
    leader = max(definition.parameters, key=lambda each: len(set(each.dtypes)))
    found: Dict[str, List[Column]] = {}
    for index in definition.columns:
        for dtype in filter(None, map(our_dtype, leader.dtypes_in(index))):
            if column := _column(definition, index, dtype):
                found.setdefault(dtype, []).append(column)
    if not found:
        raise UsageError(
            f"each column of the OpDef of {definition.type} has a dtype that is not in {', '.join(DTYPES)}"
        )
    # Columns with the most tensors of that dtype come first. An entry's output has the case's dtype or a fixed one.
    choices = {
        dtype: sorted(found[dtype], key=lambda each: -list(each.values()).count(dtype))
        for dtype in DTYPES
        if dtype in found
    }
    default, (model, *_) = next(iter(choices.items()))

    def fits(column: Column, dtype: str) -> bool:
        names = (output.name for output in definition.outputs)
        return all(column[name] == (dtype if model[name] == default else model[name]) for name in names)

    fitting = {dtype: [each for each in columns if fits(each, dtype)] for dtype, columns in choices.items()}
    return {dtype: columns[0] for dtype, columns in fitting.items() if columns}


def _column(definition: Definition, index: int, wanted: str) -> Optional[Column]:
    column: Column = {}
    for parameter in definition.parameters:
        dtypes = list(filter(None, map(our_dtype, parameter.dtypes_in(index))))
        if parameter.dtype_of in column:
            dtypes = [column[parameter.dtype_of]]
        if not dtypes:
            return None
        column[parameter.name] = wanted if wanted in dtypes else dtypes[0]
    return column


def _dtypes_of(parameter: Parameter, columns: Dict[str, Column]) -> List[str]:
    return [column[parameter.name] for column in columns.values()]


def _input_line(parameter: Parameter, columns: Dict[str, Column]) -> str:
    dtypes = _dtypes_of(parameter, columns)
    if dtypes == list(columns):
        dtype = "dtype"
    elif len(set(dtypes)) == 1:
        dtype = json.dumps(dtypes[0])
    else:
        dtype = f"{json.dumps(dict(zip(columns, dtypes)))}[dtype]"
    tensor = f"Input(shape, {dtype})"
    value = f"[{tensor}, {tensor}]" if parameter.is_list else tensor
    return f'        "{_name(parameter.name)}": {value},' + ("  # or None" if parameter.is_optional else "")


def _attribute_line(attribute: Attribute) -> str:
    start = f'    "{_name(attribute.name)}": '
    if attribute.default is None:
        return f"{start}{_literal(_WITHOUT_DEFAULT.get(attribute.kind, ()), attribute)},  # the OpDef has no default"
    return f"{start}{_literal(attribute.default, attribute)},"


def _literal(value: Any, attribute: Attribute) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(_literal(item, attribute) for item in value)}]"
    if attribute.kind.endswith("float"):
        return repr(float(value)) if math.isfinite(value) else f'float("{value}")'
    return json.dumps(str(value)) if attribute.kind == "str" else repr(value)
