"""The one path of a case: inputs, a side's run, the check, and at last the record."""

import contextlib
import os
import platform
import threading
import time
from dataclasses import dataclass, replace
from typing import Dict, Mapping, Optional, Tuple

from npubench import VERSION
from npubench.backends.ascend import simulator_time
from npubench.backends.job import COMPUTING_BACKENDS, Job, Plan, Side
from npubench.backends.local_side import failure
from npubench.checking.tensors import Tensors
from npubench.engine.progress import CaseProgress, SideProgress
from npubench.engine.resume import case_digest
from npubench.model.case import Case
from npubench.model.digest import digest
from npubench.model.errors import Cancelled
from npubench.model.records import SIDES, Record, SideResult, Status
from npubench.model.settings import Settings
from npubench.model.verdict import Element
from npubench.operators.loader import Registry
from npubench.store.logs import KeptLog
from npubench.system.paths import output_path
from npubench.system.scratch import new_scratch_path
from npubench.system.watch import Watch


@dataclass(frozen=True)
class Bench:
    """What all cases of one run share."""

    settings: Settings
    registry: Registry
    sides: Mapping[str, Side]
    name: str
    command: str
    save_outputs: Optional[str] = None


def is_too_slow(case: Case, settings: Settings, npu: Plan) -> bool:
    return settings.npu == "auto" and npu.backend == "simulator" and case.elements > simulator_time.LARGEST_UNASKED


class CaseRun:
    def __init__(self, bench: Bench, case: Case, also_build: Tuple[str, ...]) -> None:
        operator = bench.registry[case.op]
        self.case, self.cancel = case, threading.Event()
        self._bench, self._operator, self._also_build = bench, operator, also_build
        self._tensors = Tensors(case, operator, new_scratch_path())
        self._progress = {side: SideProgress() for side in SIDES}
        self._worst: Tuple[Element, ...] = ()
        self._environment: Dict[str, Optional[str]] = {}

    def progress(self) -> CaseProgress:
        return CaseProgress(self.case, self._progress["npu"], self._progress["cuda"], self._worst)

    def skip_side(self, side: str) -> None:
        """Ends a side that was cancelled before it began."""
        never_ran = SideResult(self._bench.settings.choice(side), Status.CANCELLED)
        self._progress[side] = SideProgress(failure(never_ran, Cancelled(), "queue"))

    def run_side(self, side: str) -> None:
        log = KeptLog(self._bench.name, f"{self.case.name}.{side}")

        def update(**changes: object) -> None:
            self._progress[side] = replace(self._progress[side], **changes)  # type: ignore[arg-type]

        def on_output(data: bytes) -> None:
            log.write(data)
            update(log=log.tail)

        watch = Watch(lambda stage, detail: update(stage=stage, detail=detail), on_output, self.cancel)
        update(stage=watch.stage, started=time.monotonic())
        result = SideResult(self._bench.settings.choice(side), Status.ERROR)
        saved = self._bench.save_outputs and output_path(self._bench.save_outputs, self.case.name, side)
        try:
            plan = self._bench.sides[side].plan(watch)
            update(title=plan.title)
            result = replace(result, backend=plan.backend, title=plan.title)
            inputs = case_digest(self.case, self._operator)
            job = self._job(side, plan, watch)
            measurement = self._bench.sides[side].run(job, watch)
            self._environment.update(measurement.environment)
            result = measurement.result
            result = replace(result, fingerprint=result.fingerprint and digest(inputs, result.fingerprint))
            if result.status is Status.ESTIMATE:
                result = replace(result, expected=self._tensors.expected(watch.checkpoint))
            if measurement.has_output:
                watch.enter("check", f"{self.case.elements:,} elements")
                result = self._tensors.check(side, result, watch.checkpoint)
                if saved:
                    watch.enter("save")
                    self._tensors.save(side, saved)
                self._worst = self._tensors.worst()
        except Exception as error:  # whatever it is, it ends this side of this case and nothing else
            result = failure(result, error, watch.stage)
        if saved and result.status in (Status.ERROR, Status.TIMEOUT):
            with contextlib.suppress(OSError):  # an earlier run's output must not pass for this one's
                os.remove(saved)
        update(result=replace(result, log=log.close()))

    def _job(self, side: str, plan: Plan, watch: Watch) -> Job:
        job = Job(self._operator, self.case.dtype, self.case.shape, also_build=self._also_build)
        if side == "npu" and is_too_slow(self.case, self._bench.settings, plan):
            wait = simulator_time.duration(simulator_time.expected_wait_s(self.case.elements))
            return replace(job, estimate_because=f"simulating takes {wait}")
        if plan.backend not in COMPUTING_BACKENDS or plan.problem or not self._operator.arity:
            return job
        watch.enter("inputs")
        job = replace(job, inputs=self._tensors.inputs(watch.checkpoint), output=self._tensors.output(side))
        watch.enter("setup")
        return job

    def finish(self) -> CaseProgress:
        npu, cuda = (self._progress[side].result for side in SIDES)
        assert npu and cuda
        environment = {"tool": VERSION, "python": platform.python_version(), "command": self._bench.command}
        try:
            worst, agreement = self._tensors.worst(), self._tensors.agreement()
        finally:
            self._tensors.remove()
        record = Record(
            self.case, npu, cuda, agreement, worst, {**environment, **self._environment}, round(time.time(), 3)
        )
        return replace(self.progress(), worst=worst, record=record)
