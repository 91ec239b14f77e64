"""A side's log as the screen shows it: without the lines in which our own programs report to us."""

import re
from typing import List

_FIGURES = (
    rb"(?:CUDA|NPU)_(?:TIME_US|LAUNCHES|BACKEND|REPEATABLE)|KERNEL_(?:TIME_US|SPREAD|SAMPLES)"
    rb"|(?:EMPTY|COPY)_TIME_US|(?:TRAFFIC|L2)_BYTES|CAPTURED|REPEATED|GRAPH_NODES"
)
# The panes show what these say. A program puts an empty line before a figure, and build.sh the time before each line.
_OUR_LINE = re.compile(rb"^\n?(?:\[[-\d :]+\] )?(?:(?:%s)=|result\[\d\] = |NOTE: |FAULT: ).*\n?" % _FIGURES, re.M)
_CODE_ADDRESSES = re.compile(rb" at <code [0-9a-fx,]*>")


def shown_lines(log: bytes) -> List[bytes]:
    return _CODE_ADDRESSES.sub(b"", _OUR_LINE.sub(b"", log)).rstrip().splitlines()
