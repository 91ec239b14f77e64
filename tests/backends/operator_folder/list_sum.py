from npubench import Input

shape = (40,)
dtypes = ["float32", "float16"]
attributes = {"partWeights": [3, 1, 0.25], "mistake": "", "has_bias": False}


def inputs(shape, dtype, has_bias):
    part = Input(shape, dtype, range=(1, 4))
    return {"x": [part] * 3, "bias": part if has_bias else None, "shift": Input((1,), "int64", range=(5, 9))}


def reference(x, bias, shift, partWeights):
    return sum(weight * part for weight, part in zip(partWeights, x)) + shift + (0 if bias is None else bias)
