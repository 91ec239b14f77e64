"""Each kernel of sums.cu adds up the rows of x, or tries to. The attribute says which one runs."""

from npubench import Input

shape = (4, 64)
dtypes = ["float32"]
attributes = {"kernel": "tree"}


def inputs(shape, dtype, kernel):
    return {"x": Input(shape, dtype, values=lambda random: random.integers(1, 100, shape))}


def reference(x, kernel):
    return x.sum(axis=1)
