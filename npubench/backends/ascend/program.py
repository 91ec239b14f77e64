"""Runs an ACL program on its target, and turns what it printed into a result or a diagnosis."""

import contextlib
import re
import shlex
import signal
import time
from dataclasses import dataclass, replace
from typing import Callable, Dict, List, Mapping, NoReturn, Optional, Sequence

from npubench.backends import manifest
from npubench.backends.ascend import padding, simulator_time
from npubench.backends.ascend.target import Target
from npubench.backends.job import Job, Measurement
from npubench.backends.timing import with_times
from npubench.model.errors import SideError, SideTimeout
from npubench.model.records import SideResult
from npubench.model.status import Status
from npubench.profiling import diagnoses
from npubench.profiling.log import Log, LogParser, Program
from npubench.system import processes
from npubench.system.progress import Progress
from npubench.system.scratch import scratch_folder

# Once the work is complete, so much silence is a hang in teardown, which takes about 2 s.
_SILENCE_BEFORE_TOTAL_S, _SILENCE_AFTER_TOTAL_S = 8.0, 3.0
_LONGEST_TEARDOWN_S = 120.0
_UNSIMULATED_TIMEOUT_S = 600.0
_LATER_CALL_DIFFERS = 70  # the exit code of ops/harness/later_calls.h
_SEGFAULT = "Segmentation fault"
_CRASH = re.compile(rf"\d+ ({_SEGFAULT}|Aborted|Bus error|Killed|Illegal instruction)")  # as bash reports it


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    folder: str  # a scratch folder: the simulator writes hundreds of files into it
    environment: Mapping[str, str]


class Listener:
    """Parses the log as it comes, and notices when the work is complete and only teardown is left."""

    def __init__(self, progress: Progress, is_complete: Callable[["Listener"], bool]) -> None:
        self.parser, self.progress, self._is_complete = LogParser(), progress, is_complete
        self.figures: Dict[str, float] = {}
        self._unfinished_line = b""
        self._heard = time.monotonic()
        self._completed: Optional[float] = None

    def hear(self, data: bytes) -> None:
        self._heard = time.monotonic()
        self.parser.feed(data)
        lines, _, self._unfinished_line = (self._unfinished_line[-200:] + data).rpartition(b"\n")
        if b"NPU_" in lines or b"KERNEL_" in lines:
            self.figures.update(manifest.read_figures(lines.decode(errors="replace")))
        self.progress.output(data)

    def is_stuck_in_teardown(self) -> bool:
        now = time.monotonic()
        if not self._is_complete(self):
            self._completed = None
            return False
        self._completed = self._completed or now
        patience_s = _SILENCE_AFTER_TOTAL_S if self.parser.has_total else _SILENCE_BEFORE_TOTAL_S
        return now - max(self._heard, self._completed) > patience_s or now - self._completed > _LONGEST_TEARDOWN_S


@dataclass(frozen=True)
class Run:
    target: Target
    outcome: processes.Outcome
    log: Log
    timeout_s: float

    def fail(self, program: Program, context: diagnoses.Context) -> NoReturn:
        outcome, is_simulated = self.outcome, self.target.is_simulated
        if program.signs:
            said = re.search(r"CANN says: \S.{0,300}", outcome.text)
            raise SideError(f"{self.log.diagnose(program, context)}{'. ' + said[0] if said else ''}")
        manifest.raise_if_stopped(outcome.text)
        if outcome.timed_out:
            raise SideTimeout(
                f"the {self.target.kind.label} gave no result within {self.timeout_s:g} s: "
                "look for a hang in the kernel, or raise --timeout"
            )
        # A signal ends build.sh wherever it is, so then its last line is no clue. ops-nn's goes on, and hides it.
        crash = _CRASH.search(outcome.text)
        is_killed = outcome.killing_signal is not None
        ending = f"crashed ({crash[1]})" if crash and not is_killed else outcome.ending
        is_segfault = outcome.killing_signal is signal.SIGSEGV if is_killed else crash and crash[1] == _SEGFAULT
        if is_simulated and not program.started and is_segfault:
            raise SideError(diagnoses.EARLY_CRASH)
        reason = None if is_killed or crash else self.log.diagnose(program, context)
        if not reason and outcome.code == 0:
            reason = "the program reported success, but computed nothing: see the log"
        raise SideError(reason or f"the program {ending} before it had a result ({self.log.last_line}): see the log")

    def result(self, program: Program) -> SideResult:
        target, notes = self.target, []
        if self.outcome.code != 0 and program is self.log.programs[-1]:
            how = "hung" if self.outcome.code is None else f"crashed (it {self.outcome.ending})"
            notes.append(f"the {'simulator' if target.is_simulated else 'program'} {how} in teardown, "
                         "after the output was complete")  # fmt: skip
        result = SideResult(target.kind.name, Status.RAN, title=target.title, device=target.device)
        result = replace(result, program_s=self.outcome.wall_s, prints=self.log.device_lines())
        if target.is_simulated:
            cycles, clock_ghz = program.kernel_ticks, target.settings.clock_ghz
            time_us = round(cycles / clock_ghz / 1e3, 4) if cycles else None
            result = replace(result, ticks=program.ticks, kernel_ticks=cycles, time_us=time_us)
            result = replace(result, sim_time_ms=program.sim_time_ms, clock_ghz=clock_ghz)
            if program.ticks is None:
                notes.append("the log has no Total tick line")
            if cycles is None:
                notes.append("the log has no block lines, so the kernel's own ticks are unknown")
        return replace(result, notes=tuple(notes))


def execute(target: Target, command: Command, listener: Listener, expected_s: float, timeout_s: float) -> Run:
    progress, timeout_s = listener.progress, target.settings.timeout or timeout_s
    environment = {name: value for name, value in command.environment.items() if name != "NPUBENCH_CARD"}
    with target.card.held(environment, progress) if target.card else contextlib.nullcontext(environment) as environment:
        if target.is_simulated:
            progress.enter("simulate", f"expect about {simulator_time.duration(expected_s)}")
        else:
            progress.enter("run")
        progress.output(f"$ {shlex.join(command.words)}\n".encode(errors="replace"))
        outcome = processes.run(
            command.words,
            timeout_s,
            Progress(on_output=listener.hear, cancel=progress.cancel),
            cwd=command.folder,
            env={**environment, "PWD": command.folder},
            terminal=True,
            is_done=listener.is_stuck_in_teardown,
        )
    return Run(target, outcome, listener.parser.finish(), timeout_s)


def run_program(
    job: Job, target: Target, command: Command, context: diagnoses.Context, progress: Progress
) -> Measurement:
    """For a program on ops/ascend/host.h."""
    with scratch_folder() as folder:

        def is_complete(listener: Listener) -> bool:
            is_timed = not target.card or "KERNEL_SAMPLES" in listener.figures
            return manifest.has_report(folder) and (is_timed or bool(manifest.read_report(folder)))

        listener = Listener(progress, is_complete)
        command = replace(command, environment={**command.environment, **manifest.write_manifest(job, folder)})
        elements = job.call.elements
        timeout_s = simulator_time.default_timeout_s(elements) if target.is_simulated else _UNSIMULATED_TIMEOUT_S
        run = execute(target, command, listener, simulator_time.expected_wait_s(elements), timeout_s)
        program = run.log.programs[-1]
        if target.card and run.outcome.code == _LATER_CALL_DIFFERS and manifest.has_report(folder):
            result = SideResult(target.kind.name, Status.RAN, title=target.title, device=target.device)
            said = run.outcome.text.rpartition("ERROR: ")[2].partition("\n")[0]
            return Measurement(result, has_output=True, fault=said or "a later launch gave other outputs")
        if not is_complete(listener) or program.ran_no_kernel or any(s in program.signs for s in diagnoses.FAULTS):
            run.fail(program, context)
        stray_writes, notes = manifest.read_report(folder), padding.notes(folder)
    result = _timed(run.result(program), job, listener.figures) if target.card else run.result(program)
    return Measurement(replace(result, notes=(*result.notes, *notes)), has_output=True, stray_writes=stray_writes)


def _timed(result: SideResult, job: Job, figures: Dict[str, float]) -> SideResult:
    result = with_times(result, replace(manifest.times_of(figures, "NPU"), traffic_bytes=job.call.traffic_bytes))
    notes: List[str] = []
    if figures.get("NPU_REPEATABLE") == 0:
        notes.append("CANN cannot repeat this call's executor, so each timed launch also planned the call on the host")
    if result.prints:
        notes.append("the kernel prints, and its times include that")
    return replace(result, notes=(*result.notes, *notes))
