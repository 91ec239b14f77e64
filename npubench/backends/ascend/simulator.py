"""Runs a job on CANN's simulator through ops-math's build.sh: on our example, or on the stock ones."""

import contextlib
import math
import os
import time
from pathlib import Path
from typing import Dict, List, Optional, Tuple

from npubench.backends.ascend import simulator_time
from npubench.backends.ascend.cann import chip_of, find_cann
from npubench.backends.ascend.cann_environment import run_environment
from npubench.backends.ascend.checkout import find_checkout, is_shell_safe
from npubench.backends.ascend.example_project import job_variables, write_overlay
from npubench.backends.ascend.package import DEFAULT_VENDOR, Package, find_package
from npubench.backends.estimate import estimate
from npubench.backends.job import Job, Measurement
from npubench.model.case import output_shape
from npubench.model.digest import digest
from npubench.model.dtypes import DTYPES
from npubench.model.errors import SideError, SideTimeout
from npubench.model.operator import OperatorSpec
from npubench.model.records import Flag, SideResult, Status
from npubench.model.settings import Settings
from npubench.model.verdict import SHOWN_OUTPUTS
from npubench.profiling import diagnoses
from npubench.profiling.log import Log, LogParser, Program
from npubench.system import processes
from npubench.system.scratch import scratch_folder, scratch_root
from npubench.system.watch import Watch

# Once the output is complete, so much silence is a hang in teardown, which takes about 2 s.
_SILENCE_BEFORE_TOTAL_S, _SILENCE_AFTER_TOTAL_S = 8.0, 3.0
_LONGEST_TEARDOWN_S = 120.0


def simulator_title(soc: str, stock: bool) -> str:
    with contextlib.suppress(SideError):
        soc = f"{soc.capitalize()} {chip_of(soc)}"
    return f"CANN SIM ({soc})" + (", stock examples" if stock else "")


class _Listener:
    """Parses the log as it comes, and notices when the result is in and only teardown is left."""

    def __init__(self, job: Job, watch: Watch) -> None:
        self.parser, self._watch, self._output = LogParser(), watch, job.output
        self._output_bytes = math.prod(output_shape(job.operator, job.shape)) * DTYPES[job.dtype].size_bytes
        self._heard = time.monotonic()
        self._completed: Optional[float] = None

    def hear(self, data: bytes) -> None:
        self._heard = time.monotonic()
        self.parser.feed(data)
        self._watch.output(data)

    def has_output(self) -> bool:
        return os.path.isfile(self._output) and os.path.getsize(self._output) == self._output_bytes

    def is_stuck_in_teardown(self) -> bool:
        now = time.monotonic()
        if self._completed is None:
            self._completed = now if self.has_output() else None
            return False
        patience_s = _SILENCE_AFTER_TOTAL_S if self.parser.has_total else _SILENCE_BEFORE_TOTAL_S
        return now - max(self._heard, self._completed) > patience_s or now - self._completed > _LONGEST_TEARDOWN_S

    def is_stuck_after_total(self) -> bool:
        """For stock examples, whose output cannot be told to be complete before the total comes."""
        return self.parser.has_total and time.monotonic() - self._heard > _SILENCE_BEFORE_TOTAL_S


class SimulatorBackend:
    def __init__(self, settings: Settings, name: str) -> None:
        self._settings, self._name = settings, name
        self._cann = find_cann(settings)
        self._cann.require_simulator(settings.soc)
        self._checkout = find_checkout(settings)
        missing = self._checkout.missing_tools(self._cann.environment)
        if missing:
            raise SideError(f"build.sh needs {' and '.join(missing)}: sudo apt install {' '.join(missing)}")
        if not is_shell_safe(scratch_root()):
            raise SideError("build.sh cannot run in a TMPDIR whose path has a space or wildcard: set another")
        self.device: Optional[str] = f"{settings.soc} simulator"
        self.title = self._title(self._package())

    def _package(self) -> Optional[Package]:
        return find_package(self._cann, self._settings)

    def _title(self, package: Optional[Package]) -> str:
        title = simulator_title(self._settings.soc, self._name == "stock")
        return title if package else f"{title}, {Flag.BUILT_IN.value}"

    def environment(self) -> Dict[str, Optional[str]]:
        package = self._package()
        return {
            "npu_device": self.device,
            "cann": self._cann.version,
            "ops_math": self._checkout.release,
            "vendor": package.vendor if package else None,
        }

    def fingerprint(self, operator: OperatorSpec) -> str:
        package = self._package()
        sources_ns = self._checkout.newest_source_ns(operator, self._name == "stock" or not operator.arity)
        return digest(self._cann.version, package and package.fingerprint(), sources_ns, self._settings.npu_clock_ghz)

    def run(self, job: Job, watch: Watch) -> Measurement:
        if job.estimate_because:
            return estimate(job, job.estimate_because)
        is_stock = self._name == "stock" or not job.inputs
        package, listener = self._package(), _Listener(job, watch)
        timeout_s = self._settings.timeout or simulator_time.default_timeout_s(
            1 << 20 if is_stock else math.prod(job.shape)
        )
        outcome = self._run_build_sh(job, is_stock, package, listener, timeout_s, watch)

        log = listener.parser.finish()
        program = log.main_program(job.operator)
        has_result = self._stock_ran(log, program, outcome) if is_stock else listener.has_output()
        if not has_result or program.ran_no_kernel or any(fault in program.signs for fault in diagnoses.FAULTS):
            raise self._failure(job.operator, package, log, program, outcome, timeout_s)
        flags, notes = self._provenance(package, job.operator)
        notes += _gaps(log, program, outcome, is_stock)
        cycles, clock_ghz = program.kernel_ticks, self._settings.npu_clock_ghz
        result = SideResult(
            "stock" if is_stock else "simulator",
            Status.RAN,
            notes=tuple(notes),
            flags=tuple(flags),
            title=self._title(package) + (", stock examples" if is_stock and self._name != "stock" else ""),
            device=self.device,
            program_s=outcome.wall_s,
            time_us=round(cycles / clock_ghz / 1e3, 4) if cycles else None,
            ticks=program.ticks,
            kernel_ticks=cycles,
            sim_time_ms=program.sim_time_ms,
            clock_ghz=clock_ghz,
            outputs=program.outputs[:SHOWN_OUTPUTS],
        )
        return Measurement(result, has_output=not is_stock)

    def _provenance(self, package: Optional[Package], operator: OperatorSpec) -> Tuple[List[Flag], List[str]]:
        if not package:
            return [Flag.BUILT_IN], []
        if self._checkout.newest_source_ns(operator) <= package.installed_ns():
            return [], []
        return [Flag.OLD_KERNEL], [
            f"this is the old kernel's result: the sources of {operator.name} are newer than the installed "
            f"package; press b, or run `build --npu simulator {operator.name}`"
        ]

    def _run_build_sh(
        self, job: Job, is_stock: bool, package: Optional[Package], listener: _Listener, timeout_s: float, watch: Watch
    ) -> processes.Outcome:
        operator = job.operator
        command = [
            "bash",
            "build.sh",
            "--run_example",
            operator.build_folders[0] if is_stock else operator.name,
            "eager",
        ]
        command += ["cust", f"--vendor_name={package.vendor}"] if package else []
        command += ["--simulator", f"--soc={self._settings.soc}"]
        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(scratch_folder()))
            if is_stock:
                folder = self._checkout.path
                stack.enter_context(self._checkout.in_use(watch))
            else:
                folder = scratch / "overlay"
                write_overlay(folder, self._checkout.path, operator)
            environment = stack.enter_context(run_environment(self._cann, package, self._settings, scratch, watch))
            environment.update({"PWD": str(folder), **({} if is_stock else job_variables(job))})
            wait = simulator_time.duration(30 if is_stock else simulator_time.expected_wait_s(math.prod(job.shape)))
            watch.enter("simulate", f"expect about {wait}")
            watch.output(f"$ {' '.join(command)}\n".encode())
            return processes.run(
                command,
                timeout_s,
                Watch(on_output=listener.hear, cancel=watch.cancel),
                cwd=str(folder),
                env=environment,
                terminal=True,
                is_done=listener.is_stuck_after_total if is_stock else listener.is_stuck_in_teardown,
            )

    @staticmethod
    def _stock_ran(log: Log, program: Program, outcome: processes.Outcome) -> bool:
        """Stock examples return 0 after most failures, so the log decides."""
        finished = outcome.code == 0 or program is not log.programs[-1]
        return not program.signs and bool(program.outputs or (finished and program.ticks))

    def _failure(
        self,
        operator: OperatorSpec,
        package: Optional[Package],
        log: Log,
        program: Program,
        outcome: processes.Outcome,
        timeout_s: float,
    ) -> SideError:
        context = diagnoses.Context(
            operator,
            self._settings.soc,
            package.vendor if package else DEFAULT_VENDOR,
            lambda: package.held_folders(self._checkout) if package else (),
            self._checkout.lacks_kernel(operator),
        )
        if outcome.timed_out and not program.signs:
            return SideTimeout(
                f"the simulator gave no result within {timeout_s:g} s: "
                "look for a hang in the kernel, or raise --timeout"
            )
        # A signal ends build.sh wherever it is, so then its last line is no clue.
        killed = outcome.ending.startswith("was killed") and not program.signs
        reason = None if killed and "SIGSEGV" not in outcome.ending else log.diagnose(program, context)
        if killed and reason and not program.started:
            reason = diagnoses.EARLY_CRASH
        if reason:
            return SideError(reason)
        if outcome.code == 0:
            return SideError("build.sh reported success, but the example computed nothing: see the log")
        return SideError(f"the example {outcome.ending} before it had a result ({log.last_line}): see the log")


def _gaps(log: Log, program: Program, outcome: processes.Outcome, is_stock: bool) -> List[str]:
    """What the reader of a result should know is missing from it."""
    notes = []
    if is_stock:
        others = ", ".join(str(other.name) for other in log.programs if other is not program)
        notes.append("a stock example on its own inputs, dtype and size, so nothing was checked")
        notes += [f"these are the figures of {program.name}; the log also has {others}"] if others else []
        notes += [diagnoses.ALL_ZEROS] if len(program.outputs) > 1 and not any(program.outputs) else []
    if outcome.code != 0 and program is not log.programs[-1]:
        notes.append(f"a later program, {log.programs[-1].name}, {outcome.ending}")
    elif outcome.code != 0:
        how = "hung" if outcome.code is None else f"crashed (it {outcome.ending})"
        notes.append(f"the simulator {how} in teardown, after the output was complete")
    if program.ticks is None:
        notes.append("the log has no Total tick line")
    if program.kernel_ticks is None:
        notes.append("the log has no block lines, so the kernel's own ticks are unknown")
    return notes
