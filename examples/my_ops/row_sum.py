from npubench import Input

shape = (78, 250)
dimensions = ("rows", "columns")
dtypes = ["float32"]


def inputs(shape, dtype):
    return {"x": Input(shape, dtype, range=(-1, 1))}


def reference(x):
    return x.sum(axis=1)
