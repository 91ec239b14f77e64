"""The bytes that ACL adds to a tensor. An aclnn call and an operator folder may write them, and get a note."""

from typing import Dict, Tuple

from npubench.backends import manifest

# aclrtMalloc rounds a size up to a multiple of 32. On other parts than these, it then adds 32 more bytes.
_WITHOUT_EXTRA_BYTES = ("ascend950", "ascend350")
_EXTRA_BYTES = 32


def allowed(soc: str) -> Dict[str, str]:
    """The variable that tells ops/ascend/host.h so. Without it, such a write is a FAIL."""
    return {"NPUBENCH_PADDING": str(0 if soc in _WITHOUT_EXTRA_BYTES else _EXTRA_BYTES)}


def notes(folder: str) -> Tuple[str, ...]:
    """Of the report in that folder."""
    return tuple(
        f"it wrote up to {write.last} bytes past the end of {write.tensor}, into the padding that ACL adds: "
        "that is harmless in memory of its own, but would damage the neighbour of a view"
        for write in manifest.read_writes_to_padding(folder)
    )
