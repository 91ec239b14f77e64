"""PyTorch's eager kernels, timed as ours are: the median of graph replays, each behind an untimed one."""

import importlib.util
import math
import statistics
from typing import Optional, Sequence

_LAUNCHES, _SAMPLES = 4, 15
_SAMPLE_VALUES = [1, 0.5, 2, -0.25, 3, -1.5, 0.75, 2.5]  # those that our kernels are timed on


def torch_time_us(op: str, dtype: str, shape: Sequence[int]) -> Optional[float]:
    if not importlib.util.find_spec("torch"):
        return None
    import torch

    if not torch.cuda.is_available():
        return None
    count, samples = math.prod(shape), torch.tensor(_SAMPLE_VALUES, device="cuda", dtype=getattr(torch, dtype))
    x, y = (samples.roll(-shift).repeat(count // 8 + 1)[:count].reshape(*shape) for shift in (0, 2))
    if op.startswith("reduce"):
        function, operands, options = torch.sum if "sum" in op else torch.amax, [x], {"dim": int(op.endswith("ar"))}
    elif op == "axpy":
        function, operands, options = torch.add, [y, x], {"alpha": 2}
    else:
        function, options = getattr(torch, op), {}
        operands = [x, y] if op in ("add", "sub", "mul", "maximum", "minimum") else [x]
    out = function(*operands, **options)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(_LAUNCHES):
            function(*operands, **options, out=out)
    started, stopped = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times_us = []
    for _ in range(_SAMPLES):
        graph.replay()
        started.record()
        graph.replay()
        stopped.record()
        stopped.synchronize()
        times_us.append(started.elapsed_time(stopped) * 1000 / _LAUNCHES)
    return statistics.median(times_us)
