"""Reads the folders that `npusim record` and `msprof op` leave."""

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from npubench.model.errors import UsageError
from npubench.profiling.diagnoses import FAULTS, Context
from npubench.profiling.log import Log, read_log
from npubench.profiling.trace import Trace, read_trace

CONSOLE_LOG = "console.log"


@dataclass(frozen=True)
class Recording:
    name: str
    folder: str
    verdict: Optional[str] = None  # passed, failed, error or timeout; None if nothing was checked
    reason: Optional[str] = None
    kernel_ticks: Optional[int] = None
    trace: Optional[Trace] = None
    log: Optional[Log] = None


def read_recording(folder: Path) -> Recording:
    own_logs = sorted(path for name in ("npusim.log", "cannsim.log") for path in folder.rglob(name))
    if len(own_logs) > 1:
        raise UsageError(f"{folder} holds {len(own_logs)} recordings: name their folders, such as {own_logs[0].parent}")
    logs = [read_log(str(path)) for path in (*own_logs, folder / CONSOLE_LOG) if path.is_file()]
    traces = sorted(folder.rglob("trace_core0.json")) or sorted(folder.rglob("trace*.json"))
    if not logs and not traces:
        raise UsageError(f"{folder} has no npusim.log, cannsim.log or trace_core0.json: name a record folder")
    programs = [(log, log.main_program(None)) for log in logs]
    verdicts = {program.verdict for _, program in programs}
    reasons = [log.diagnose(program, Context()) for log, program in programs]
    if any(fault in program.signs for _, program in programs for fault in FAULTS):
        verdicts = {"error"}
    trace = None
    try:
        trace = read_trace(str(traces[0])) if traces else None
    except UsageError as error:
        reasons.append(str(error))
    if not traces and not any(program.launches for _, program in programs):
        reasons.append("its log has no kernel launch, and there is no trace")
    if len(traces) > 1:
        reasons.append(f"of {len(traces)} traces, only {traces[0].relative_to(folder)} was read")
    return Recording(
        str(folder),
        str(folder),
        verdict=next((verdict for verdict in ("error", "failed", "passed") if verdict in verdicts), None),
        reason=next(filter(None, reasons), None),
        kernel_ticks=next((program.kernel_ticks for _, program in programs if program.kernel_ticks), None),
        trace=trace,
        log=logs[0] if logs else None,
    )
