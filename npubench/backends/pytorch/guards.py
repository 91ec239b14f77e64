"""In a worker: tensors between guard bytes."""

from typing import Any, Iterator, List, Optional

import torch
from torch.overrides import TorchFunctionMode

from npubench.model.dtypes import DTYPES
from npubench.model.verdict import StrayWrite
from npubench.operators.pytorch.function import dtype_name

_GUARD_BYTES = 1 << 16
_UNWRITTEN = (torch.empty, torch.empty_like, torch.Tensor.new_empty)
_ZEROED = (torch.zeros, torch.zeros_like, torch.Tensor.new_zeros)


def _filled(bits: int, width: int, size_bytes: int, device: torch.device) -> torch.Tensor:
    signed = int.from_bytes(bits.to_bytes(width, "little"), "little", signed=True)
    kind = getattr(torch, f"int{8 * width}")
    return torch.full((size_bytes // width,), signed, dtype=kind, device=device).view(torch.uint8)


class Guarded:
    """A tensor like `model`, also in its strides. It starts with markers, or with the values that `load` gives it."""

    def __init__(self, name: str, model: torch.Tensor, number: int, device: torch.device) -> None:
        dtype, width = DTYPES[dtype_name(model.dtype)], model.element_size()
        last_offset = sum(stride * (size - 1) for stride, size in zip(model.stride(), model.shape))
        size_bytes = (last_offset + 1) * width if model.numel() else 0
        self.name = name
        self.is_read_only = False
        self._model = model.shape, model.stride(), getattr(torch, f"int{8 * width}")
        self._loaded: Optional[torch.Tensor] = None
        # Beside floats, a guard is a NaN, so reading it spoils a result. Neighbours differ, so a copy shows.
        self._guard = _filled(dtype.marker ^ (1 + number % 15), width, _GUARD_BYTES, device)
        self._memory = _filled(dtype.marker, width, size_bytes + 2 * _GUARD_BYTES, device)
        self._memory[:_GUARD_BYTES] = self._memory[-_GUARD_BYTES:] = self._guard
        self._bytes = self._memory[_GUARD_BYTES:-_GUARD_BYTES]
        self.tensor = self._bytes.view(model.dtype).as_strided(model.shape, model.stride())

    def _elements_in(self, stored: torch.Tensor) -> torch.Tensor:
        """As integers, so that a copy keeps the bits of each NaN."""
        shape, strides, kind = self._model
        return stored.view(kind).as_strided(shape, strides)

    def load(self, dense_bytes: torch.Tensor, is_read_only: bool) -> None:
        """The gaps of a strided view keep their markers."""
        elements = self._elements_in(self._bytes)
        elements.copy_(dense_bytes.view(elements.dtype).view(elements.shape))
        self._loaded, self.is_read_only = self._bytes.clone(), is_read_only

    def load_again(self) -> None:
        """For the next call of a function that computes in place."""
        if not self.is_read_only:
            self.restore()

    def clear(self) -> None:
        self._bytes.zero_()

    def restore(self) -> None:
        if self._loaded is not None:
            self._bytes.copy_(self._loaded)

    def _must_hold(self) -> Optional[torch.Tensor]:
        if self._loaded is None or self.is_read_only:
            return self._loaded
        with_results = self._loaded.clone()
        self._elements_in(with_results).copy_(self._elements_in(self._bytes))
        return with_results

    def holds(self, tensor: torch.Tensor) -> bool:
        return tensor.untyped_storage().data_ptr() == self._memory.data_ptr()

    def stray_writes(self) -> Iterator[StrayWrite]:
        width = self.tensor.element_size()
        stretches = {
            "before": (self._memory[:_GUARD_BYTES], self._guard),
            "past": (self._memory[-_GUARD_BYTES:], self._guard),
            "inside": (self._bytes, self._must_hold()),
        }
        for place, (found, expected) in stretches.items():
            if expected is None or torch.equal(*(x.view(getattr(torch, f"int{8 * width}")) for x in (found, expected))):
                continue
            changed = (found != expected).nonzero()
            first, last = int(changed[0]) // width * width, int(changed[-1]) // width * width + width - 1
            ends = {"before": (_GUARD_BYTES - last, _GUARD_BYTES - first), "past": (first + 1, last + 1)}
            yield StrayWrite(self.name, place, *ends.get(place, (first, last)))


class GuardingNewTensors(TorchFunctionMode):
    """Guards the tensors that an entry's function makes for a kernel of its own, such as Triton's, to fill."""

    def __init__(self, guarded: List[Guarded], call_elements: int) -> None:
        super().__init__()
        self._guarded = guarded
        # Triton's autotuner makes 256 MB for each trial, and a guarded tensor is kept until it is checked.
        self._most_elements = max(4 * call_elements, 1 << 20)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        made = func(*args, **(kwargs or {}))
        is_new = func in (*_UNWRITTEN, *_ZEROED) and made.is_contiguous() and dtype_name(made.dtype) in DTYPES
        if not is_new or made.numel() > self._most_elements:
            return made
        self._guarded.append(Guarded("workspace", made, len(self._guarded), made.device))
        return self._guarded[-1].tensor.zero_() if func in _ZEROED else self._guarded[-1].tensor
