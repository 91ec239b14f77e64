"""In a worker: later calls of a user's `pytorch` function, which get timed, must give the results of the first."""

from typing import Optional

import torch

from npubench.model.dtypes import DTYPES
from npubench.operators.pytorch.function import Tensors, dtype_name

_RTOLS = 4  # atomics and threads may add floats in another order each time


def difference(first: Tensors, later: Tensors, which: str) -> Optional[str]:
    """What is wrong with the later results, in words. The first ones are on the CPU."""
    for name, right in first.items():
        found = later.get(name)
        if found is None or (found.dtype, found.shape) != (right.dtype, right.shape):
            return f"on the same inputs, {which} of `pytorch` did not give {name} in the dtype and shape of the first"
        right, found = _comparable(right), _comparable(found)
        wrong = (~_is_close(found, right, DTYPES[dtype_name(first[name].dtype)].rtol)).nonzero()
        if len(wrong):
            index = int(wrong[0])
            return (
                f"on the same inputs, the first call gave {right[index].item():.9g} at index {index} of {name}, and "
                f"{which} gave {found[index].item():.9g}: in each call of `pytorch`, set counters and buffers first"
            )
    return None


def _comparable(tensor: torch.Tensor) -> torch.Tensor:
    flat = tensor.detach().cpu().reshape(-1)
    return flat.float() if flat.is_floating_point() and flat.element_size() < 4 else flat


def _is_close(found: torch.Tensor, right: torch.Tensor, rtol: float) -> torch.Tensor:
    if not right.is_floating_point() or torch.equal(found, right):
        return found == right
    finite = right[right.isfinite()].abs()
    typical = float(finite.median()) if len(finite) else 0.0
    return torch.isclose(found, right, rtol=_RTOLS * rtol, atol=rtol * typical, equal_nan=True)
