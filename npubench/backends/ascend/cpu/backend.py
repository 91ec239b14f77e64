"""Runs NAME.asc on the CPU engine: the user's kernel, or the built-in one."""

import os
from dataclasses import replace
from typing import Dict, Optional

from npubench.backends import table
from npubench.backends.ascend.cpu.build import PROGRAM, Builder, has_own_main
from npubench.backends.ascend.cpu.measuring import measure
from npubench.backends.build_cache import Built
from npubench.backends.cpu.compiler import find_cxx
from npubench.backends.job import Job, Measurement, Plan
from npubench.backends.shared_builds import is_plain_built_in
from npubench.model.digest import digest
from npubench.model.errors import SideError, SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Status
from npubench.operators.kernel_files import compile_options, file_name, kernel_file
from npubench.system import paths
from npubench.system.progress import Progress

_BUILT_IN = "this is npu-cuda-bench's own kernel, not Huawei's"


class CpuBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._settings, self._compiler = settings, find_cxx()
        self._builder = Builder(self._compiler, settings.soc)
        self.title = plan.title
        self.device: Optional[str] = f"{settings.soc} (CPU engine)"

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device}

    def _source(self, operator: OperatorSpec, variant: str) -> str:
        source = kernel_file(operator.name, variant, ".asc", self._settings.ops_dir)
        if not source:
            raise SideSkipped(f"there is no {file_name(operator.name, variant, '.asc')}")
        return source

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        options = compile_options(operator, self._settings.ops_dir)
        return self._fingerprint_of(self._builder.cached(self._source(operator, variant), options).fingerprint())

    def _fingerprint_of(self, sources_digest: str) -> str:
        return digest(self._compiler, self._settings.clock_ghz, sources_digest)

    def _build(self, source: str, job: Job, progress: Progress) -> Built:
        options = compile_options(job.operator, self._settings.ops_dir)
        if built := self._builder.cached(source, options).current():
            return built
        if is_plain_built_in(source) and not options.flags:
            others = (kernel_file(name, "", ".asc", self._settings.ops_dir) for name in job.also_build)
            self._builder.build_ahead({source, *filter(None, others)}, progress)
        return self._builder.get(source, options, progress)

    def run(self, job: Job, progress: Progress) -> Measurement:
        source = self._source(job.operator, job.variant)
        if not job.call.outputs:
            raise SideError(f"{source} has no entry beside it: write {job.operator.name}.py, as `new` shows")
        built = self._build(source, job, progress)
        if has_own_main(built):
            raise SideError(f"{source} has a main of its own: give it `launch` in its place, or run it with `kernels`")
        result = SideResult(
            table.NPU_CPU.name,
            Status.RAN,
            title=self.title,
            device=self.device,
            kernel=source,
            kernel_digest=built.digest,
            install=self._compiler.version,
            fingerprint=self._fingerprint_of(built.digest),
            notes=(_BUILT_IN,) if os.path.dirname(source) == paths.OPS else (),
        )
        measurement = measure(built.file(PROGRAM), job, result, self._settings, progress)
        return replace(measurement, kernel_files=built.own_sources(()))


open_backend = CpuBackend
