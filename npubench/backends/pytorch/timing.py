"""In a worker: times a call on a GPU, as ops/cuda/gpu_timing.h does.

Everything but a capture runs on the default stream. PyTorch's other streams do not wait for that one, so a kernel that
an extension puts there would race with the copies, and the events would not see it (pytorch/pytorch issue 114048).
"""

from functools import lru_cache
from typing import Callable, List, TypeVar

import torch

from npubench.backends.pytorch.launched import NotCapturable
from npubench.backends.pytorch.sampling import TIMED_LAUNCHES, WARM_UPS, Median, launches_to_fill, sample_until_stable
from npubench.backends.timing import Times

T = TypeVar("T")
Work = Callable[[], object]
_SAMPLE_US, _KERNEL_BUDGET_US, _YARDSTICK_BUDGET_US = 500, 28_000, 5_000
_WARM_UP_BUDGET_US, _LATENCY_BUDGET_US = 100_000, 1_000_000


def _repeat(work: Work, count: int) -> None:
    for _ in range(count):
        work()


def _between_events_us(work: Work, repeats: int) -> float:
    started, stopped = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    stopped.record()  # an event is made at its first use, which must not be timed
    started.record()
    _repeat(work, repeats)
    stopped.record()
    stopped.synchronize()
    return started.elapsed_time(stopped) * 1000


def _time_launches(work: Work, launches: int, budget_us: float, uses_graph: bool) -> Median:
    """An untimed batch goes before each timed one, so that the GPU is busy while that is being submitted."""
    batch = _captured(work, launches).replay if uses_graph else lambda: _repeat(work, launches)

    def take_sample() -> "tuple[float, float]":
        batch()
        elapsed_us = _between_events_us(batch, 1)
        return elapsed_us / launches, 2 * elapsed_us

    return sample_until_stable(budget_us, take_sample)


@lru_cache(maxsize=None)
def _capturing_stream() -> torch.cuda.Stream:
    """The default stream cannot be captured."""
    return torch.cuda.Stream()


def _captured(work: Work, launches: int, before_capture: Work = lambda: None) -> torch.cuda.CUDAGraph:
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(_capturing_stream()):
        work()  # cuBLAS and others prepare each stream at its first use
        torch.cuda.synchronize()
        before_capture()
        torch.cuda.synchronize()
        torch.cuda.empty_cache()  # a graph has a memory pool of its own
        try:
            graph.capture_begin()
            _repeat(work, launches)
            graph.capture_end()
        except Exception as error:
            raise NotCapturable(str(error)) from error
    torch.cuda.synchronize()
    return graph


def results_of_a_replay(work: Callable[[], T], clear_inputs: Work, restore_inputs: Work) -> T:
    """A kernel on the default stream runs during the capture, and not in the replay. So it sees only cleared inputs."""
    results: List[T] = []
    graph = _captured(lambda: results.append(work()), 1, clear_inputs)
    restore_inputs()
    graph.replay()
    torch.cuda.synchronize()
    return results[-1]


def on_gpu(work: Work, traffic_bytes: int, uses_graph: bool) -> Times:
    first_us = _between_events_us(work, 1)
    _repeat(work, launches_to_fill(_WARM_UP_BUDGET_US, first_us, WARM_UPS) - 1)
    launches = launches_to_fill(_LATENCY_BUDGET_US, first_us)
    latency_us = _between_events_us(work, launches) / launches
    kernel = _time_launches(work, launches_to_fill(_SAMPLE_US, latency_us), _KERNEL_BUDGET_US, uses_graph)
    return Times(
        latency_us=round(latency_us, 4),
        launches=launches,
        kernel_us=kernel.time_us,
        spread=kernel.spread,
        empty_us=_time_launches(_empty_kernel, TIMED_LAUNCHES, _YARDSTICK_BUDGET_US, True).time_us,
        copy_us=_copy_us(traffic_bytes),
        traffic_bytes=traffic_bytes,
        l2_bytes=getattr(torch.cuda.get_device_properties(0), "L2_cache_size", None),
    )


def _empty_kernel() -> None:
    torch.cuda._sleep(0)  # PyTorch's nearest to one


def _copy_us(traffic_bytes: int) -> float:
    source, target = (torch.ones(max(traffic_bytes // 2, 1), dtype=torch.uint8, device="cuda") for _ in range(2))

    def copy() -> None:
        target.copy_(source)

    copy()
    copies = launches_to_fill(_SAMPLE_US, _between_events_us(copy, 4) / 4)
    return min(_time_launches(copy, copies, _YARDSTICK_BUDGET_US, in_graph).time_us for in_graph in (False, True))
