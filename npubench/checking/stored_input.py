"""An input's values, read from its file only when and where a reference needs them."""

from dataclasses import dataclass
from typing import Any, Callable, Optional

from npubench.checking.bits import Array, values_of, without_subnormals
from npubench.checking.tensor_files import mapped
from npubench.model.call import Tensor
from npubench.model.dtypes import DTYPES
from npubench.model.shapes import Shape


@dataclass(frozen=True)
class StoredInput:
    """It has `shape` and takes slices, which is all that a reference with `reads_slices` may ask of it."""

    path: str
    tensor: Tensor
    flushes_subnormals: bool
    before_each_read: Optional[Callable[[], None]] = None

    @property
    def shape(self) -> Shape:
        return self.tensor.shape

    def __getitem__(self, where: Any) -> Array:
        if self.before_each_read:
            self.before_each_read()
        dtype = DTYPES[self.tensor.dtype]
        values = values_of(mapped(self.path, self.tensor).reshape(self.shape)[where], dtype)
        return without_subnormals(values, dtype) if self.flushes_subnormals else values


@dataclass(frozen=True)
class WholeInWorker:
    """It arrives in a worker as the whole array. So this process neither holds nor sends the values."""

    stored: StoredInput

    def __reduce__(self) -> Any:
        return StoredInput.__getitem__, (self.stored, ...)
