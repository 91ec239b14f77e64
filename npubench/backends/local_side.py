"""Runs one side of one case on this machine. A remote worker calls this very code."""

import os
import threading
import time
from dataclasses import replace
from typing import Any, Dict, List, Optional, Sequence

from npubench.backends.job import Backend, Checkup, Job, Measurement, Plan, Watch, digest
from npubench.model.errors import Cancelled, SideError, SideTimeout, UsageError, explain
from npubench.model.operator import OperatorSpec
from npubench.model.records import SideResult, Status
from npubench.model.settings import Settings
from npubench.operators.loader import program_names

# What ends a side without a result, and is no bug of ours.
FAILURES = (SideError, UsageError, Cancelled, OSError, MemoryError)


def failure(result: SideResult, error: BaseException, stage: str) -> SideResult:
    if isinstance(error, Cancelled):
        return replace(result, status=Status.CANCELLED, reason="stopped by the user", stage=stage)
    status = Status.TIMEOUT if isinstance(error, SideTimeout) else Status.ERROR
    return replace(result, status=status, reason=reason_of(error), stage=stage)


def reason_of(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory: pass a smaller --size or fewer --jobs"
    return explain(error) if isinstance(error, FAILURES) else f"internal error, please report it: {error!r}"


class LocalSide:
    def __init__(self, side: str, settings: Settings) -> None:
        self._side, self._settings = side, settings.on_this_machine()
        self._opening = threading.Lock()
        self._plan: Optional[Plan] = None
        self._backend: Optional[Backend] = None

    @property
    def _toolkit(self) -> Any:
        """The module with this side's choose, open_backend, build and checkups."""
        if self._side == "npu":
            from npubench.backends.ascend import backends as npu

            return npu
        from npubench.backends.cuda import backends as cuda

        return cuda

    def plan(self, watch: Watch) -> Plan:
        with self._opening:
            if self._plan is None:
                self._plan = self._open()
            return self._plan

    def _open(self) -> Plan:
        if self._settings.choice(self._side) == "off":
            return Plan("off", f"{self._side.upper()} side off", f"--{self._side} off")
        plan: Plan = self._toolkit.choose(self._settings)
        if self._side == "cuda":
            plan = replace(plan, programs=tuple(program_names(self._settings.ops_dir)))
        try:
            backend: Backend = self._toolkit.open_backend(self._settings, plan)
        except FAILURES as error:
            return replace(plan, problem=reason_of(error))
        self._backend = backend
        return replace(plan, title=backend.title)

    def forget(self) -> None:
        self._plan = None

    def _usable(self, watch: Watch) -> Backend:
        problem = self.plan(watch).problem
        if problem or not self._backend:
            raise SideError(problem)
        return self._backend

    def _fingerprint(self, backend: Backend, operator: OperatorSpec, watch: Watch) -> str:
        return digest(self.plan(watch).backend, backend.device, backend.fingerprint(operator))

    def fingerprints(self, operators: Sequence[OperatorSpec], watch: Watch) -> Dict[str, str]:
        backend = self._usable(watch)
        return {operator.name: self._fingerprint(backend, operator, watch) for operator in operators}

    def run(self, job: Job, watch: Watch) -> Measurement:
        plan, started = self.plan(watch), time.monotonic()
        measurement = Measurement(SideResult(plan.backend, Status.SKIPPED, title=plan.title))
        if plan.backend == "off":
            return measurement
        try:
            backend = self._usable(watch)
            measurement = Measurement(replace(measurement.result, device=backend.device), False, backend.environment())
            # Taken before the run: an edit during it must not pass for the version that ran.
            fingerprint = self._fingerprint(backend, job.operator, watch)
            measurement = replace(backend.run(job, watch), environment=measurement.environment)
            result = replace(measurement.result, fingerprint=fingerprint)
        except FAILURES as error:
            result = failure(measurement.result, error, watch.stage)
        result = replace(result, host=os.uname().nodename, wall_s=round(time.monotonic() - started, 4))
        return replace(measurement, result=result)

    def build(self, operators: Sequence[OperatorSpec], watch: Watch) -> None:
        self._toolkit.build(self._settings, operators, watch)
        self.forget()

    def checkups(self, watch: Watch) -> List[Checkup]:
        return self._toolkit.checkups(self._settings)
