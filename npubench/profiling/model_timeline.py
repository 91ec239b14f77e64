"""The cycle model's timeline of one core: in coarse stretches for the record, and whole as a Chrome trace."""

import json
import math
from dataclasses import dataclass
from typing import Any, Dict, List, Sequence, Tuple

STRETCHES = 64
CYCLES_PER_US = 1650  # the model's clock
PROCESS = "npu-cuda-bench: the busiest core, modelled and not measured"
WHOLE_KERNEL = "kernel"  # a track of the trace that is no pipe


@dataclass(frozen=True)
class Span:
    """In cycles. The engine joins the operations of a long run, and then the pipe works for only a part of a span."""

    pipe: str
    start: float
    end: float
    busy: float
    name: str
    place: str  # a source line, or empty


def stretches(spans: Sequence[Span], pipe: str, cycles: float) -> Tuple[int, ...]:
    """The pipe's busy percent in each. Any work at all gives at least 1."""
    length = max(cycles, 1) / STRETCHES
    busy = [0.0] * STRETCHES
    for span in (span for span in spans if span.pipe == pipe and span.end > span.start):
        for index in range(int(span.start / length), min(math.ceil(span.end / length), STRETCHES)):
            overlap = min(span.end, (index + 1) * length) - max(span.start, index * length)
            busy[index] += overlap * span.busy / (span.end - span.start)
    return tuple(min(max(round(100 * own / length), 1), 100) if own > 0 else 0 for own in busy)


def chrome_trace(spans: Sequence[Span], pipes: Sequence[str], cycles: float) -> str:
    """An event lasts as long as its pipe works, so that a reader's sums are right."""
    tracks = {name: number for number, name in enumerate((WHOLE_KERNEL, *pipes), 1)}
    events: List[Dict[str, Any]] = [{"ph": "M", "pid": 1, "name": "process_name", "args": {"name": PROCESS}}]
    for name, number in tracks.items():
        events.append({"ph": "M", "pid": 1, "tid": number, "name": "thread_name", "args": {"name": name}})
    for span in (Span(WHOLE_KERNEL, 0, cycles, cycles, WHOLE_KERNEL, ""), *spans):
        events.append(
            {
                "ph": "X",
                "pid": 1,
                "tid": tracks[span.pipe],
                "cat": span.pipe,
                "name": f"{span.name} at {span.place}" if span.place else span.name,
                "ts": span.start / CYCLES_PER_US,
                "dur": span.busy / CYCLES_PER_US,
                "args": {"model cycles": span.busy},
            }
        )
    return json.dumps({"displayTimeUnit": "ns", "traceEvents": events})
