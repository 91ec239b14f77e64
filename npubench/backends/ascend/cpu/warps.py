"""SIMT lanes that work together must keep in step through loops. The engine sees loops only with a compiler flag."""

import re
from typing import List

_THREADS = re.compile(r"\b(?:threadIdx|GetThreadIdx|laneid)\b")
_COOPERATION = re.compile(
    r"\b(?:__ubuf__|asc_(?:shfl|ballot|any|all|activemask|reduce|threadfence)|Warp(?:\w+Sync|ActiveMask)|ThreadFence)"
)


def flags_for(preprocessed: str) -> List[str]:
    """The flag slows a kernel, so only those get it whose threads may share UB or use a call on a warp."""
    is_needed = _THREADS.search(preprocessed) and _COOPERATION.search(preprocessed)
    return ["-fsanitize-coverage=trace-pc"] if is_needed else []
