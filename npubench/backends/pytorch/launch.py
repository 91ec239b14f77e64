"""In a worker: one job, from its input files to its output files and its times."""

import contextlib
import io
import time
from functools import lru_cache
from typing import Dict, Optional, Tuple

import numpy as np
import torch

from npubench.backends.job import Job
from npubench.backends.pytorch import later_calls, timing
from npubench.backends.pytorch.guards import Guarded, GuardingNewTensors
from npubench.backends.pytorch.launched import Launched
from npubench.backends.timing import Times
from npubench.model.call import Tensor
from npubench.model.errors import SideError
from npubench.operators.pytorch.function import Function, Tensors, dtype_name


def describe(may_use_gpu: bool) -> Tuple[str, Optional[str]]:
    """PyTorch's version, and the name of the GPU that it can use."""
    return str(torch.__version__), torch.cuda.get_device_name() if may_use_gpu and torch.cuda.is_available() else None


@lru_cache(maxsize=None)
def _device(on_gpu: bool) -> torch.device:
    if on_gpu:
        torch.backends.cudnn.allow_tf32 = False  # which would round float32 inputs to 10 bits
    return torch.device("cuda" if on_gpu else "cpu")


def _loaded(job: Job, tensor: Tensor, number: int, device: torch.device) -> Guarded:
    model = torch.empty(tensor.shape, dtype=getattr(torch, tensor.dtype), device="meta")
    if tensor.strides:
        model = torch.empty_strided(tensor.shape, tensor.strides, dtype=model.dtype, device="meta")
    guarded = Guarded(tensor.name, model, number, device)
    data = torch.from_numpy(np.fromfile(job.input_files[tensor.name], np.uint8)).to(device)
    guarded.load(data, is_read_only=tensor.name not in job.results)
    return guarded


def run(job: Job, on_gpu: bool, uses_graph: bool) -> Launched:
    """The outputs are those of the first call."""
    function, device, call = Function(job.operator), _device(on_gpu), job.call
    inputs = {tensor.name: _loaded(job, tensor, number, device) for number, tensor in enumerate(call.inputs)}
    names = list(dict.fromkeys(tensor.parameter for tensor in call.outputs))
    arguments: Dict[str, object] = {}
    for name in call.parameters:
        members = [inputs[tensor.name].tensor for tensor in call.inputs if tensor.parameter == name]
        if members or name not in names:
            arguments[name] = members[0] if name in inputs else members or None
    guarded = list(inputs.values())
    with function.explained():
        work, started = function.prepared(arguments, call.attributes, device), time.perf_counter()
        with contextlib.nullcontext() if function.schema else GuardingNewTensors(guarded, call.elements):
            results = function.named(work(), names)
        if on_gpu:
            torch.cuda.synchronize()
        calls_s = time.perf_counter() - started
    first = _save(job, results)
    for own in guarded[len(inputs) :]:
        own.name = next((name for name, result in results.items() if own.holds(result)), own.name)
    stray_writes = tuple(stray_write for own in guarded for stray_write in own.stray_writes())
    unchanged = [own for own in inputs.values() if own.is_read_only]
    is_view = all(any(own.holds(result) for own in unchanged) for result in results.values())
    if stray_writes:
        return Launched(stray_writes, None, calls_s)

    def fault_of(which: str) -> Optional[str]:
        if not function.users_entry:  # PyTorch's own kernels keep nothing between calls
            return None
        for own in inputs.values():
            own.load_again()
        return later_calls.difference(first, function.named(work(), names), which)

    def clear_inputs() -> None:
        for own in inputs.values():
            own.clear()

    def restore_inputs() -> None:
        for own in inputs.values():
            own.restore()

    def is_whole_in_a_graph() -> bool:
        if not function.users_entry:  # PyTorch's own kernels use the current stream
            return True
        replayed = timing.results_of_a_replay(work, clear_inputs, restore_inputs)
        return not later_calls.difference(first, function.named(replayed, names), "a replay")

    times: Optional[Times] = None if is_view else Times(latency_us=round(calls_s * 1e6, 4), launches=1)
    started = time.perf_counter()
    with function.explained(), contextlib.redirect_stdout(io.StringIO()):  # the log has the first call's prints
        fault = fault_of("the second")
        if on_gpu and not (fault or is_view):
            uses_graph = uses_graph and is_whole_in_a_graph()
            times = timing.on_gpu(work, call.traffic_bytes, uses_graph)
        fault = fault or fault_of("a later one")
    stray_writes = tuple(stray_write for own in inputs.values() for stray_write in own.stray_writes())
    calls_s += time.perf_counter() - started
    return Launched(stray_writes, None if fault or stray_writes else times, calls_s, fault, on_gpu and uses_graph)


def _save(job: Job, results: Tensors) -> Tensors:
    """Returns copies on the CPU."""
    if set(results) != set(job.results):
        raise SideError(f"`pytorch` returned {', '.join(results)}: it must return {', '.join(job.results)}")
    saved = {}
    for tensor in job.call.outputs:
        result = results[tensor.name]
        if (dtype_name(result.dtype), tuple(result.shape)) != (tensor.dtype, tensor.shape):
            raise SideError(
                f"PyTorch's {tensor.name} is {dtype_name(result.dtype)} {list(result.shape)}, and must be "
                f"{tensor.dtype} {list(tensor.shape)}: convert it, or set `output_dtypes` in the entry"
            )
        dense = torch.empty(tensor.shape, dtype=result.dtype, device="cpu").copy_(result.detach())
        dense.view(-1).view(torch.uint8).numpy().tofile(job.results[tensor.name])
        saved[tensor.name] = dense
    return saved
