"""Runs a built program with `launch` on a job's tensors."""

from dataclasses import replace
from itertools import islice
from typing import Mapping, Optional, Tuple

from npubench.backends import manifest
from npubench.backends.ascend.cpu import engine_figures, running
from npubench.backends.cpu import branches
from npubench.backends.job import Job, Measurement
from npubench.model.call import Call
from npubench.model.errors import SideError, SideSkipped, SideTimeout
from npubench.model.kernel_figures import KernelFigures
from npubench.model.records import SideResult
from npubench.model.settings import Settings
from npubench.profiling.log import KEPT_PRINTS, LogParser
from npubench.system import processes
from npubench.system.progress import Progress
from npubench.system.scratch import scratch_folder

_LONGEST_PRINT = 500  # bytes


def measure(
    program: str,
    job: Job,
    result: SideResult,
    settings: Settings,
    progress: Progress,
    variables: Optional[Mapping[str, str]] = None,
) -> Measurement:
    """Completes `result`, which names the kernel. It is kept after an error too, so that is no exception."""
    timeout_s, printed = settings.timeout or 120 + job.call.elements / 1e6, bytearray()
    progress.enter("run")
    with scratch_folder() as folder:
        variables = {**manifest.write_manifest(job, folder), **branches.variables(folder), **(variables or {})}
        variables = {**engine_figures.variables(folder), **variables}
        run = running.run([program], settings.soc, timeout_s, processes.copying(progress, printed), variables)
        notes = (*result.notes, *run.notes)
        result = replace(result, program_s=run.outcome.wall_s, notes=notes, prints=_first_prints(printed))
        result = replace(result, unreached=branches.unreached(folder))
        if run.fault and not manifest.has_report(folder):
            return Measurement(result, fault=run.fault)
        try:
            if not run.fault:
                _raise_unless_finished(run, timeout_s)
            stray_writes = manifest.read_report(folder)
        except SideError as error:
            return Measurement(result.ended_by(error, progress.stage))
        found = None if run.fault else engine_figures.read(folder, program, with_places=settings.trace)
    result = _with_figures(result, found.figures, job.call) if found else result
    if found and found.reads_clock and result.prints:
        label = "(the clock is modelled)" if found.figures.model else "(the clock gives no real time here)"
        result = replace(result, prints=(label, *result.prints))
    trace = found.chrome_trace() if found and settings.trace else None
    return Measurement(result, has_output=True, stray_writes=stray_writes, fault=run.fault, trace=trace)


def _first_prints(start_of_output: bytearray) -> Tuple[str, ...]:
    parser = LogParser()
    parser.feed(bytes(start_of_output))
    if named_by_block := parser.finish().device_lines():
        return named_by_block
    # SIMT threads print no prefix. Here, unlike on the simulator, all that is not the engine's is the user's.
    own = (line for line in start_of_output.splitlines() if line.strip() and not running.MESSAGE.match(line))
    return tuple(line[:_LONGEST_PRINT].decode(errors="replace") for line in islice(own, KEPT_PRINTS))


def _with_figures(result: SideResult, figures: KernelFigures, call: Call) -> SideResult:
    input_bytes, output_bytes = (sum(tensor.size_bytes for tensor in part) for part in (call.inputs, call.outputs))
    work = replace(figures.work, input_bytes=input_bytes, output_bytes=output_bytes)
    return replace(result, work=work, model=figures.model, no_basis=figures.no_basis)


def _raise_unless_finished(run: running.Run, timeout_s: float) -> None:
    if run.outcome.timed_out:
        raise SideTimeout(
            f"the kernel did not end within {timeout_s:g} s{run.where_it_stopped}: "
            "look for an endless loop, raise --timeout, or pass a smaller --size"
        )
    if run.skipped:
        raise SideSkipped(run.skipped)
    if run.outcome.code != 0:
        raise SideError(run.why_it_failed)
