"""Users' tensors on disk: .npy in any byte or memory order, and raw .bin."""

import os

import numpy as np

from npubench.checking.bits import CHUNK, Array, natural, round_to, storage
from npubench.model.dtypes import BFLOAT16, DType
from npubench.model.errors import UsageError, explain
from npubench.model.shapes import Shape, check_shape


def read_bits(path: str, dtype: DType, start: int, count: int) -> Array:
    with open(path, "rb", buffering=0) as file:
        return np.frombuffer(
            os.pread(file.fileno(), count * dtype.size_bytes, start * dtype.size_bytes), storage(dtype)
        )


class TensorFile:
    """Mapped afresh for each read, so that a large file never becomes resident."""

    def __init__(self, path: str, dtype: DType) -> None:
        self.path, self.dtype = path, dtype
        try:
            with open(path, "rb") as file:
                self.is_raw = file.read(6) != b"\x93NUMPY"
            self.shape: Shape = check_shape(self._raw_shape() if self.is_raw else self._open().shape or (1,))
        except OSError as error:
            raise UsageError(f"{explain(error)} (inputs are random, edge, all, or .npy or .bin files)") from error
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from error

    def _raw_shape(self) -> Shape:
        count, rest = divmod(os.path.getsize(self.path), self.dtype.size_bytes)
        if not self.path.lower().endswith((".bin", ".raw")):
            raise UsageError("it is no .npy file: save one with numpy.save, or name raw values *.bin")
        if rest:
            raise UsageError(f"its length is no whole number of {self.dtype.name} values: check --dtype")
        return (count,)

    def _open(self) -> Array:
        try:
            array = np.load(self.path, mmap_mode="r", allow_pickle=False)
        except Exception as error:  # NumPy's header parser raises half a dozen kinds
            raise UsageError(f"it is cut off, damaged or pickled ({error}): save it again with numpy.save") from error
        if array.dtype == "V2":  # how ml_dtypes saves bfloat16
            return array
        if array.dtype.kind not in "fiub":
            raise UsageError(f"it holds {array.dtype}, not real numbers: convert it with astype('float32')")
        return array

    def read(self, start: int, count: int) -> Array:
        if self.is_raw:
            return read_bits(self.path, self.dtype, start, count).copy()
        array = self._open()
        part = (array.reshape(-1) if array.flags.c_contiguous else array.flat)[start : start + count]
        if part.dtype == "V2":
            part = natural(np.asarray(part).view("<u2"), BFLOAT16)
        with np.errstate(all="ignore"):
            return round_to(np.array(part, np.float64), self.dtype)


def save_npy(path: str, raw_path: str, dtype: DType, shape: Shape) -> None:
    """Copies raw bits into a .npy file, piece by piece. bfloat16 becomes float32."""
    with open(path, "wb") as file:
        for start in range(0, os.path.getsize(raw_path) // dtype.size_bytes, 32 * CHUNK):
            values = natural(read_bits(raw_path, dtype, start, 32 * CHUNK), dtype)
            if not start:
                header = {"descr": values.dtype.str, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(values.tobytes())
