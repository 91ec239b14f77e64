"""Reads the folders that `npusim record` and `msprof op` leave."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Tuple

from npubench.model import json_codec
from npubench.model.errors import UsageError
from npubench.model.kernel_figures import KernelFigures, Model
from npubench.model.settings import Settings
from npubench.profiling import msprof
from npubench.profiling.diagnoses import FAULTS, Context, first_sign
from npubench.profiling.log import Log, read_log
from npubench.profiling.trace import Trace, read_trace
from npubench.profiling.verdicts import Verdict, worst

CONSOLE_LOG = "console.log"
FIGURES = "figures.json"  # of a program on the CPU engine


@dataclass(frozen=True)
class Recording:
    name: str
    folder: str
    verdict: Optional[Verdict] = None  # None if nothing was checked
    reason: Optional[str] = None  # of a failure
    note: Optional[str] = None
    kernel_ticks: Optional[int] = None
    trace: Optional[Trace] = None
    log: Optional[Log] = None
    durations: Tuple[msprof.Duration, ...] = ()
    figures: Optional[KernelFigures] = None
    has_only_report_failed: bool = False  # npusim's last step, which makes the trace

    @property
    def model(self) -> Optional[Model]:
        return self.figures.model if self.figures else None

    @property
    def is_sound(self) -> bool:
        return self.verdict in (None, Verdict.PASSED)


def read_recording(folder: Path, settings: Settings) -> Recording:
    own_logs = sorted(path for name in ("npusim.log", "cannsim.log") for path in folder.rglob(name))
    runs = own_logs if len(own_logs) > 1 else sorted(folder.glob("OPPROF_*/*"))
    if len({path.parent for path in runs}) > 1:
        raise UsageError(f"{folder} holds several recordings: name their folders, such as {runs[0].parent}")
    logs = [read_log(str(path)) for path in (*own_logs, folder / CONSOLE_LOG) if path.is_file()]
    traces = sorted(folder.rglob("trace*.json"), key=lambda path: (not _is_of_core_0(path), path))
    tables = sorted(folder.rglob("OpBasicInfo*.csv"))
    if not (logs or traces or tables):
        raise UsageError(
            f"{folder} has no npusim.log, cannsim.log, trace or OpBasicInfo.csv: name a folder of npusim or msprof"
        )
    programs = [(log, log.main_program(None)) for log in logs]
    verdicts = [program.verdict for _, program in programs]
    reasons = [log.diagnose(program, Context(soc=settings.soc)) for log, program in programs]
    if any(fault in program.signs for _, program in programs for fault in FAULTS):
        verdicts.append(Verdict.ERROR)
    causes = [sign for _, program in programs if (sign := first_sign(program.signs))]
    trace = None
    try:
        clock_ghz = msprof.clock_ghz(settings, next((log.part for log in logs if log.part), None))
        trace = read_trace(str(traces[0]), clock_ghz) if traces else None
    except UsageError as error:
        reasons.append(str(error))
    figures = _read_figures(folder / FIGURES)
    if not (traces or tables or figures or any(program.launches for _, program in programs)):
        reasons.append("its log has no kernel launch, and there is no trace")
    return Recording(
        str(folder),
        str(folder),
        verdict=worst(verdicts),
        reason=next(filter(None, reasons), None),
        note=f"of {len(traces)} traces, this is {traces[0].relative_to(folder)}" if len(traces) > 1 else None,
        kernel_ticks=next((program.kernel_ticks for _, program in programs if program.kernel_ticks), None),
        trace=trace,
        figures=figures,
        log=logs[0] if logs else None,
        has_only_report_failed=bool(causes) and all(cause.is_about_report for cause in causes),
        durations=tuple(duration for path in tables for duration in msprof.read_table(str(path))),
    )


def _read_figures(path: Path) -> Optional[KernelFigures]:
    try:
        return json_codec.decode(KernelFigures, json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):  # another program's file may have that name
        return None


def _is_of_core_0(trace: Path) -> bool:
    return trace.name == "trace_core0.json" or trace.parent.name.startswith("core0.")
