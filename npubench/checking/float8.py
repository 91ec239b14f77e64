"""The two 8-bit float dtypes, through ml_dtypes."""

from typing import Any

import numpy as np

from npubench.model.dtypes import DType
from npubench.model.errors import SideError


def _numpy_type(dtype: DType) -> Any:
    try:
        import ml_dtypes  # late: it is an extra
    except ImportError:
        raise SideError(f"{dtype.name} needs ml_dtypes: run `pip install ml_dtypes`") from None
    return getattr(ml_dtypes, dtype.name)


def bits_of(values: Any, dtype: DType) -> Any:
    """A dtype without infinities saturates, as the casts of both devices can."""
    if not dtype.has_infinity:
        values = np.clip(values, -dtype.max_finite, dtype.max_finite)
    return values.astype(_numpy_type(dtype)).view(np.uint8)


def as_float32(bits: Any, dtype: DType) -> Any:
    return bits.view(_numpy_type(dtype)).astype(np.float32)
