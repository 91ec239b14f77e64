"""A case's input tensors, whichever way they are made."""

import contextlib
import math
from typing import Callable, List, Optional, Sequence

import numpy as np

from npubench.checking import generated
from npubench.checking.bits import CHUNK, Array, is_marker, round_to
from npubench.checking.tensor_files import TensorFile, read_bits
from npubench.model.case import Case, input_files
from npubench.model.dtypes import DTYPES, DType
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.shapes import Shape, format_shape

# From a first element and a count to that stretch of each operand, as bits.
Source = Callable[[int, int], List[Array]]


def shape_of_inputs(operator: Operator, dtype: DType, asked: Optional[Shape], inputs: str) -> Shape:
    """Files bring their shape. `edge` and `all` repeat to fill a larger one, and outgrow a smaller one."""
    if inputs == "all":
        if operator.arity != 1 or operator.axis is not None or dtype.size_bytes != 2:
            raise UsageError(
                f"`all` inputs cannot cover {operator.name} in {dtype.name}: "
                "use a unary operator with --dtype float16 or bfloat16"
            )
        needed = 1 << 16
    elif inputs == "edge":
        edges = len(generated.edge_bits(operator, dtype))
        if operator.axis is not None:
            return (edges**2, 2) if operator.axis == 1 else (2, edges**2)
        needed = edges**operator.arity
    else:
        return _shape_of_files(operator, [TensorFile(path, dtype) for path in input_files(inputs)], asked)
    return asked if asked and math.prod(asked) >= needed else (needed,)


def _shape_of_files(operator: Operator, files: Sequence[TensorFile], asked: Optional[Shape]) -> Shape:
    if len(files) != operator.arity:
        form = "X.npy" if operator.arity == 1 else "X.npy,Y.npy"
        raise UsageError(f"{operator.name} takes {operator.arity} input(s), not {len(files)}: give {form}")
    shaped = [file.shape for file in files if not file.is_raw]
    if len(set(shaped)) > 1 or len({math.prod(file.shape) for file in files}) > 1:
        shapes = " and ".join(f"{file.path} is {format_shape(file.shape)}" for file in files)
        raise UsageError(f"{shapes}: give both the same shape, since nothing is broadcast")
    own = shaped[0] if shaped else files[0].shape
    if asked and math.prod(asked) != math.prod(own):
        raise UsageError(f"{files[0].path} is {format_shape(own)}, not {format_shape(asked)}: leave out the size")
    shape = asked if asked and len(asked) > 1 else own
    if operator.axis is not None and len(shape) != 2:
        raise UsageError(
            f"{operator.name} takes a matrix, but {files[0].path} is {format_shape(own)}: give its size as ROWSxCOLUMNS"
        )
    return shape


def open_source(case: Case, operator: Operator) -> Source:
    dtype = DTYPES[case.dtype]
    files = [TensorFile(path, dtype) for path in input_files(case.inputs)]
    if any(math.prod(file.shape) != case.elements for file in files):
        raise UsageError(f"{case.inputs} changed its size after the run began: start again")

    def read(start: int, count: int) -> List[Array]:
        if case.inputs == "random":
            return [round_to(x, dtype) for x in generated.random_values(case, operator, start, count)]
        if case.inputs == "edge":
            return [round_to(x, dtype) for x in generated.edge_values(case, operator, dtype, start, count)]
        operands = [file.read(start, count) for file in files] or [np.arange(start, start + count).astype("<u2")]
        for bits in operands:
            bits[is_marker(bits, dtype)] = dtype.infinity_bits | dtype.quiet_bit
        return operands

    return read


def written_source(paths: Sequence[str], dtype: DType) -> Source:
    return lambda start, count: [read_bits(path, dtype, start, count) for path in paths]


def write_inputs(case: Case, operator: Operator, paths: Sequence[str], checkpoint: Callable[[], None]) -> None:
    source = open_source(case, operator)
    step = CHUNK * (8 if input_files(case.inputs) else 1)
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(open(path, "wb")) for path in paths]
        for start in range(0, case.elements, step):
            checkpoint()
            for file, bits in zip(files, source(start, min(step, case.elements - start))):
                file.write(bits.data)
