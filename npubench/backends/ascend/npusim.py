"""Runs users' own Ascend C programs under `npusim record`."""

import os
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping, Sequence

from npubench.backends.ascend.cann import find_cann, locate_script
from npubench.backends.ascend.private_copy import private_copy
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.profiling.recordings import CONSOLE_LOG, Recording, read_recording
from npubench.profiling.verdicts import Verdict
from npubench.system import processes
from npubench.system.progress import Progress

DEFAULT_TIMEOUT_S = 3600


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


def record(
    recorder: Recorder,
    program: str,
    folder: Path,
    settings: Settings,
    progress: Progress,
    arguments: Sequence[str] = (),
    output: str = "output",
) -> Recording:
    """Leaves the recording in `folder`, with what the program wrote to ./output and to the path `output`."""
    folder.mkdir(parents=True, exist_ok=True)
    timeout_s = settings.timeout or DEFAULT_TIMEOUT_S
    path = Path(program).resolve()
    with private_copy(path, path, arguments, output, folder) as app, open(folder / CONSOLE_LOG, "wb") as console:
        command = [recorder.path, "record", f"./{app.name}", "-s", settings.soc.capitalize(), "-o", str(folder)]
        command += ["--gen-report", *([f"--user-option={shlex.join(arguments)}"] if arguments else [])]
        listener = Progress(on_output=console.write, cancel=progress.cancel)
        outcome = processes.run(command, timeout_s, listener, cwd=str(app.parent), env=recorder.environment)
    recording = replace(read_recording(folder, settings), name=program)
    if outcome.timed_out:
        return replace(recording, verdict=Verdict.TIMEOUT, reason=f"no end within {timeout_s:g} s: raise --timeout")
    if outcome.code != 0 and recording.verdict != Verdict.FAILED and not recording.has_only_report_failed:
        said = f": {recording.reason or outcome.last_line}".rstrip(": ")
        return replace(recording, verdict=Verdict.ERROR, reason=f"it {outcome.ending}{said}")
    return recording
