"""Runs users' own Ascend C programs under `npusim record`."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping

from npubench.backends.ascend.cann import find_cann, locate_script
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.profiling.diagnoses import REPORT_FAILURES
from npubench.profiling.recordings import CONSOLE_LOG, Recording, read_recording
from npubench.system import processes
from npubench.system.watch import Watch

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
