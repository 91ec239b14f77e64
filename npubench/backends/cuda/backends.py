"""The CUDA side's two back ends for .cu files, which differ only in the compiler and the device."""

import contextlib
import math
import os
from dataclasses import dataclass, field, replace
from typing import Dict, List, Optional, Sequence, Tuple

from npubench.backends import manifest, routing, table
from npubench.backends.build_cache import Built
from npubench.backends.cpu import branches, source_lines
from npubench.backends.cpu.compiler import processor_name
from npubench.backends.cuda import nvcc_variables, toolkit
from npubench.backends.cuda.build import CHECKER, OWN_MAIN, PROGRAM, Builder
from npubench.backends.cuda.cpu.toolkit import find_cpu_compiler
from npubench.backends.cuda.output import OutputParser
from npubench.backends.job import Job, Measurement, Plan
from npubench.model.digest import digest
from npubench.model.errors import SideError, SideSkipped, SideTimeout
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Measure, Status
from npubench.model.unreached import Lines
from npubench.operators.kernel_files import compile_options, file_name, kernel_file, listed_kernels, operator_folders
from npubench.system import locks, processes, scratch
from npubench.system.progress import Progress

_MOST_FOR_THE_CHECKER = 1 << 24  # elements in a tensor
_KERNEL_FAULT = 70  # the exit code, from ops/harness/guards.h


@dataclass(frozen=True)
class _Checked:
    """What the build that checks each load and store found."""

    notes: Tuple[str, ...] = ()
    fault: Optional[str] = None
    is_a_threads_fault: bool = False  # a FAIL even if the kernel gives no output; a crash or a refused launch is not
    unreached: Lines = field(default_factory=dict)


class CudaBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._settings, self._name = settings, plan.backend
        self._gpu = toolkit.find_gpu() if plan.backend == table.GPU.name else None
        self._compiler = toolkit.find_nvcc(settings, self._gpu) if self._gpu else find_cpu_compiler(settings)
        self._builder = Builder(self._compiler)
        self.device: Optional[str] = self._gpu.name if self._gpu else processor_name()
        self.title = f"CUDA ({self.device})" if self._gpu else plan.title

    def environment(self) -> Dict[str, Optional[str]]:
        driver = f"CUDA {self._gpu.driver_cuda}" if self._gpu else None
        return {"cuda_device": self.device, "compiler": self._compiler.version, "driver": driver}

    def _find(self, name: str, variant: str) -> str:
        """Its source, or the user's binary where a folder has no source."""
        for folder in operator_folders(self._settings.ops_dir):
            for ending in (".cu", "_cuda"):
                if os.path.isfile(path := os.path.join(folder, file_name(name, variant, ending))):
                    return path
        raise SideSkipped(f"there is no {file_name(name, variant, '.cu')}")

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        path = self._find(operator.name, variant)
        options = compile_options(operator, self._settings.ops_dir)
        own = self._builder.cached(path, options).fingerprint() if path.endswith(".cu") else _binary_digest(path)
        return self._fingerprint_of(own)

    def _fingerprint_of(self, kernel_digest: str) -> str:
        return digest(self._compiler, nvcc_variables.values(), kernel_digest)

    def run(self, job: Job, progress: Progress) -> Measurement:
        path, built = self._find(job.operator.name, job.variant), None
        if path.endswith(".cu"):
            others = (kernel_file(name, "", ".cu", self._settings.ops_dir) for name in job.also_build)
            options = compile_options(job.operator, self._settings.ops_dir)
            built = self._builder.get(path, options, filter(None, others), progress)
        own = built.digest if built else _binary_digest(path)
        result = SideResult(
            self._name,
            Status.RAN,
            measure=Measure.DEVICE_TIME if self._gpu else Measure.HOST_TIME,
            title=self.title,
            device=self.device,
            kernel=path,
            kernel_digest=own,
            install=self._compiler.version,
            fingerprint=self._fingerprint_of(own),
        )
        if built and built.has(PROGRAM) and job.results:
            measurement = self._run_on_tensors(job, built, result, progress)
        elif built and built.has(PROGRAM):
            measurement = self._run_unchecked(
                [built.file(PROGRAM), "--op", job.operator.name, "--dtype", job.dtype], job, result, progress
            )
        elif self._gpu:
            measurement = self._run_unchecked([built.file(OWN_MAIN) if built else path], job, result, progress)
        else:
            raise SideError(
                f"{path} is a CUDA program of its own, and no GPU is in use: run it on one, "
                "or give it a `launch` function in place of main"
            )
        return replace(measurement, kernel_files=built.own_sources(self._compiler.homes) if built else (path,))

    def _timeout_s(self, job: Job) -> float:
        return self._settings.timeout or 120 + job.call.elements / 1e6

    def _start(
        self, command: List[str], job: Job, progress: Progress, **variables: str
    ) -> Tuple[processes.Outcome, OutputParser]:
        parser = OutputParser()

        def read(data: bytes) -> None:
            parser.feed(data)
            progress.output(data)

        with contextlib.ExitStack() as stack:
            if self._gpu:
                stack.enter_context(locks.held(locks.machine_wide(self._gpu.uuid), progress, "another run on this GPU"))
            progress.enter("run")
            reading = Progress(on_output=read, cancel=progress.cancel)
            return processes.run(command, self._timeout_s(job), reading, env={**os.environ, **variables}), parser

    def _error(self, binary: str, job: Job, outcome: processes.Outcome) -> SideError:
        name = file_name(job.operator.name, job.variant, "_cuda")
        if outcome.timed_out:
            return SideTimeout(
                f"{name} did not end within {self._timeout_s(job):g} s: look for an endless loop, "
                "raise --timeout, or pass a smaller --size"
            )
        if (
            not self._gpu
            and outcome.code != manifest.SKIP_CODE
            and (fault := source_lines.last("ERROR", binary, outcome.text))
        ):
            return SideError(fault)
        try:
            manifest.raise_if_stopped(outcome.text)
        except SideError as error:
            return error
        return SideError(
            f"{name} {outcome.ending}: see its log" + (f" ({outcome.last_line})" if outcome.text.strip() else "")
        )

    def _run_unchecked(self, command: List[str], job: Job, result: SideResult, progress: Progress) -> Measurement:
        outcome, parser = self._start(command, job, progress)
        if outcome.code != 0:
            raise self._error(command[0], job, outcome)
        notes = ("it ran on inputs of its own, so nothing was checked",)
        result, name = parser.fill(replace(result, program_s=outcome.wall_s, notes=notes)), f"{job.operator.name}_cuda"
        if result.latency_us is None:
            raise SideError(f"{name} printed no CUDA_TIME_US= line: make it print one")
        if not 0 < result.latency_us < math.inf:
            raise SideError(f"{name} reports a time of {result.latency_us:g}, so no kernel ran: check its CUDA calls")
        return Measurement(result)

    def _check_accesses(self, job: Job, checker: str, progress: Progress) -> _Checked:
        with scratch.scratch_folder() as folder:
            variables = {**manifest.write_manifest(replace(job, results={}), folder), **branches.variables(folder)}
            outcome, parser = self._start([checker], job, progress, NPUBENCH_UNTIMED="1", **variables)
            unreached = branches.unreached(folder)
        error = None if outcome.code == 0 else self._error(checker, job, outcome)
        if isinstance(error, (SideSkipped, SideTimeout)):
            raise error
        notes = tuple(source_lines.with_lines(checker, note) for note in parser.notes)
        return _Checked(notes, str(error) if error else None, outcome.code == _KERNEL_FAULT, unreached)

    def _run_on_tensors(self, job: Job, built: Built, result: SideResult, progress: Progress) -> Measurement:
        checked, program = _Checked(), built.file(PROGRAM)
        if built.has(CHECKER) and job.call.elements > _MOST_FOR_THE_CHECKER:
            checked = _Checked(
                ("races and stray reads were not looked for: that needs a size of 16M elements or less",)
            )
        elif built.has(CHECKER):
            checked = self._check_accesses(job, built.file(CHECKER), progress)
        fault, notes = checked.fault, list(checked.notes)
        with scratch.scratch_folder() as folder:
            variables = {**manifest.write_manifest(job, folder), **({"NPUBENCH_UNTIMED": "1"} if fault else {})}
            outcome, parser = self._start([program], job, progress, **variables)
            if outcome.code != 0 and not manifest.has_report(folder):
                if checked.is_a_threads_fault:
                    return Measurement(replace(result, notes=checked.notes), fault=fault)
                raise SideError(fault) if fault else self._error(program, job, outcome)
            stray_writes = manifest.read_report(folder)
        # The outputs are those of the first launch, so they can be checked whatever came after it.
        if outcome.code == _KERNEL_FAULT or (outcome.code != 0 and not parser.is_in_capture):
            error = self._error(program, job, outcome)
            if outcome.code == _KERNEL_FAULT or not self._gpu or (outcome.timed_out and parser.is_in_later_calls):
                fault = fault or f"a later launch failed: {error}"
            else:
                notes.append(f"the timing did not finish: {error}")
        result = parser.fill(replace(result, program_s=outcome.wall_s, notes=tuple(notes), unreached=checked.unreached))
        return Measurement(result, True, stray_writes, fault)


open_backend = CudaBackend


def _binary_digest(path: str) -> str:
    status = os.stat(path)
    return digest(status.st_size, status.st_mtime_ns)


def build(settings: Settings, operators: Sequence[OperatorSpec], progress: Progress) -> None:
    """For the GPU this needs nvcc alone: without a driver, it builds for nvcc's default architecture."""
    kind = table.kind_of("cuda", routing.choose("cuda", settings).backend)
    if not kind.kernel_ending:
        return
    gpu = toolkit.find_gpu() if kind is table.GPU and toolkit.has_driver() else None
    compiler = toolkit.find_nvcc(settings, gpu) if kind is table.GPU else find_cpu_compiler(settings)
    builder, named = Builder(compiler), {operator.name: operator for operator in operators}
    sources = {
        source: compile_options(named[name], settings.ops_dir)
        for name, variant in listed_kernels(settings.ops_dir)
        if name in named and (source := kernel_file(name, variant, ".cu", settings.ops_dir))
    }
    for source, options in sources.items():
        builder.get(source, options, sources, progress)
    progress.enter("build", f"{len(sources)} kernel(s) ready in {builder.links}, by {compiler.version}")
