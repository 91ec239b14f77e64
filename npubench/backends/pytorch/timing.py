"""In a worker: times a call, on a GPU as ops/cuda/gpu_timing.h does."""

import time
from typing import Callable

import torch

from npubench.backends.pytorch import sampling
from npubench.backends.pytorch.launched import Figures, NotCapturable
from npubench.backends.pytorch.sampling import TIMED_LAUNCHES, WARM_UPS, launches_to_fill

Work = Callable[[], object]
_SAMPLE_US, _KERNEL_BUDGET_US, _YARDSTICK_BUDGET_US = 500, 28_000, 5_000
_CPU_BUDGET_US = 2_000  # a time on the CPU says nothing about a device, so little is spent on it


def _repeat(work: Work, count: int) -> None:
    for _ in range(count):
        work()


def _host_us(work: Work, repeats: int) -> float:
    started = time.perf_counter()
    _repeat(work, repeats)
    return (time.perf_counter() - started) * 1e6


def on_cpu(work: Work) -> Figures:
    first_us = _host_us(work, 1)
    launches = launches_to_fill(_CPU_BUDGET_US, first_us)
    latency_us = _host_us(work, launches) / launches if launches > 1 else first_us
    return {"CUDA_TIME_US": latency_us, "CUDA_LAUNCHES": launches}


def _between_events_us(work: Work, repeats: int) -> float:
    started, stopped = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    stopped.record()  # an event is made at its first use, which must not be timed
    started.record()
    _repeat(work, repeats)
    stopped.record()
    stopped.synchronize()
    return started.elapsed_time(stopped) * 1000


def _time_launches(work: Work, launches: int, budget_us: float, uses_graph: bool) -> Figures:
    """An untimed batch goes before each timed one, so that the GPU is busy while that is being submitted."""
    batch = _captured(work, launches).replay if uses_graph else lambda: _repeat(work, launches)

    def take_sample() -> "tuple[float, float]":
        batch()
        elapsed_us = _between_events_us(batch, 1)
        return elapsed_us / launches, 2 * elapsed_us

    return sampling.sample_until_stable(budget_us, take_sample)


def _captured(work: Work, launches: int) -> torch.cuda.CUDAGraph:
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    torch.cuda.empty_cache()  # a graph has a memory pool of its own
    try:
        graph.capture_begin()
        _repeat(work, launches)
        graph.capture_end()
    except Exception as error:
        raise NotCapturable(str(error)) from error
    return graph


def on_gpu(work: Work, traffic_bytes: int, uses_graph: bool) -> Figures:
    """The current stream must not be the default one, which cannot be captured."""
    _repeat(work, WARM_UPS)
    latency_us = _between_events_us(work, TIMED_LAUNCHES) / TIMED_LAUNCHES
    kernel = _time_launches(work, launches_to_fill(_SAMPLE_US, latency_us), _KERNEL_BUDGET_US, uses_graph)
    source, target = (torch.ones(max(traffic_bytes // 2, 1), dtype=torch.uint8, device="cuda") for _ in range(2))

    def copy() -> None:
        target.copy_(source)

    def yardstick_us(work: Work, launches: int, in_graph: bool) -> float:
        return _time_launches(work, launches, _YARDSTICK_BUDGET_US, in_graph)["KERNEL_TIME_US"]

    copy()
    copies = launches_to_fill(_SAMPLE_US, _between_events_us(copy, 4) / 4)
    torch.cuda._sleep(0)  # PyTorch's nearest to an empty kernel; it must be loaded before it is captured
    return {
        "CUDA_TIME_US": latency_us,
        "CUDA_LAUNCHES": TIMED_LAUNCHES,
        **kernel,
        "EMPTY_TIME_US": yardstick_us(lambda: torch.cuda._sleep(0), TIMED_LAUNCHES, True),
        "COPY_TIME_US": min(yardstick_us(copy, copies, in_graph) for in_graph in (False, True)),
        "TRAFFIC_BYTES": traffic_bytes,
        "L2_BYTES": getattr(torch.cuda.get_device_properties(0), "L2_cache_size", 0),
    }
