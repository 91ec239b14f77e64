"""The signatures of PyTorch's tensor operators, which are all that a case file can reach.

They are read from the list that ships with PyTorch. That takes milliseconds, where importing it takes seconds.
"""

import importlib.util
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Dict, List, Optional, Tuple

from npubench.model.errors import UsageError

NOT_INSTALLED = 'PyTorch is not installed: run `pip install ".[torch]"` in the npu-cuda-bench folder'
_DECLARATION = re.compile(r"([\w.]+)\((.*)\) -> (.*)")
_DECORATION = re.compile(r"(?<=Tensor)\([^)]*\)|(?<=\[)\d+|\bSym|\?")
_SAY_WHERE = ("layout", "device", "pin_memory", "memory_format", "generator")  # and not what is computed
# These touch files, raw storage or unchecked indices, or leave their result unwritten.
_NO_COMPUTATION = re.compile(r"from_file|as_strided|unsafe|empty|^set_|resize|storage|^_(?!foreach|\w+_(for|back)ward)")


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # such as Tensor, Scalar, int or int[]
    takes_none: bool
    has_default: bool
    default: Optional[int] = None  # if it is a whole number


@dataclass(frozen=True)
class Schema:
    name: str  # such as add.Tensor
    parameters: Tuple[Parameter, ...]
    outputs: Tuple[str, ...]  # one that is computed in place has its input's name
    is_random: bool
    is_elementwise: bool


def schema_file() -> str:
    """Raises UsageError."""
    torch = importlib.util.find_spec("torch")
    if not (torch and torch.origin):
        raise UsageError(NOT_INSTALLED)
    site = os.path.dirname(os.path.dirname(torch.origin))
    path = os.path.join(site, "torchgen", "packaged", "ATen", "native", "native_functions.yaml")
    if not os.path.isfile(path):
        raise UsageError(f"this PyTorch lacks its list of operators, {path}: install version 2.1 or newer with pip")
    return path


@lru_cache(maxsize=None)
def _descriptions() -> Dict[str, List[str]]:
    by_function: Dict[str, List[str]] = {}
    with open(schema_file(), encoding="utf-8") as file:
        for text in file.read().split("\n- func: ")[1:]:
            by_function.setdefault(re.split("[.(]", text, maxsplit=1)[0], []).append(text)
    return {name: texts for name, texts in by_function.items() if not _NO_COMPUTATION.search(name)}


def function_names() -> List[str]:
    return list(_descriptions())


@lru_cache(maxsize=None)
def overloads(function: str) -> Tuple[Schema, ...]:
    """Those that return their results, and take no `out`."""
    schemas = []
    for text in _descriptions().get(function, ()):
        name, parameters, results = _DECLARATION.findall(text)[0]
        if "!" in parameters.partition(", ")[2] or not re.search("Tensor|^bool$", results):
            continue
        taken = (_parameter(part) for part in re.split(r", (?![^\[]*\])", parameters) if " " in part)
        own = tuple(parameter for parameter in taken if parameter.name not in _SAY_WHERE)
        outputs = (own[0].name,) if "!" in results else _output_names(results, own)
        tags = "".join(re.findall(r"\n  tags: (.*)", text))
        schemas.append(Schema(name, own, outputs, "nondeterministic_seeded" in tags, "pointwise" in tags))
    return tuple(schemas)


def schema_named(name: str) -> Schema:
    for schema in overloads(name.partition(".")[0]):
        if schema.name == name:
            return schema
    raise UsageError(f"this PyTorch has no tensor operator {name}: install the same version on both machines")


def _parameter(text: str) -> Parameter:
    declared, _, default = text.partition("=")
    kind, _, name = declared.rpartition(" ")
    # In a results file, the text "nan" stands for the number.
    name = "nan_" if name == "nan" else name
    number = int(default) if re.fullmatch(r"-?\d+", default) else None
    return Parameter(name, _DECORATION.sub("", kind).replace("Int", "int"), kind.endswith("?"), bool(default), number)


def _output_names(results: str, parameters: Tuple[Parameter, ...]) -> Tuple[str, ...]:
    names = [part.partition(" ")[2] for part in _DECORATION.sub("", results).strip("()").split(", ")]
    if len(names) == 1:
        return ("out",)
    inputs = {parameter.name for parameter in parameters}
    return tuple(name if name and name not in inputs else f"out{number}" for number, name in enumerate(names))
