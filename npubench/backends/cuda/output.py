"""Reads what an ops/<op>_cuda program prints."""

import re
from dataclasses import replace
from typing import Dict, List, Optional

from npubench.model.records import SHOWN_OUTPUTS, Flag, SideResult
from npubench.profiling.printed import NUMBER

_RESULT = re.compile(rf"result\[\d+\] *= *({NUMBER})", re.I)
_FIGURE = re.compile(rf"\b([A-Z][A-Z0-9_]{{0,40}}) *= *((?i:{NUMBER}))")
_LAUNCH_BOUND = 1.5  # times an empty kernel's time
_NOISY_SPREAD = 0.05
_KEPT_BYTES = 1 << 16


class OutputParser:
    """Takes the output as it comes: a user's program may print millions of results before its time."""

    def __init__(self) -> None:
        self.outputs: List[float] = []
        self.figures: Dict[str, float] = {}
        self._rest = b""

    def feed(self, data: bytes) -> None:
        lines, _, rest = (self._rest + data).rpartition(b"\n")
        self._rest = rest[-_KEPT_BYTES:]
        text = lines.decode(errors="replace")
        if len(self.outputs) < SHOWN_OUTPUTS:
            self.outputs += map(float, _RESULT.findall(text)[: SHOWN_OUTPUTS - len(self.outputs)])
        self.figures.update((name, float(value)) for name, value in _FIGURE.findall(text))

    def fill(self, result: SideResult) -> SideResult:
        self.feed(b"\n")
        figure = self.figures.get
        time_us, spread, traffic = figure("KERNEL_TIME_US"), figure("KERNEL_SPREAD"), figure("TRAFFIC_BYTES")
        # Without samples of the kernel alone, the latency is the best figure there is.
        best_us = time_us or figure("CUDA_TIME_US")
        on_gpu = result.backend == "gpu"
        flags = {
            Flag.LAUNCH_BOUND: bool(time_us and time_us <= _LAUNCH_BOUND * figure("EMPTY_TIME_US", 0)),
            Flag.IN_CACHE: bool(traffic and traffic <= figure("L2_BYTES", 0)),
            Flag.NOISY: bool(spread and spread > _NOISY_SPREAD),
        }
        launches: Optional[float] = figure("CUDA_LAUNCHES")
        copy_us = figure("COPY_TIME_US")
        return replace(
            result,
            outputs=tuple(self.outputs),
            latency_us=figure("CUDA_TIME_US"),
            launches=int(launches) if launches and launches < 1e9 else None,
            time_us=best_us,
            spread=spread,
            gb_per_s=round(traffic / best_us / 1e3, 3) if traffic and best_us and on_gpu else None,
            # Two launch-bound times say nothing about memory.
            copy_share=round(copy_us / time_us, 4) if copy_us and time_us and not flags[Flag.LAUNCH_BOUND] else None,
            flags=tuple(flag for flag, applies in flags.items() if applies),
        )
