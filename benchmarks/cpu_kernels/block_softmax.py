"""A softmax of 1,024 columns: with a tree of barriers, with shuffles, and as a plain loop."""

from typing import Any

import numpy as np

from npubench import Input

shape = (256, 1024)
dtypes = ["float32"]


def inputs(shape: Any, dtype: str) -> Any:
    return {"x": Input(shape, dtype, range=(-4, 4))}


def reference(x: Any) -> Any:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
