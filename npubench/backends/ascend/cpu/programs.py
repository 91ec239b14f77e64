"""Runs a whole Ascend C program, a source with a main of its own, for `kernels`."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from npubench.backends.ascend.cpu import engine_figures, running
from npubench.backends.ascend.cpu.build import PROGRAM, Builder, has_own_main
from npubench.backends.ascend.private_copy import private_copy
from npubench.backends.cpu.compiler import find_cxx
from npubench.model import json_codec
from npubench.model.compile_options import CompileOptions
from npubench.model.errors import SideError
from npubench.model.kernel_figures import KernelFigures
from npubench.model.settings import Settings
from npubench.profiling.log import read_log
from npubench.profiling.recordings import CONSOLE_LOG, FIGURES, Recording
from npubench.profiling.verdicts import Verdict
from npubench.system.progress import Progress

DEFAULT_TIMEOUT_S = 600


def record(
    source: str,
    options: CompileOptions,
    folder: Path,
    settings: Settings,
    progress: Progress,
    arguments: Sequence[str] = (),
    output: str = "output",
) -> Recording:
    """Leaves in `folder` what the program printed, and what it wrote to ./output and to the path `output`."""
    folder.mkdir(parents=True, exist_ok=True)
    recording, timeout_s = Recording(source, str(folder)), settings.timeout or DEFAULT_TIMEOUT_S
    with open(folder / CONSOLE_LOG, "wb") as console:
        listener = Progress(on_output=console.write, cancel=progress.cancel)
        try:
            built = Builder(find_cxx(), settings.soc, probes=False).get(os.path.abspath(source), options, listener)
        except SideError as error:
            return replace(recording, verdict=Verdict.ERROR, reason=str(error))
        if not has_own_main(built):
            reason = f"it has `launch` and no main, so it is an operator's kernel: use `run {source}`"
            return replace(recording, verdict=Verdict.ERROR, reason=reason)
        with private_copy(Path(built.file(PROGRAM)), Path(source).resolve(), arguments, output, folder) as app:
            variables = engine_figures.variables(str(app.parent))
            run = running.run([str(app), *arguments], settings.soc, timeout_s, listener, variables, str(app.parent))
            found = engine_figures.read(str(app.parent), str(app), with_places=settings.trace)
    log = read_log(str(folder / CONSOLE_LOG))
    recording = replace(recording, verdict=log.main_program(None).verdict, note="; ".join(run.notes) or None, log=log)
    if run.fault:
        return replace(recording, verdict=Verdict.FAILED, reason=run.fault)
    if found:
        recording = replace(recording, figures=found.figures)
        _keep(found, folder, settings.trace)
    if run.outcome.timed_out:
        reason = f"no end within {timeout_s:g} s{run.where_it_stopped}: look for an endless loop, or raise --timeout"
        return replace(recording, verdict=Verdict.TIMEOUT, reason=reason)
    if run.outcome.code != 0 and recording.verdict != Verdict.FAILED:
        return replace(recording, verdict=Verdict.ERROR, reason=run.why_it_failed)
    return recording


def _keep(found: engine_figures.EngineFigures, folder: Path, with_trace: bool) -> None:
    """For `inspect`."""
    (folder / FIGURES).write_text(json.dumps(json_codec.encode(KernelFigures, found.figures)))
    if with_trace and (trace := found.chrome_trace()):
        (folder / "trace.json").write_text(trace)
