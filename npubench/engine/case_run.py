"""The one path of a case: inputs, a side's run, the check, and at last the record."""

import contextlib
import os
import sys
import threading
import time
from dataclasses import dataclass, replace
from typing import Dict, Mapping, Optional, Tuple

from npubench import VERSION
from npubench.backends import routing, table
from npubench.backends.ascend import simulator_time
from npubench.backends.job import Job, Kernel, Measurement, Plan, Side
from npubench.backends.local_side import LocalSide
from npubench.checking.tensors import Tensors
from npubench.engine.case_state import CaseState, SideState
from npubench.engine.resume import case_digest, with_entry_files
from npubench.model import unreached
from npubench.model.call import Call
from npubench.model.case import REFUSED_SIZE, Case
from npubench.model.digest import digest
from npubench.model.errors import Cancelled, EntryError, SideError, SideSkipped
from npubench.model.operator import Operator
from npubench.model.records import Record, SideResult
from npubench.model.request import Request
from npubench.model.settings import Settings
from npubench.model.status import SIDES, Flag, Status
from npubench.model.verdict import Element
from npubench.operators.loader import Registry
from npubench.store.logs import KeptLog, keep_trace
from npubench.system import paths
from npubench.system.files_read import joined_contents
from npubench.system.progress import Progress
from npubench.system.scratch import new_scratch_path


@dataclass(frozen=True)
class Bench:
    """What all cases of one run share."""

    request: Request
    registry: Registry
    sides: Mapping[str, Side]
    name: str

    @property
    def settings(self) -> Settings:
        return self.request.settings


class CaseRun:
    def __init__(self, bench: Bench, case: Case, also_build: Tuple[str, ...]) -> None:
        self.case, self.cancel = case, threading.Event()
        self._bench, self._also_build = bench, also_build
        self._opening = threading.Lock()
        self._opened: Optional[Tuple[Operator, Tensors]] = None
        self._call: Optional[Call] = None
        self._states = {side: SideState() for side in SIDES}
        self._worst: Tuple[Element, ...] = ()
        self._environment: Dict[str, Optional[str]] = {}

    def state(self) -> CaseState:
        python = self._opened and self._opened[0].python
        npu, cuda = self._states["npu"], self._states["cuda"]
        return CaseState(self.case, npu, cuda, self._worst, entry_files=tuple(python.paths() if python else ()))

    def skip_side(self, side: str) -> None:
        """Ends a side that was cancelled before it began."""
        never_ran = SideResult(self._bench.settings.choice(side), Status.CANCELLED)
        self.keep_side(side, never_ran.ended_by(Cancelled(), "queue"))

    def keep_side(self, side: str, result: SideResult) -> None:
        self._states[side] = SideState(result)

    def reset_side(self, side: str) -> None:
        if self._opened:
            self._opened[1].forget(side)
        self._states[side], self._worst = SideState(is_rerun=True), ()

    def run_side(self, side: str) -> None:
        log = KeptLog(self._bench.name, f"{self.case.name}.{side}")

        def on_output(data: bytes) -> None:
            log.write(data)
            self._update(side, log=log.tail)

        progress = Progress(
            lambda stage, detail: self._update(side, stage=stage, detail=detail), on_output, self.cancel
        )
        self._update(side, stage=progress.stage, started=time.monotonic())
        result = SideResult(self._bench.settings.choice(side), Status.SKIPPED)
        try:
            self._forget_saved_outputs(side)
            plan = self._bench.sides[side].plan(progress)
            self._update(side, title=plan.title)
            result = replace(result, backend=plan.backend, title=plan.title)
            if not self._bench.settings.is_off(side):
                measurement = self._measure(side, plan, progress)
                result = measurement.result
                result = self._with_entry_files(self._judge(side, measurement, progress), measurement)
                if measurement.trace:
                    result = replace(result, trace=keep_trace(self._bench.name, self.case.name, measurement.trace))
        except EntryError as error:
            skipped = SideSkipped(f"{REFUSED_SIZE}: {error}")
            result = result.ended_by(skipped if self.case.is_size_optional else error, progress.stage)
        except Exception as error:  # whatever it is, it ends this side of this case and nothing else
            result = result.ended_by(error, progress.stage)
        self._update(side, result=replace(result, log=log.close()))

    def _update(self, side: str, **changes: object) -> None:
        self._states[side] = replace(self._states[side], **changes)  # type: ignore[arg-type]

    def _forget_saved_outputs(self, side: str) -> None:
        """An earlier run's output must not pass for this one's."""
        folder = self._bench.request.save_outputs
        if folder and not self._bench.settings.is_off(side):
            with contextlib.suppress(OSError):
                os.remove(paths.output_path(folder, self.case.name, side))

    def _open(self) -> Tuple[Operator, Tensors]:
        """Both sides get the same version of the entry."""
        with self._opening:
            if not self._opened:
                operator = self._bench.registry.of_case(self.case)
                if operator.problem:
                    raise SideError(operator.problem)
                self._opened = operator, Tensors(self.case, operator, new_scratch_path(), self._bench.settings.timeout)
            return self._opened

    def _measure(self, side: str, plan: Plan, progress: Progress) -> Measurement:
        case, request, runner = self.case, self._bench.request, self._bench.sides[side]
        if case.skipped:
            raise SideSkipped(case.skipped)
        progress.enter("entry")
        operator, tensors = self._open()
        inputs = case_digest(case, operator)
        kind, kernel, settings = table.kind_of(side, plan.backend), Kernel(operator, case.variant), request.settings
        if kind.expected_wait_s and (limit := routing.exceeded_limit(kind, case.elements, settings)):
            wait = f"simulating takes {simulator_time.duration(kind.expected_wait_s(case.elements))}"
            may_skip = case.is_size_optional or operator.origin.fixes_its_sizes
            if may_skip and routing.is_estimated(limit.other, kernel, settings):
                raise SideSkipped(f"it is too large: {wait}; pass --{side} {kind.name} to run it all the same")
            kind, runner = limit.other, LocalSide(side, settings, routing.plan_of(limit.other, settings, wait))
        if not settings.via(side) and routing.is_estimated(kind, kernel, settings):
            kind = table.ESTIMATE
        job = Job(operator, case.dtype, variant=case.variant, also_build=self._also_build)
        job = replace(job, is_named=bool(request.operators or request.cases))
        has_kernel = settings.via(side) or routing.find_destination(kind, kernel, settings)
        if operator.inputs and has_kernel:
            progress.enter("inputs")
            job = replace(job, call=self._call_for(kind, tensors, progress))
            if kind.takes_tensors:
                job = replace(job, input_files=tensors.start_files(progress), results=tensors.results(side))
        is_last_side = side == next(one for one in reversed(SIDES) if not settings.is_off(one))
        if operator.inputs and request.save_inputs and is_last_side:
            tensors.save_inputs(request.save_inputs, progress)
        progress.enter("setup")
        measurement = runner.run(job, progress)
        self._environment.update(measurement.environment)
        self._update(side, kernel_files=measurement.kernel_files)
        own = measurement.result.fingerprint
        return replace(measurement, result=replace(measurement.result, fingerprint=own and digest(inputs, own)))

    def _call_for(self, kind: table.BackendKind, tensors: Tensors, progress: Progress) -> Call:
        call = tensors.call_for_an_estimate(progress) if kind is table.ESTIMATE else None
        if kind is table.ESTIMATE and not call and self._bench.settings.is_off("cuda"):
            raise SideSkipped(
                "only its large reference tells the shapes of its outputs, and an estimate computes none: "
                "leave out --cuda off, or give the entry `outputs`"
            )
        self._call = call = call or tensors.call(progress)
        return call

    def _with_entry_files(self, result: SideResult, measurement: Measurement) -> SideResult:
        """Only after the check is it known what the reference reads."""
        python = self._open()[0].python
        if not (python and result.fingerprint):
            return result
        contents = joined_contents(python.contents(), measurement.entry_files)
        fingerprint = with_entry_files(result.fingerprint, contents)
        return replace(result, fingerprint=fingerprint, entry_files=tuple(sorted(contents)))

    def _judge(self, side: str, measurement: Measurement, progress: Progress) -> SideResult:
        result, (operator, tensors) = measurement.result, self._open()
        if operator.inputs and result.status is not Status.SKIPPED:
            result = replace(result, notes=(*result.notes, *tensors.notes(progress)))
        if side == "npu" and self.case.published_us and result.status is not Status.SKIPPED:
            published = f"cann-bench measured {self.case.published_us:g} µs for its baseline on an Ascend 950PR"
            result = replace(result, notes=(*result.notes, published))
        if result.status is Status.ESTIMATE:
            return replace(result, expected=tensors.expected(progress))
        if operator.inputs and (measurement.has_output or measurement.stray_writes or measurement.fault):
            progress.enter("check", f"{self.case.elements:,} elements")
            result = tensors.check(side, result, measurement.stray_writes, measurement.fault, progress)
            if result.unreached and result.status is Status.PASS:
                result = replace(result, notes=(*result.notes, unreached.note(result.unreached, self.case)))
            if measurement.has_output and self._bench.request.save_outputs:
                progress.enter("save")
                tensors.save_outputs(side, self._bench.request.save_outputs)
            self._worst = tensors.worst()
        elif measurement.stray_writes or measurement.fault:
            reason = measurement.fault or "it wrote outside its output: add an entry to see where"
            result = replace(result, status=Status.FAIL, reason=reason, stage="check")
        if not (measurement.stale and result.status.has_result):
            return result
        if self._bench.settings.installed:
            return replace(result, flags=tuple(dict.fromkeys((*result.flags, Flag.OLD_KERNEL))))
        notes = (f"the installed kernel failed: {result.reason}",) if result.status is Status.FAIL else ()
        return replace(
            result,
            status=Status.STALE,
            reason=f"{measurement.stale} (--installed accepts the package as it is)",
            stage="package",
            notes=result.notes + notes,
        )

    def finish(self) -> CaseState:
        npu, cuda = (self._states[side].result for side in SIDES)
        assert npu and cuda
        worst, agreement = self._worst, None
        if self._opened:
            tensors = self._opened[1]
            try:
                worst, agreement = tensors.worst(), tensors.agreement()
            finally:
                tensors.remove()
        environment = {"tool": VERSION, "python": sys.version.split()[0], "command": self._bench.request.command}
        finished = round(time.time(), 3)
        record = Record(
            self.case, npu, cuda, agreement, worst, {**environment, **self._environment}, finished, self._call
        )
        return replace(self.state(), worst=worst, record=record)
