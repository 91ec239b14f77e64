"""The entry of the operator folder leaky_add/."""

import numpy as np

from npubench import Input

dtypes = ["float32", "float16"]
attributes = {"slope": 0.25}


def inputs(shape, dtype):
    return {"x": Input(shape, dtype, range=(-4, 4)), "y": Input(shape, dtype, range=(-4, 4))}


def reference(x, y, slope):
    return {"z": np.where(x + y < 0, slope * (x + y), x + y)}
