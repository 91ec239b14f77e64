"""What the files of --inputs fix in a case: shapes and, without --dtype, dtypes."""

import math
import os
from dataclasses import replace
from typing import Callable, List, Optional, Tuple

import numpy as np

from npubench.model.case import Case, InputChoice
from npubench.model.dtypes import BFLOAT16, DTYPES, FLOAT32, FLOAT64
from npubench.model.errors import UsageError, explain
from npubench.model.operator import Operator
from npubench.model.shapes import Shape, check_shape, format_shape
from npubench.operators.calls import arguments_of, flattened


def header_of(path: str) -> Optional[Tuple[Shape, str]]:
    """The shape and NumPy's dtype; None for raw values."""
    try:
        with open(path, "rb") as file:
            is_raw = file.read(6) != b"\x93NUMPY"
    except OSError as error:
        raise UsageError(f"{explain(error)} (inputs are random, edge, all, or .npy or .bin files)") from error
    if is_raw and path.lower().endswith((".bin", ".raw")):
        return None
    if is_raw:
        raise UsageError(f"{path}: it is no .npy file: save one with numpy.save, or name raw values *.bin")
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception as error:  # NumPy's header parser raises half a dozen kinds
        raise UsageError(
            f"{path}: it is cut off, damaged or pickled ({error}): save it again with numpy.save"
        ) from error
    if array.dtype != "V2" and array.dtype.kind not in "fiub":  # V2 is how ml_dtypes saves bfloat16
        raise UsageError(f"{path}: it holds {array.dtype}, not real numbers: convert it with astype('float32')")
    try:
        return check_shape(array.shape or (1,)), BFLOAT16.name if array.dtype == "V2" else array.dtype.name
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def own_dtype(path: str, operator: Operator, notify: Callable[[str], None]) -> Optional[str]:
    """That of the first file, for a case with no --dtype."""
    header = header_of(path)
    if header and header[1] == FLOAT64.name and FLOAT32.name in operator.dtypes:
        notify(f"{path} holds float64, and is rounded to float32: pass --dtype to choose another")
        return FLOAT32.name
    if header and header[1] not in operator.dtypes:
        raise UsageError(
            f"{path} holds {header[1]}, and {operator.name} takes {', '.join(operator.dtypes)}: "
            "pass --dtype to convert it"
        )
    return header[1] if header else None


def with_files(operator: Operator, case: Case, asked: Optional[Shape], has_own_dtype: bool) -> Case:
    """The first file gives the size, unless that names dimensions of several inputs, as m x k x n does."""
    paths = case.input_files
    headers = [header_of(path) for path in paths]
    own = headers[0][0] if headers[0] else raw_shape(paths[0], case.dtype)
    is_shape = len(operator.dimensions) <= 2
    if is_shape and asked and math.prod(asked) != math.prod(own):
        raise UsageError(f"{paths[0]} is {format_shape(own)}, not {format_shape(asked)}: leave out the size")
    shape = asked if asked and len(asked) > 1 else own
    if operator.dimensions and len(shape) != len(operator.dimensions):
        form = "x".join(map(str.upper, operator.dimensions))
        raise UsageError(f"{paths[0]} is {format_shape(own)}: give {operator.name} its size as {form}")
    case = replace(case, shape=shape)
    arguments = arguments_of(operator, case)
    inputs = dict(flattened(arguments))
    if len(paths) != len(inputs):
        form = ",".join(f"{name.upper()}.npy" for name in inputs)
        raise UsageError(f"{operator.name} takes {len(inputs)} input(s), not {len(paths)}: give {form}")
    choices = {}
    for (name, given), path, header in zip(inputs.items(), paths, headers):
        found = header[0] if header else raw_shape(path, given.dtype)
        if not header or (found == own and given.shape == shape):  # it has no shape, or the size gave it another
            found = given.shape if math.prod(found) == math.prod(given.shape) else found
        if found != given.shape and not (header and is_shape):
            raise UsageError(
                f"{path} is {format_shape(found)}, and {name} is {format_shape(given.shape)}: check --size"
            )
        dtype = _dtype_for(path, header[1], given.dtype, case.dtype, has_own_dtype) if header else None
        choices[name] = InputChoice(found, dtype)
    return replace(case, tensors=tuple(_of_parameter(name, list(choices.items())) for name in arguments))


def _dtype_for(path: str, held: str, wanted: str, of_case: str, has_own_dtype: bool) -> Optional[str]:
    """An input that follows the case's dtype is converted to it. One of its own, such as an index, is the file's."""
    if wanted != of_case:
        return held if held in DTYPES and held != FLOAT64.name and has_own_dtype else None
    if has_own_dtype and held not in (wanted, FLOAT64.name):
        raise UsageError(f"{path} holds {held}, and the first file {wanted}: pass --dtype to convert them")
    return None


def _of_parameter(name: str, choices: List[Tuple[str, InputChoice]]) -> InputChoice:
    members = tuple(choice.shape for own, choice in choices if own.startswith(name + ".") and choice.shape)
    return dict(choices).get(name) or InputChoice(members=members)


def raw_shape(path: str, dtype: str) -> Shape:
    count, rest = divmod(os.path.getsize(path), DTYPES[dtype].size_bytes)
    if rest or not count:
        raise UsageError(f"{path}: its length is no whole number of {dtype} values: check --dtype")
    return (count,)
