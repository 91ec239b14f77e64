"""What passes between Python and a C++ program on ops/harness/: the manifest, the report and the printed figures."""

import os
import re
from typing import Dict, List, Optional, Tuple

from npubench.backends.job import Job
from npubench.backends.timing import Times
from npubench.model.call import Tensor
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, SideSkipped
from npubench.model.verdict import StrayWrite
from npubench.profiling.printed import NUMBER

SKIP_CODE = 77  # of npubench::skip
_FIGURE = re.compile(rf"\b([A-Z][A-Z0-9_]{{0,40}}) *= *((?i:{NUMBER}))")
_STOP = re.compile(r"^(?:\[[-\d :]+\] )?(ERROR|SKIPPED): (.{1,1000})", re.M)  # build.sh puts the time before a line
_KINDS = ((bool, "bool"), (int, "int"), (float, "float"), (str, "str"), (type(None), "none"))
_PADDING = "padding"  # a place in the report


def write_manifest(job: Job, folder: str) -> Dict[str, str]:
    """Returns the variable to add to the program's environment. ops/harness/manifest.h gives the format."""
    call, path = job.call, f"{folder}/manifest"
    words = [job.operator.name, f"{folder}/report", len(call.inputs), len(call.outputs), len(call.attributes)]
    for tensor in (*call.inputs, *call.outputs):
        words += _tensor_words(tensor, job)
    for name, value in call.attributes.items():
        words += _attribute_words(name, value)
    if any("\0" in str(word) for word in words):
        raise SideError("a name or an attribute holds a NUL character, which C cannot take: remove it")
    with open(path, "wb") as file:
        file.writelines(os.fsencode(f"{word}\0") for word in words)
    return {"NPUBENCH_MANIFEST": path}


def _tensor_words(tensor: Tensor, job: Job) -> List[object]:
    strides = tensor.strides or ()
    files = job.input_files.get(tensor.name, ""), job.results.get(tensor.name, "")
    sizes = len(tensor.shape), *tensor.shape, len(strides), *strides
    return [tensor.name, tensor.dtype, *sizes, tensor.layout, DTYPES[tensor.dtype].marker, *files]


def _attribute_words(name: str, value: object) -> List[object]:
    items = value if isinstance(value, (tuple, list)) else (value,)
    words: List[object] = [name, int(items is value), len(items)]
    for item in items:
        kind = next((kind for python_type, kind in _KINDS if isinstance(item, python_type)), None)
        if kind is None or (isinstance(item, int) and not -(2**63) <= item < 2**63):
            raise SideError(f"C++ cannot take {item!r} in the attribute {name}: use 64-bit numbers, or texts")
        words += [kind, int(item) if isinstance(item, bool) else item]
    return words


def has_report(folder: str) -> bool:
    """Whether the program wrote all outputs and finished its check of the guards."""
    return _report_lines(folder)[-1:] == ["checked"]


def read_report(folder: str) -> Tuple[StrayWrite, ...]:
    if not has_report(folder):
        raise SideError("the program ended before its outputs and guards were checked: `launch` must return")
    return tuple(write for write in _reported_writes(folder) if write.place != _PADDING)


def read_writes_to_padding(folder: str) -> Tuple[StrayWrite, ...]:
    """Only a program that was told to allow them reports any."""
    return tuple(write for write in _reported_writes(folder) if write.place == _PADDING)


def _reported_writes(folder: str) -> List[StrayWrite]:
    lines = (line.split(" ", 3) for line in _report_lines(folder)[:-1])
    return [StrayWrite(name, place, int(first), int(last)) for place, first, last, name in lines]


def _report_lines(folder: str) -> List[str]:
    try:
        with open(f"{folder}/report", encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except FileNotFoundError:
        return []


def raise_if_stopped(text: str) -> None:
    """Raises what npubench::fail or npubench::skip printed, if a program that ended badly called one."""
    for status, message in _STOP.findall(text)[-1:]:
        raise (SideSkipped if status == "SKIPPED" else SideError)(message.strip())


def read_figures(text: str) -> Dict[str, float]:
    return {name: float(value) for name, value in _FIGURE.findall(text)}


def times_of(figures: Dict[str, float], side: str) -> Times:
    """From what ops/harness/sampling.h and ops/cuda/gpu_timing.h printed. `side` is CUDA or NPU."""

    def count(name: str) -> Optional[int]:
        value = figures.get(name, 0)
        return int(value) if 0 < value < 2**63 else None

    return Times(
        latency_us=figures.get(f"{side}_TIME_US"),
        launches=count(f"{side}_LAUNCHES"),
        kernel_us=figures.get("KERNEL_TIME_US"),
        spread=figures.get("KERNEL_SPREAD"),
        empty_us=figures.get("EMPTY_TIME_US", 0) * figures.get("GRAPH_NODES", 1) or None,
        copy_us=figures.get("COPY_TIME_US"),
        traffic_bytes=count("TRAFFIC_BYTES"),
        l2_bytes=count("L2_BYTES"),
    )
