"""The CUDA side's two back ends, which differ only in the compiler and the device."""

import contextlib
import math
import os
import re
from typing import Dict, List, Optional, Sequence

from npubench.backends.cuda import toolkit
from npubench.backends.cuda.build import Builder, Program, find_program
from npubench.backends.cuda.checkups import checkups
from npubench.backends.cuda.output import OutputParser
from npubench.backends.job import Job, Measurement, Plan, Watch, digest
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, SideTimeout
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult, Status
from npubench.model.settings import Settings
from npubench.system import locks, processes

__all__ = ["build", "checkups", "choose", "open_backend"]


def choose(settings: Settings) -> Plan:
    if settings.cuda != "auto":
        backend, why = settings.cuda, f"--cuda {settings.cuda}"
    else:
        backend, why = ("gpu", "an NVIDIA driver is installed") if toolkit.has_driver() else ("cpu", "no GPU found")
    return Plan(backend, "CUDA (GPU)" if backend == "gpu" else f"CUDA source on CPU ({why})", why)


def open_backend(settings: Settings, plan: Plan) -> "CudaBackend":
    return CudaBackend(settings, plan)


class CudaBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._settings, self._name = settings, plan.backend
        self._gpu = toolkit.find_gpu() if plan.backend == "gpu" else None
        self._compiler = toolkit.find_nvcc(settings, self._gpu) if self._gpu else toolkit.find_cxx()
        self._builder = Builder(self._compiler)
        self.device: Optional[str] = self._gpu.name if self._gpu else _processor_name()
        self.title = f"CUDA ({self.device})" if self._gpu else plan.title

    def environment(self) -> Dict[str, Optional[str]]:
        driver = f"CUDA {self._gpu.driver_cuda}" if self._gpu else None
        return {"cuda_device": self.device, "compiler": self._compiler.version, "driver": driver}

    def fingerprint(self, operator: OperatorSpec) -> str:
        return digest(self._compiler.version, find_program(operator.name, self._settings.ops_dir).digest)

    def run(self, job: Job, watch: Watch) -> Measurement:
        program = find_program(job.operator.name, self._settings.ops_dir)
        if not program.uses_harness and not self._gpu:
            raise SideError(
                f"{program.path} is a CUDA program of its own, and no GPU is in use: "
                "run it on one, or write it on harness.cuh"
            )
        others = (find_program(name, self._settings.ops_dir) for name in job.also_build)
        command = [self._builder.binary(program, others, watch)]
        takes_tensors = program.uses_harness and bool(job.inputs)
        if program.uses_harness:
            command += harness_arguments(job)
        parser = OutputParser()

        def read(data: bytes) -> None:
            parser.feed(data)
            watch.output(data)

        timeout_s = self._settings.timeout or 120 + math.prod(job.shape) / 1e6
        with contextlib.ExitStack() as stack:
            if self._gpu:
                stack.enter_context(locks.held(locks.machine_wide(self._gpu.uuid), watch, "another run on this GPU"))
            watch.enter("run")
            outcome = processes.run(command, timeout_s, Watch(on_output=read, cancel=watch.cancel))
        notes = () if takes_tensors else ("it ran on inputs of its own, so nothing was checked",)
        result = parser.fill(
            SideResult(
                self._name, Status.RAN, notes=notes, title=self.title, device=self.device, program_s=outcome.wall_s
            )
        )
        _require_success(program, outcome, result, timeout_s)
        return Measurement(result, takes_tensors)


def harness_arguments(job: Job) -> List[str]:
    rows = 1 if job.operator.axis is None else job.shape[0]
    arguments = {"--op": job.operator.name, "--dtype": job.dtype}
    if job.inputs:
        arguments.update({"--rows": str(rows), "--columns": str(math.prod(job.shape) // rows)})
        arguments.update({"--output": job.output, "--marker": f"{DTYPES[job.dtype].marker:x}"})
        arguments.update(zip(("--x", "--y"), job.inputs))
    return [word for pair in arguments.items() for word in pair]


def _require_success(program: Program, outcome: processes.Outcome, result: SideResult, timeout_s: float) -> None:
    name = f"{program.name}_cuda"
    if outcome.timed_out:
        raise SideTimeout(f"{name} did not end within {timeout_s:g} s: raise --timeout, or pass a smaller --size")
    if outcome.code != 0 and (said := re.search("^ERROR: (.{1,500})", outcome.text, re.M)):
        raise SideError(said[1])
    if outcome.code != 0:
        raise SideError(f"{name} {outcome.ending}: see its log")
    if result.latency_us is None:
        raise SideError(f"{name} printed no CUDA_TIME_US= line: make it print one")
    if not 0 < result.latency_us < math.inf:
        raise SideError(f"{name} reports a time of {result.latency_us:g}, so no kernel ran: check its CUDA calls")


def _processor_name() -> str:
    with contextlib.suppress(OSError), open("/proc/cpuinfo") as lines:
        for line in lines:
            if line.startswith("model name"):
                return "CPU: " + line.partition(":")[2].strip()
    return "CPU: " + os.uname().machine


def build(settings: Settings, operators: Sequence[OperatorSpec], watch: Watch) -> None:
    """For the GPU this needs nvcc alone: without a driver, it builds for nvcc's default architecture."""
    if choose(settings).backend == "gpu":
        compiler = toolkit.find_nvcc(settings, toolkit.find_gpu() if toolkit.has_driver() else None)
    else:
        compiler = toolkit.find_cxx()
    builder = Builder(compiler)
    programs = [find_program(operator.name, settings.ops_dir) for operator in operators]
    programs = [program for program in programs if program.uses_harness or compiler.is_nvcc]
    for program in programs:
        builder.binary(program, programs, watch)
    watch.enter("build", f"{len(programs)} operator(s) ready in {builder.links}, by {compiler.version}")
