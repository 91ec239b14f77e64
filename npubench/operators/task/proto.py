"""What a task's proto.yaml says."""

import os
from dataclasses import dataclass
from typing import Any, Dict, Tuple

from npubench.model.dtypes import DTYPES, parse_dtype
from npubench.model.errors import UsageError
from npubench.model.operator import NAME
from npubench.system.decoding import encoding_of

PROTO, GOLDEN = "proto.yaml", "golden.py"


@dataclass(frozen=True)
class Proto:
    name: str  # of the function in golden.py, and so of the operator
    inputs: Tuple[str, ...]
    outputs: Tuple[str, ...]
    dtypes: Tuple[str, ...]  # of all inputs, as far as we have them
    index_gather: Dict[str, Tuple[str, str]]  # for an index output: its input, and the attribute that has its axis
    uncompared: Tuple[str, ...]  # the other outputs that cann-bench leaves out of its check
    thresholds: Dict[str, float]  # by dtype


def read_yaml(path: str) -> Any:
    """Raises UsageError."""
    try:
        import yaml  # late: it is an extra
    except ImportError:
        raise UsageError("a task folder needs PyYAML: run `pip install PyYAML`") from None
    with open(path, "rb") as file:
        data = file.read()
    try:
        return yaml.safe_load(data.decode(encoding_of(data), "replace"))
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{path} is not YAML: {' '.join(str(error).split())[:200]}") from error


def read_proto(path: str) -> Proto:
    """Raises UsageError."""
    described = read_yaml(path)
    try:
        proto = _proto(described["operator"], os.path.basename(os.path.dirname(os.path.abspath(path))))
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        what = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UsageError(f"{path} is no task of cann-bench ({what}): see docs/tasks.md") from error
    for name in (proto.name, *proto.inputs, *proto.outputs):
        if not NAME.match(name):
            raise UsageError(f"{path}: {name!r} is no name: use letters, digits and underscores")
    return proto


def _proto(operator: Dict[str, Any], folder_name: str) -> Proto:
    inputs, outputs = operator["inputs"], operator["outputs"]
    gathers = {output["name"]: output["index_gather"] for output in outputs if output.get("index_gather")}
    named_dtypes = (str(dtype) for given in inputs for dtype in _listed(given.get("dtype")))
    thresholds = operator.get("precision_thresholds") or {}
    return Proto(
        name=str(operator.get("schema", "")).partition("(")[0].strip() or folder_name,
        inputs=tuple(str(given["name"]) for given in inputs),
        outputs=tuple(str(output["name"]) for output in outputs),
        dtypes=tuple(dict.fromkeys(filter(None, map(_known_dtype, named_dtypes)))) or tuple(DTYPES),
        index_gather={name: (gather["input"], gather["dim_attr"]) for name, gather in gathers.items()},
        uncompared=tuple(x["name"] for x in outputs if x.get("compare") is False and x["name"] not in gathers),
        thresholds={_known_dtype(dtype): float(value) for dtype, value in thresholds.items() if _known_dtype(dtype)},
    )


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _known_dtype(text: str) -> str:
    try:
        return parse_dtype(text).name
    except UsageError:
        return ""
