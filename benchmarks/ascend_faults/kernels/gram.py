from typing import Any, Dict, Tuple

from npubench import Input

shape = (32, 76)  # three stretches of the rows, the last with a tail
attributes = {"kernel": "on_the_cube", "bug": "none"}
dtypes = ["float32"]


def inputs(shape: Tuple[int, ...], dtype: str) -> Dict[str, Input]:
    return {"x": Input(shape, dtype, range=(1, 2))}


def reference(x: Any) -> Any:
    return x @ x.T
