from npubench import Input

shape = (32, 76)  # three stretches of the rows, the last with a tail
attributes = {"kernel": "on_the_cube", "bug": "none"}
dtypes = ["float32"]


def inputs(shape, dtype):
    return {"x": Input(shape, dtype, range=(1, 2))}


def reference(x):
    return x @ x.T
