"""The back end for operator folders: what ran, and whether it has changed."""

import os
from dataclasses import replace
from typing import Dict, Iterable, Optional

from npubench.backends import table
from npubench.backends.cpu.build import ENGINES
from npubench.backends.cpu.compiler import find_cxx
from npubench.backends.job import Job, Measurement, Plan
from npubench.backends.operator_folder.case_steps import run_case
from npubench.backends.operator_folder.layout import Folder
from npubench.model.digest import digest
from npubench.model.errors import SideSkipped
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Status
from npubench.operators.folder_files import operator_folder
from npubench.operators.kernel_files import compile_options
from npubench.system.file_versions import content_of
from npubench.system.progress import Progress


def _digest_of(files: Iterable[str]) -> str:
    return digest(*((path, content_of(path)) for path in sorted(files)))


class FolderBackend:
    def __init__(self, settings: Settings, plan: Plan) -> None:
        self._settings, self._compiler = settings, find_cxx()
        self.title = plan.title
        self.device: Optional[str] = f"{settings.soc} (CPU engine)"
        self._engine_digest = _digest_of(
            os.path.join(folder, name) for folder, _, names in os.walk(ENGINES) for name in names
        )

    def environment(self) -> Dict[str, Optional[str]]:
        return {"npu_device": self.device}

    def _folder(self, operator: OperatorSpec) -> Folder:
        path = operator_folder(operator.name, self._settings.ops_dir)
        if not path:
            raise SideSkipped(f"there is no operator folder {operator.name}")
        return Folder(os.path.realpath(path), compile_options(operator, self._settings.ops_dir))

    def fingerprint(self, operator: OperatorSpec, variant: str) -> str:
        folder = self._folder(operator)
        return self._fingerprint_of(folder, _digest_of(folder.files()))

    def _fingerprint_of(self, folder: Folder, sources_digest: str) -> str:
        return digest(self._compiler, self._settings.clock_ghz, self._engine_digest, folder, sources_digest)

    def run(self, job: Job, progress: Progress) -> Measurement:
        folder = self._folder(job.operator)
        sources = folder.files()
        sources_digest = _digest_of(sources)
        result = SideResult(
            table.NPU_CPU.name,
            Status.RAN,
            title=self.title,
            device=self.device,
            kernel=folder.path,
            kernel_digest=sources_digest,
            install=self._compiler.version,
        )
        measurement = run_case(folder, job, result, self._settings, self._compiler, progress)
        # After a save during the run, nobody knows which version ran.
        fingerprint = self._fingerprint_of(folder, sources_digest) if _digest_of(sources) == sources_digest else None
        return replace(measurement, result=replace(measurement.result, fingerprint=fingerprint), kernel_files=sources)


open_backend = FolderBackend
