"""Users' own Ascend C programs under `npusim record`, and the folders that it leaves."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping, Optional

from npubench.backends.ascend.cann import find_cann, locate_script
from npubench.backends.job import Watch
from npubench.model.errors import SideError, UsageError
from npubench.model.settings import Settings
from npubench.profiling.diagnoses import FAULTS, REPORT_FAILURES, Context
from npubench.profiling.log import Log, read_log
from npubench.profiling.trace import Trace, read_trace
from npubench.system import processes

DEFAULT_TIMEOUT_S = 3600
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


@dataclass(frozen=True)
class Recorder:
    path: str
    environment: Mapping[str, str]


def find_recorder(settings: Settings) -> Recorder:
    environment = find_cann(settings).environment if locate_script(settings) else os.environ
    for name in ("npusim", "cannsim"):  # cannsim is its name before August 2026
        if path := shutil.which(name, path=environment.get("PATH")):
            return Recorder(os.path.abspath(path), environment)
    raise SideError("neither npusim nor cannsim is installed: install CANN 9.0 or newer, or pass --cann-env FILE")


def record(recorder: Recorder, program: str, folder: Path, settings: Settings, watch: Watch) -> Recording:
    """Runs one program in `folder`, where ./input leads to the user's and ./output is its own."""
    (folder / "output").mkdir(parents=True)
    inputs = next(filter(Path.is_dir, (Path("input"), Path(program).parent / "input")), None)
    if inputs:
        (folder / "input").symlink_to(inputs.resolve())
    # npusim puts the program's path in a shell command, so it gets a link with a harmless name.
    link = folder / ("_".join("".join(c if c.isalnum() else " " for c in Path(program).name).split()) + ".app")
    link.symlink_to(os.path.abspath(program))
    command = [
        recorder.path,
        "record",
        f"./{link.name}",
        "-s",
        settings.soc.capitalize(),
        "-o",
        str(folder),
        "--gen-report",
    ]
    timeout_s = settings.timeout or DEFAULT_TIMEOUT_S
    with open(folder / CONSOLE_LOG, "wb") as console:
        listener = Watch(on_output=console.write, cancel=watch.cancel)
        outcome = processes.run(command, timeout_s, listener, cwd=str(folder), env=recorder.environment)
    recording = replace(read_recording(folder), name=program)
    if outcome.timed_out:
        return replace(recording, verdict="timeout", reason=f"no end within {timeout_s:g} s: raise --timeout")
    if outcome.code != 0 and recording.verdict != "failed" and recording.reason not in REPORT_FAILURES:
        said = f": {recording.reason or outcome.last_line}".rstrip(": ")
        return replace(recording, verdict="error", reason=f"it {outcome.ending}{said}")
    return recording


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
