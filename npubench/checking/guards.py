"""What a kernel touched, and must not, in words."""

from npubench.model.call import Call
from npubench.model.dtypes import DTYPES
from npubench.model.verdict import Trespass


def describe_trespass(trespass: Trespass, call: Call) -> str:
    """In whole elements, since a byte at either end may have been overwritten with its own value."""
    name = trespass.tensor
    sizes = {tensor.name: DTYPES[tensor.dtype].size_bytes for tensor in (*call.inputs, *call.outputs)}
    size = sizes.get(name, 1)
    if trespass.place == "inside":
        first, last = trespass.first // size, trespass.last // size
        elements = f"element {first:,}" if first == last else f"elements {first:,} to {last:,}"
        return f"changed its input {name}, in {elements}"
    gap, reach = (trespass.first - 1) // size * size, -(-trespass.last // size) * size
    edge = f"{'before the start' if trespass.place == 'before' else 'past the end'} of {name}"
    return f"wrote from {gap:,} to {reach:,} bytes {edge}" if gap else f"wrote {reach:,} byte{'s'[: reach - 1]} {edge}"
