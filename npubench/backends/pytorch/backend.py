"""The `torch` back end: on the GPU if PyTorch can use one, and otherwise on the CPU, labelled so."""

import contextlib
import os
from dataclasses import replace
from functools import lru_cache
from typing import Dict, Optional, Set

from npubench.backends import table
from npubench.backends.cpu.compiler import processor_name
from npubench.backends.cuda import toolkit
from npubench.backends.job import Job, Measurement, Plan
from npubench.backends.pytorch.launched import Launched, NotCapturable
from npubench.backends.timing import with_times
from npubench.model.digest import digest
from npubench.model.errors import SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.origin import OperatorOrigin
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Flag, Measure, Status
from npubench.operators.entry_process import EntryProcess, pytorch_server
from npubench.operators.kernel_files import kernel_file
from npubench.operators.task.proto import GOLDEN
from npubench.system import locks
from npubench.system.progress import Progress
from npubench.system.workers import Workers

_IN_WORKER = "npubench.backends.pytorch.launch:"
_TIMEOUT_S = 120
_NO_GRAPH = "it waits for the GPU or uses the default stream, so its time includes PyTorch's launch overhead"


@lru_cache(maxsize=None)
def _workers() -> Workers:
    """For PyTorch's own kernels. A user's function gets workers of its own."""
    return Workers(pytorch_server())


class PytorchBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._settings = settings
        self._not_capturable: Set[str] = set()
        self._last_entry: Optional[EntryProcess] = None
        may_use_gpu = settings.cuda != table.CUDA_CPU.name
        self._version, gpu = _workers().call(_IN_WORKER + "describe", (may_use_gpu,), "PyTorch", _TIMEOUT_S, Progress())
        self._gpu = toolkit.find_gpu() if gpu else None
        self.device: Optional[str] = gpu or processor_name()
        self.title = f"PyTorch ({gpu})" if gpu else "PyTorch on the CPU"

    def environment(self) -> Dict[str, Optional[str]]:
        return {"cuda_device": self.device, "pytorch": self._version}

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        """The function is part of the entry or the case file, which the case's own digest covers."""
        return self._version

    def run(self, job: Job, progress: Progress) -> Measurement:
        operator = job.operator
        if not operator.has_pytorch:
            raise SideSkipped(f"{operator.name} has no entry with a `pytorch` function")
        kernel = f"aten::{operator.pytorch_binding}" if operator.pytorch_binding else f"{operator.name}: pytorch"
        entry = self._entry_of(operator)
        if entry:
            kernel = (
                os.path.join(operator.entry_folder, GOLDEN) if operator.origin is OperatorOrigin.TASK else entry.path
            )
        with contextlib.ExitStack() as stack:
            if self._gpu:
                stack.enter_context(locks.held(locks.machine_wide(self._gpu.uuid), progress, "another run on this GPU"))
            progress.enter("run")
            uses_graph = operator.pytorch_binding not in self._not_capturable
            try:
                launched = self._launch(job, entry, uses_graph, progress)
            except NotCapturable:  # which costs the worker, so PyTorch's own operators are tried only once
                self._not_capturable.update(filter(None, [operator.pytorch_binding]))
                launched = self._launch(job, entry, False, progress)
        notes = []
        if launched.stray_writes or launched.fault:
            (entry or _workers()).retire()  # the damage may reach past the guards
        elif not launched.times:
            notes.append("PyTorch gives a view of the input and runs no kernel, so there is no time")
        elif self._gpu and not launched.is_timed_in_graph:
            notes.append(_NO_GRAPH)
        files_read = entry.contents() if entry else {}
        result = SideResult(
            table.TORCH.name,
            Status.RAN,
            notes=tuple(notes),
            flags=() if self._gpu else (Flag.ON_CPU,),
            measure=Measure.DEVICE_TIME if self._gpu else Measure.HOST_TIME,
            title=self.title,
            device=self.device,
            kernel=kernel,
            kernel_digest=digest(self._version, sorted(files_read.items())),
            install=f"PyTorch {self._version}",
            fingerprint=self._version,
            program_s=round(launched.calls_s, 4),
        )
        return Measurement(
            with_times(result, launched.times) if launched.times else result,
            True,
            launched.stray_writes,
            launched.fault,
            kernel_files=tuple(entry.paths() if entry else ()),
            entry_files=files_read,
        )

    def _entry_of(self, operator: OperatorSpec) -> Optional[EntryProcess]:
        """An entry's functions cannot travel, so this machine reads the entry by itself."""
        if not operator.origin.runs_users_python:
            return None
        path = operator.entry_path
        if operator.origin is OperatorOrigin.ENTRY:
            path = kernel_file(operator.name, "", ".py", self._settings.ops_dir) or path
        if not self._last_entry or self._last_entry.path != path or self._last_entry.has_changed():
            self._last_entry = EntryProcess(path, _TIMEOUT_S)
        return self._last_entry

    def _launch(self, job: Job, entry: Optional[EntryProcess], uses_graph: bool, progress: Progress) -> Launched:
        binding = job.operator.pytorch_binding
        spec = OperatorSpec(job.operator.name, entry_path=entry.path if entry else "", pytorch_binding=binding)
        arguments = (replace(job, operator=spec), bool(self._gpu), uses_graph)
        timeout_s = self._settings.timeout or _TIMEOUT_S + job.call.elements / 1e6
        if entry:
            return entry.run_with_pytorch(_IN_WORKER + "run", arguments, timeout_s, progress)
        return _workers().call(_IN_WORKER + "run", arguments, "PyTorch", timeout_s, progress)


open_backend = PytorchBackend
