from typing import Any, Dict, Tuple

from npubench import Input

shape = (6011,)  # three tiles for each core, and a tail that is not a multiple of 32 bytes
attributes = {"kernel": "queues", "bug": "none"}
dtypes = ["float32"]


def inputs(shape: Tuple[int, ...], dtype: str) -> Dict[str, Input]:
    return {"x": Input(shape, dtype, range=(-4, 4))}


def reference(x: Any) -> Any:
    return 2 * x + 1
