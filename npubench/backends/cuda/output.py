"""Reads what an ops/<op>_cuda program prints."""

import re
from dataclasses import replace
from typing import Dict, List

from npubench.backends import manifest
from npubench.backends.timing import with_times
from npubench.model.records import SideResult
from npubench.model.verdict import SHOWN_OUTPUTS
from npubench.profiling.printed import NUMBER

_RESULT = re.compile(rf"result\[\d+\] *= *({NUMBER})", re.I)
_NOTE = re.compile(r"^NOTE: (.{1,300})", re.M)
_KEPT_BYTES = 1 << 16
_MOST_NOTES = 3
_NOT_CAPTURED = "timed by events, not in a graph: `launch` uses the default stream or host memory, waits or allocates"
_OTHER_STREAM = "not timed: `launch` put no work on the stream that it was given"


class OutputParser:
    """Takes the output as it comes: a user's program may print millions of results before its time."""

    def __init__(self) -> None:
        self.outputs: List[float] = []
        self.figures: Dict[str, float] = {}
        self.notes: List[str] = []
        self._rest = b""

    def feed(self, data: bytes) -> None:
        lines, _, rest = (self._rest + data).rpartition(b"\n")
        self._rest = rest[-_KEPT_BYTES:]
        text = lines.decode(errors="replace")
        if len(self.outputs) < SHOWN_OUTPUTS:
            self.outputs += map(float, _RESULT.findall(text)[: SHOWN_OUTPUTS - len(self.outputs)])
        self.notes = list(dict.fromkeys(self.notes + _NOTE.findall(text)))[:_MOST_NOTES]
        self.figures.update(manifest.read_figures(text))

    @property
    def is_in_capture(self) -> bool:
        """A `launch` that checks its CUDA calls ends the program there, if it cannot be captured."""
        return self.figures.get("CAPTURED") == 0 and "KERNEL_TIME_US" not in self.figures

    @property
    def is_in_later_calls(self) -> bool:
        return self.figures.get("REPEATED") == 0

    def fill(self, result: SideResult) -> SideResult:
        self.feed(b"\n")
        figure = self.figures.get
        notes = (*dict.fromkeys((*result.notes, *self.notes)), *([_NOT_CAPTURED] if figure("CAPTURED") == 0 else []))
        result = replace(result, outputs=tuple(self.outputs), notes=notes)
        if figure("GRAPH_NODES") == 0:
            return replace(result, notes=(*notes, _OTHER_STREAM))
        return with_times(result, manifest.times_of(self.figures, "CUDA"))
