from npubench import Input

shape = (4099,)
attributes = {"addend": 1.0, "table_size": 10000, "print_cycles": True}
dtypes = ["float32"]


def inputs(shape, dtype, table_size):
    return {
        "x": Input((table_size,), dtype, range=(-4, 4)),
        "index": Input(shape, "int32", range=(0, table_size - 1)),
    }


def reference(x, index, addend):
    return x[index] + addend
