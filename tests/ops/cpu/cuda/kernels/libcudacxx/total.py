"""The sum of each row's largest value."""

from npubench import Input

shape = (4, 64)
dtypes = ["float32"]
attributes = {"releases": True}


def inputs(shape, dtype, releases):
    return {"x": Input(shape, dtype, values=lambda random: random.integers(1, 100, shape))}


def reference(x, releases):
    return x.max(axis=1).sum(keepdims=True)
