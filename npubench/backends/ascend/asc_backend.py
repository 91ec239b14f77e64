"""Runs a user's Ascend C kernel, NAME.asc: on the simulator, in CANN's CPU twin or on a card."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Dict, Optional, Tuple

from npubench.backends import manifest, table
from npubench.backends.ascend import npuchk, npusim, twin
from npubench.backends.ascend.asc_build import PROGRAM, AscBuild, Options, find_compiler, toolkit_folders
from npubench.backends.ascend.cann import chip_of, find_cann
from npubench.backends.ascend.program import Command, run_program
from npubench.backends.ascend.target import find_target
from npubench.backends.build_cache import Built
from npubench.backends.job import Job, Measurement, Plan
from npubench.model.digest import digest
from npubench.model.errors import SideError, SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Status
from npubench.operators.kernel_files import compile_options, file_name, kernel_file
from npubench.profiling.diagnoses import Context
from npubench.profiling.recordings import CONSOLE_LOG
from npubench.profiling.trace import Trace
from npubench.system import processes
from npubench.system.progress import Progress
from npubench.system.scratch import scratch_folder

_RUN_MODES = {table.SIMULATOR: "sim", table.TWIN: "cpu", table.CARD: "npu"}


class AscBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._cann = cann = find_cann(settings)
        self._kind = table.kind_of("npu", plan.backend)
        self._is_twin = self._kind is table.TWIN
        target = twin.twin_target(cann, settings) if self._is_twin else find_target(cann, settings, plan.backend)
        self._target, self._settings = target, target.settings  # a card tells its own SoC
        self._compiler = find_compiler(cann)
        self._recorder = npusim.find_recorder(settings) if settings.trace and self._target.is_simulated else None
        self.title: str = target.title
        self.device: Optional[str] = target.device

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device, "cann": self._cann.version}

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        return self._fingerprint_of(self._build(operator, variant).fingerprint())

    def _fingerprint_of(self, sources_digest: str) -> str:
        return digest(sources_digest, self._cann.title, self.title, self._settings.clock_ghz)

    def _source(self, operator: OperatorSpec, variant: str) -> str:
        source = kernel_file(operator.name, variant, ".asc", self._settings.ops_dir)
        if not source:
            raise SideSkipped(f"there is no {file_name(operator.name, variant, '.asc')}")
        return source

    def _build(self, operator: OperatorSpec, variant: str, mode: str = "") -> AscBuild:
        architecture = chip_of(self._settings.soc).replace("_", "-")
        own = compile_options(operator, self._settings.ops_dir)
        options = Options(mode or _RUN_MODES[self._kind], architecture, operator.simt, operator.libraries, own)
        return AscBuild(self._cann, self._compiler, self._source(operator, variant), options)

    def run(self, job: Job, progress: Progress) -> Measurement:
        source = self._source(job.operator, job.variant)
        if not job.call.outputs:
            raise SideError(f"{source} has no entry beside it: write {job.operator.name}.py, as `new` shows")
        if job.operator.simt and self._is_twin:
            raise SideSkipped(twin.NO_PURE_SIMT)
        built = self._build(job.operator, job.variant).get(progress)
        sources = built.own_sources(toolkit_folders(self._cann)) or (source,)
        try:
            measurement = self._measure(job, built, sources, progress)
        except SideError as error:  # it still names its kernel, and the screen still watches its headers
            unrun = SideResult(self._kind.name, Status.ERROR, title=self.title, device=self.device)
            measurement = Measurement(unrun.ended_by(error, progress.stage))
        result = replace(
            measurement.result,
            kernel=source,
            kernel_digest=built.digest,
            install=self._cann.title,
            fingerprint=self._fingerprint_of(built.digest),
        )
        return replace(measurement, result=result, kernel_files=sources)

    def _measure(self, job: Job, built: Built, sources: Tuple[str, ...], progress: Progress) -> Measurement:
        with scratch_folder() as folder:
            if self._is_twin:
                measurement = self._run_twin(job, built.file(PROGRAM), folder, sources, progress)
            else:
                measurement = self._run(job, built.file(PROGRAM), folder, progress)
        if not self._settings.trace:
            return measurement
        try:
            trace = self._trace(job, built, progress)
        except SideError as error:  # the verdict and the ticks are still valid
            return _noted(measurement, f"there is no trace: {error}")
        pipes = {pipe.name: round(float(pipe.busy_share), 4) for pipe in trace.pipes}
        return replace(measurement, result=replace(measurement.result, vf_cycles=trace.vf_cycles, pipes=pipes))

    def _run(self, job: Job, program: str, folder: str, progress: Progress) -> Measurement:
        environment = dict(self._cann.environment)
        if self._target.is_simulated:
            folders = (str(self._cann.simulator_folder(self._settings.soc)), environment.get("LD_LIBRARY_PATH"))
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
        command = Command([program], folder, environment)
        return run_program(job, self._target, command, Context(job.operator, self._settings.soc), progress)

    def _run_twin(
        self, job: Job, program: str, folder: str, sources: Tuple[str, ...], progress: Progress
    ) -> Measurement:
        printed = bytearray()
        try:
            measurement = self._run(job, program, folder, processes.copying(progress, printed))
        finally:  # the twin's own words say more than any other error, and count with right values too
            progress.checkpoint()
            if fault := twin.fault_in(printed.decode(errors="replace"), sources):
                raise SideError(fault)
        findings = npuchk.read_findings(folder)
        for finding in findings:
            progress.output(f"npuchk: {finding.line}\n".encode())
        fault, notes = npuchk.verdict(findings, program, sources)
        return _noted(replace(measurement, fault=fault), twin.LIMITS, *notes)

    def _trace(self, job: Job, measured: Built, progress: Progress) -> Trace:
        """npusim is another model with other ticks. So it gets a run of its own, of the program for a card."""
        if not self._recorder:
            raise SideError("--trace needs --npu simulator")
        built = self._build(job.operator, job.variant, _RUN_MODES[table.CARD]).get(progress)
        if self._build(job.operator, job.variant).fingerprint() != measured.digest:
            raise SideError("the kernel was edited during the run")
        progress.enter("trace", "under npusim")
        with scratch_folder() as folder:
            variables = manifest.write_manifest(replace(job, results={}), folder)
            recorder = replace(self._recorder, environment={**self._recorder.environment, **variables})
            recording = npusim.record(recorder, built.file(PROGRAM), Path(folder, "record"), self._settings, progress)
            console = Path(folder, "record", CONSOLE_LOG)
            progress.output(console.read_bytes() if console.exists() else b"")
            if not manifest.has_report(folder):
                raise SideError(f"the program did not finish under npusim ({recording.reason or 'see the log'})")
        if not recording.trace:
            raise SideError(recording.reason or "npusim wrote none; see the log")
        return recording.trace


def _noted(measurement: Measurement, *notes: str) -> Measurement:
    return replace(measurement, result=replace(measurement.result, notes=(*measurement.result.notes, *notes)))


open_backend = AscBackend
