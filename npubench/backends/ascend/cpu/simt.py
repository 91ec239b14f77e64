"""The compiler flags that only SIMT kernels need."""

import re
from typing import List

_THREADS = re.compile(r"\b(?:threadIdx|GetThreadIdx|laneid)\b")
_COOPERATION = re.compile(
    r"\b(?:__ubuf__|asc_(?:shfl|ballot|any|all|activemask|reduce|threadfence)|Warp(?:\w+Sync|ActiveMask)|ThreadFence)"
)


def flags_for(preprocessed: str) -> List[str]:
    if not _THREADS.search(preprocessed):
        return []
    # Lanes that work together must keep in step through loops. The engine sees loops by this flag, which is slow.
    loops = ["-fsanitize-coverage=trace-pc"] if _COOPERATION.search(preprocessed) else []
    return ["-fsanitize=alignment", *loops]
