"""What a kernel touched, and must not, in words."""

from npubench.model.call import Call
from npubench.model.dtypes import DTYPES
from npubench.model.verdict import StrayWrite


def describe_stray_write(write: StrayWrite, call: Call) -> str:
    """In whole elements, since a byte at either end may have been overwritten with its own value."""
    name = write.tensor
    tensor = next((tensor for tensor in (*call.inputs, *call.outputs) if tensor.name == name), None)
    size = DTYPES[tensor.dtype].size_bytes if tensor else 1
    if write.place == "inside":
        first, last = write.first // size, write.last // size
        elements = f"element {first:,}" if first == last else f"elements {first:,} to {last:,}"
        if any(output.name == name for output in call.outputs):
            return f"wrote into the gaps of the strided view {name}, in {elements}"
        return f"changed its input {name}, in {elements}"
    nearest, furthest = (write.first - 1) // size * size, -(-write.last // size) * size
    edge = f"before the start of {name}" if write.place == "before" else f"past the end of {name}"
    if nearest:
        return f"wrote from {nearest:,} to {furthest:,} bytes {edge}"
    return f"wrote 1 byte {edge}" if furthest == 1 else f"wrote {furthest:,} bytes {edge}"
