"""Runs one side of one case on this machine. A remote worker calls this very code."""

import os
import threading
import time
from dataclasses import replace
from typing import Dict, List, Optional, Sequence, Tuple, Union

from npubench.backends import routing, table
from npubench.backends.checkup import Checkup
from npubench.backends.job import Backend, Job, Kernel, Measurement, Plan
from npubench.model.digest import digest
from npubench.model.errors import FAILURES, SideError, SideSkipped, reason_of
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.model.status import Status
from npubench.operators.kernel_files import program_names
from npubench.system.late import late
from npubench.system.progress import Progress

_BUILD = {"npu": late("backends.ascend.rebuild", "rebuild"), "cuda": late("backends.cuda.backends", "build")}
_CHECKUPS = {"npu": late("backends.ascend.checkups", "checkups"), "cuda": late("backends.cuda.checkups", "checkups")}


class LocalSide:
    def __init__(self, side: str, settings: Settings, chosen: Optional[Plan] = None) -> None:
        """`chosen` replaces the back end that the settings would give."""
        self._side, self._settings, self._chosen = side, settings.on_this_machine(), chosen
        self._opening = threading.RLock()
        self._plan: Optional[Plan] = None
        self._opened: Dict[str, Union[Backend, str]] = {}  # by module: the back end, or why it cannot run

    def plan(self, progress: Progress) -> Plan:
        with self._opening:
            if self._plan is None:
                self._opened = {}
                self._plan = self._choose()
            return self._plan

    def _choose(self) -> Plan:
        if self._settings.is_off(self._side):
            return Plan(table.OFF, f"{self._side.upper()} side off", f"--{self._side} off")
        plan = self._chosen or routing.choose(self._side, self._settings)
        if self._side == "cuda":
            plan = replace(plan, programs=tuple(program_names(self._settings.ops_dir)))
        kind = table.kind_of(self._side, plan.backend)
        try:
            return replace(plan, title=self._open(kind.usual_module, plan).title)
        except SideError as error:
            return replace(plan, problem=str(error))

    def _open(self, module: str, plan: Plan) -> Backend:
        with self._opening:
            if module not in self._opened:
                try:
                    self._opened[module] = late(module, "open_backend")(self._settings, plan)
                except FAILURES as error:
                    self._opened[module] = reason_of(error)
            backend = self._opened[module]
        if isinstance(backend, str):
            raise SideError(backend)
        return backend

    def forget(self) -> None:
        self._plan = None

    def _route(self, kernel: Kernel, plan: Plan) -> Tuple[str, Plan]:
        """The module that runs this kernel. Raises SideSkipped if the side has no such kernel."""
        kind = table.kind_of(self._side, plan.backend)
        found = routing.destination(kind, kernel, self._settings)
        return found.module, plan if found.kind is kind else routing.plan_of(found.kind, self._settings, plan.why)

    def _fingerprint(self, kernel: Kernel, plan: Plan) -> str:
        try:
            module, plan = self._route(kernel, plan)
        except SideSkipped as error:
            return digest(plan.backend, str(error))
        backend = self._open(module, plan)
        return self._with_settings(plan, backend, backend.fingerprint(kernel.operator, kernel.variant))

    def _with_settings(self, plan: Plan, backend: Backend, own: str) -> str:
        return digest(plan.backend, backend.device, own, self._settings.installed, self._settings.trace)

    def fingerprints(self, kernels: Sequence[Kernel], progress: Progress) -> List[str]:
        def fingerprint(kernel: Kernel) -> str:
            try:
                return self._fingerprint(kernel, self.plan(progress))
            except FAILURES:  # the case will report it
                return ""

        return list(map(fingerprint, kernels))

    def run(self, job: Job, progress: Progress) -> Measurement:
        plan, started = self.plan(progress), time.monotonic()
        measurement = Measurement(SideResult(plan.backend, Status.SKIPPED, title=plan.title))
        if self._settings.is_off(self._side):
            return measurement
        kernel, fingerprint = Kernel(job.operator, job.variant), None
        try:
            module, routed = self._route(kernel, plan)
            backend = self._open(module, routed)
            unrun = SideResult(routed.backend, Status.ERROR, title=backend.title, device=backend.device)
            measurement = Measurement(unrun, environment=backend.environment())
            ran = backend.run(job, progress)
            measurement = replace(ran, environment={**measurement.environment, **ran.environment})
            result = measurement.result
            fingerprint = result.fingerprint and self._with_settings(routed, backend, result.fingerprint)
        except FAILURES as error:
            result = measurement.result.ended_by(error, progress.stage)
            fingerprint = self.fingerprints([kernel], progress)[0] if isinstance(error, SideSkipped) else None
        wall_s = round(time.monotonic() - started, 4)
        measure = result.measure or table.kind_of(self._side, result.backend).measure
        result = replace(result, measure=measure, fingerprint=fingerprint, host=os.uname().nodename, wall_s=wall_s)
        return replace(measurement, result=result)

    def build(self, operators: Sequence[OperatorSpec], progress: Progress) -> None:
        _BUILD[self._side](self._settings, operators, progress)
        self.forget()

    def checkups(self, progress: Progress) -> List[Checkup]:
        return _CHECKUPS[self._side](self._settings)
