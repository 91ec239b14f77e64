"""Runs users' own Ascend C programs under `npusim record`."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping, Sequence

from npubench.backends.ascend.cann import find_cann, locate_script
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.profiling.diagnoses import REPORT_FAILURES
from npubench.profiling.recordings import CONSOLE_LOG, Recording, read_recording
from npubench.profiling.verdicts import Verdict
from npubench.system import processes
from npubench.system.scratch import scratch_folder
from npubench.system.watch import Watch

DEFAULT_TIMEOUT_S = 3600
_LARGEST_COPY = 1 << 25  # bytes
_RESULTS = re.compile(r"output\Z|(npusim|cannsim)_")  # of earlier runs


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
    watch: Watch,
    arguments: Sequence[str] = (),
    output: str = "output",
) -> Recording:
    """Leaves the recording in `folder`, with what the program wrote to ./output and to the path `output`."""
    folder.mkdir(parents=True, exist_ok=True)
    timeout_s = settings.timeout or DEFAULT_TIMEOUT_S
    with scratch_folder() as private, open(folder / CONSOLE_LOG, "wb") as console:
        app = _lay_out(Path(private), Path(program).resolve(), arguments, output)
        command = [recorder.path, "record", f"./{app.name}", "-s", settings.soc.capitalize(), "-o", str(folder)]
        command += ["--gen-report", *([f"--user-option={shlex.join(arguments)}"] if arguments else [])]
        listener = Watch(on_output=console.write, cancel=watch.cancel)
        outcome = processes.run(command, timeout_s, listener, cwd=str(app.parent), env=recorder.environment)
        for name in ("output", output):
            if (app.parent / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(str(app.parent / name), folder / name)
    recording = replace(read_recording(folder, settings), name=program)
    if outcome.timed_out:
        return replace(recording, verdict=Verdict.TIMEOUT, reason=f"no end within {timeout_s:g} s: raise --timeout")
    if outcome.code != 0 and recording.verdict != Verdict.FAILED and recording.reason not in REPORT_FAILURES:
        said = f": {recording.reason or outcome.last_line}".rstrip(": ")
        return replace(recording, verdict=Verdict.ERROR, reason=f"it {outcome.ending}{said}")
    return recording


def _lay_out(private: Path, program: Path, arguments: Sequence[str], output: str) -> Path:
    """Copies the program and its neighbours, and returns the copy.

    Huawei's samples run gen_data.py and keep their tensors in the current folder, or beside their own executable.
    In a copy, variants that run at once do not meet, and the user's files stay as they are.
    """
    own, written = private / (program.parent.name or "root"), Path(os.path.normpath(output)).parts[0]
    for name in ("output", Path(output).parent):
        (own / name).mkdir(parents=True, exist_ok=True)
    for entry in program.parent.parent.glob("*"):  # for paths such as ../scripts and $ORIGIN/../lib
        if entry.name != own.name:
            (private / entry.name).symlink_to(entry)
    here = Path.cwd()
    named = {word.rpartition("=")[2].partition("/")[0] for word in arguments}
    from_here = [path for path in here.glob("*") if path.name in {"scripts", *named} or path.suffix == ".py"]
    for entry in (here / "input", *program.parent.glob("*"), *from_here):
        copy = own / entry.name
        if not os.path.exists(entry) or copy.exists() or entry.name == written or _RESULTS.match(entry.name):
            continue
        if entry.name in ("input", "scripts") and entry.is_dir():
            shutil.copytree(entry, copy, copy_function=_copy_if_small, ignore_dangling_symlinks=True)
        else:
            _copy_if_small(str(entry), str(copy))
    for golden in (*program.parent.glob("output/golden*"), *here.glob("output/golden*")):  # gen_data.py puts it there
        if golden.is_file() and own / "output" / golden.name != own / output:
            shutil.copyfile(golden, own / "output" / golden.name)
    # npusim puts the program's path in a shell command, so it gets a harmless name.
    return Path(shutil.copy(program, own / (re.sub(r"\W", "_", program.name) + ".app")))


def _copy_if_small(source: str, copy: str) -> None:
    """Folders and other programs are linked too."""
    if os.path.isfile(source) and os.access(source, os.R_OK) and os.path.getsize(source) <= _LARGEST_COPY:
        with open(source, "rb") as file:
            if file.read(4) != b"\x7fELF":
                shutil.copy(source, copy)
                return
    os.symlink(os.path.abspath(source), copy)
