"""`kernels`: ranks the user's own Ascend C programs."""

import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import List, Optional, Sequence

from npubench.backends.ascend import npusim
from npubench.backends.ascend.cpu import programs
from npubench.checking.golden import check_against_golden
from npubench.checking.tensor_files import TensorFile
from npubench.cli import console
from npubench.model.compile_options import CompileOptions
from npubench.model.dtypes import parse_dtype
from npubench.model.errors import UsageError
from npubench.profiling.recording_ranking import Scope, rank_recordings
from npubench.profiling.recordings import Recording
from npubench.profiling.verdicts import Verdict
from npubench.reports import model_words
from npubench.reports.inspection import ranking_facts, ranking_table
from npubench.store import logs
from npubench.system import paths
from npubench.system.paths import new_run_name, safe_file_name
from npubench.system.progress import Progress

_MOST_KEPT_RUNS = 10


def main(arguments: Namespace) -> int:
    golden = _validate(arguments)
    options, progress = _compile_options(arguments), Progress()
    recorder = None if _are_sources(arguments.programs) else npusim.find_recorder(arguments.settings)
    logs.prune("recordings", _MOST_KEPT_RUNS)
    kept = Path(paths.state("recordings", new_run_name()))
    console.notice(f"recording {len(arguments.programs)} program(s) in {kept}")

    def run(number: int, program: str) -> Recording:
        folder = kept / f"{number}-{safe_file_name(Path(program).name).replace(' ', '_')}"
        where = (folder, arguments.settings, progress, arguments.program_arguments, arguments.output or "output")
        recording = npusim.record(recorder, program, *where) if recorder else programs.record(program, options, *where)
        if golden and recording.is_sound:
            reason = check_against_golden(
                str(folder / arguments.output), golden, arguments.rtol, arguments.atol, arguments.max_ulp
            )
            recording = replace(
                recording, verdict=Verdict.FAILED if reason else Verdict.PASSED, reason=reason or recording.reason
            )
        verdict = recording.verdict.value if recording.verdict else "unchecked"
        console.notice(f"[{number}/{len(arguments.programs)}] {program}: {verdict}")
        return recording

    with ThreadPoolExecutor(arguments.settings.jobs) as pool:
        try:
            recordings = list(pool.map(run, range(1, len(arguments.programs) + 1), arguments.programs))
        finally:
            progress.cancel.set()
    return show_ranking(recordings, arguments)


def _are_sources(names: Sequence[str]) -> bool:
    kinds = {name.endswith(".asc") for name in names}
    if len(kinds) > 1:
        raise UsageError(".asc sources run on the CPU and built programs on the simulator: rank one kind at a time")
    return kinds.pop()


def _compile_options(arguments: Namespace) -> CompileOptions:
    if (arguments.includes or arguments.defines) and not _are_sources(arguments.programs):
        raise UsageError("-I and -D are for .asc sources, and these programs are built already")
    for folder in arguments.includes:
        if not os.path.isdir(folder):
            raise UsageError(f"-I {folder} is no folder: check its path")
    return CompileOptions(tuple(map(os.path.abspath, arguments.includes)), tuple(arguments.defines))


def _validate(arguments: Namespace) -> Optional[TensorFile]:
    if arguments.settings.via("npu"):
        raise UsageError("kernels does not take --npu-via: run it on the machine that has the programs")
    for program in arguments.programs:
        if program.endswith(".asc"):
            if not os.path.isfile(program):
                raise UsageError(f"{program} is no file: check its path")
        elif not (os.path.isfile(program) and os.access(program, os.X_OK)):
            raise UsageError(f"{program} is no program: build it first, and check its path and mode")
    if bool(arguments.golden) != bool(arguments.output):
        raise UsageError("--golden and --output go together: the right values, and the file that each program writes")
    if arguments.output and (
        os.path.isabs(arguments.output) or os.path.normpath(arguments.output).split("/")[0] in (".", "..", "input")
    ):
        raise UsageError("--output must lie in each program's own folder: give a path such as output/output.bin")
    return TensorFile(arguments.golden, parse_dtype(arguments.dtype)) if arguments.golden else None


def _without_common_folder(recordings: Sequence[Recording]) -> List[Recording]:
    """Long paths would push the figures off the terminal."""
    wholes = [os.path.abspath(recording.name) for recording in recordings]
    common = os.path.commonpath([os.path.dirname(path) for path in wholes])
    return [replace(recording, name=os.path.relpath(path, common)) for recording, path in zip(recordings, wholes)]


def show_ranking(recordings: Sequence[Recording], arguments: Namespace) -> int:
    if (arguments.format or "table") == "table":
        recordings = _without_common_folder(recordings)
    figure, places = rank_recordings(recordings, Scope(arguments.rank))
    facts = ranking_facts(places, recordings[0])
    console.emit_table(ranking_table(facts), facts, arguments)
    best = places[0].subject
    for hint in model_words.hints(best.model) if best.is_sound else ():
        console.notice(f"hint for {best.name}: {hint}")
    if any(place.rank for place in places):
        kind = "Modelled" if any(recording.figures for recording in recordings) else "Simulated"
        console.notice(f"{kind} figures, ranked by {figure.name}; the change is against {recordings[0].name}.")
    return int(not all(recording.is_sound for recording in recordings))
