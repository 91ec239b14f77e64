from typing import Any, Dict, Tuple

from npubench import Input

shape = (6011,)  # three tiles for each core, and a tail that is not a multiple of 32 bytes
attributes = {"kernel": "on_one_core", "bug": "none"}
dtypes = ["float32"]


def inputs(shape: Tuple[int, ...], dtype: str) -> Dict[str, Input]:
    return {"x": Input(shape, dtype, range=(-8, -1))}


def reference(x: Any) -> Any:
    return x - x.max()
