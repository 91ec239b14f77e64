"""Tensors on disk: raw values, and users' .npy files in any byte or memory order."""

import math
import mmap
import os

import numpy as np

from npubench.cases.input_files import header_of, raw_shape
from npubench.checking.bits import CHUNK, Array, natural, round_to, storage
from npubench.model.call import Tensor
from npubench.model.dtypes import BFLOAT16, DTYPES, DType
from npubench.model.errors import UsageError


def read_bits(path: str, dtype: DType, start: int, count: int) -> Array:
    with open(path, "rb", buffering=0) as file:
        data = os.pread(file.fileno(), count * dtype.size_bytes, start * dtype.size_bytes)
    return np.frombuffer(data, storage(dtype))


def mapped(path: str, tensor: Tensor) -> Array:
    """Map it afresh for each read, and a large file never becomes resident."""
    with open(path, "rb", buffering=0) as file:
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), storage(DTYPES[tensor.dtype]))


@np.errstate(all="ignore")
def converted(values: Array, dtype: DType, origin: str) -> Array:
    """A user's values as bits. Floats are rounded, but integers must stay what they are."""
    bits = round_to(np.array(values, np.float64) if dtype.is_float else values, dtype)
    if not dtype.is_float and (changed := np.flatnonzero(natural(bits, dtype) != values)).size:
        raise UsageError(f"{origin} holds {values[changed[0]]}, which is no {dtype.name}: choose another dtype")
    return bits


class TensorFile:
    def __init__(self, path: str, dtype: DType) -> None:
        self.path, self.dtype, found = path, dtype, header_of(path)
        self._is_raw, self.elements = not found, math.prod(found[0] if found else raw_shape(path, dtype.name))

    def read(self, start: int, count: int) -> Array:
        if self._is_raw:
            return read_bits(self.path, self.dtype, start, count).copy()
        array = np.load(self.path, mmap_mode="r", allow_pickle=False)
        part = np.asarray((array.reshape(-1) if array.flags.c_contiguous else array.flat)[start : start + count])
        return converted(natural(part.view("<u2"), BFLOAT16) if part.dtype == "V2" else part, self.dtype, self.path)


def save_npy(path: str, raw_path: str, tensor: Tensor) -> None:
    """Copies raw bits into a .npy file, piece by piece. bfloat16 becomes float32."""
    dtype = DTYPES[tensor.dtype]
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        for start in range(0, tensor.elements, 32 * CHUNK):
            values = natural(read_bits(raw_path, dtype, start, 32 * CHUNK), dtype)
            if not start:
                facts = {"descr": values.dtype.str, "fortran_order": False, "shape": tensor.shape}
                np.lib.format.write_array_header_1_0(file, facts)
            file.write(values.tobytes())
