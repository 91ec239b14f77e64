"""Runs a whole Ascend C program, a source with a main of its own, for `kernels`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from npubench.backends.ascend.cpu import running
from npubench.backends.ascend.cpu.build import PROGRAM, Builder, has_own_main
from npubench.backends.ascend.private_copy import private_copy
from npubench.backends.cpu.compiler import find_cxx
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError
from npubench.model.settings import Settings
from npubench.profiling.log import read_log
from npubench.profiling.recordings import CONSOLE_LOG, Recording
from npubench.profiling.verdicts import Verdict
from npubench.system.watch import Watch

DEFAULT_TIMEOUT_S = 600


def record(
    source: str,
    options: CompileOptions,
    folder: Path,
    settings: Settings,
    watch: Watch,
    arguments: Sequence[str] = (),
    output: str = "output",
) -> Recording:
    """Leaves in `folder` what the program printed, and what it wrote to ./output and to the path `output`."""
    folder.mkdir(parents=True, exist_ok=True)
    recording, timeout_s = Recording(source, str(folder)), settings.timeout or DEFAULT_TIMEOUT_S
    with open(folder / CONSOLE_LOG, "wb") as console:
        listener = Watch(on_output=console.write, cancel=watch.cancel)
        try:
            built = Builder(find_cxx(), settings.soc, probes=False).get(os.path.abspath(source), options, listener)
        except SideError as error:
            return replace(recording, verdict=Verdict.ERROR, reason=str(error))
        if not has_own_main(built):
            reason = f"it has `launch` and no main, so it is an operator's kernel: use `run {source}`"
            return replace(recording, verdict=Verdict.ERROR, reason=reason)
        with private_copy(Path(built.file(PROGRAM)), Path(source).resolve(), arguments, output, folder) as app:
            run = running.run([str(app), *arguments], settings.soc, timeout_s, listener, cwd=str(app.parent))
    log = read_log(str(folder / CONSOLE_LOG))
    recording = replace(recording, verdict=log.main_program(None).verdict, note="; ".join(run.notes) or None, log=log)
    if run.fault:
        return replace(recording, verdict=Verdict.FAILED, reason=run.fault)
    if run.outcome.timed_out:
        reason = f"no end within {timeout_s:g} s{run.where_it_stopped}: look for an endless loop, or raise --timeout"
        return replace(recording, verdict=Verdict.TIMEOUT, reason=reason)
    if run.outcome.code != 0 and recording.verdict != Verdict.FAILED:
        return replace(recording, verdict=Verdict.ERROR, reason=run.why_it_failed)
    return recording
