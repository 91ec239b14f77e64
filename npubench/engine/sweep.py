"""Puts together what a run needs: its sides, its results file and its scheduler."""

import contextlib
import os
import shlex
from argparse import Namespace
from dataclasses import dataclass
from typing import Iterator

from npubench.backends.remote.client import open_sides
from npubench.engine.case_run import Bench
from npubench.engine.scheduler import Scheduler
from npubench.model.errors import UsageError
from npubench.operators.loader import Registry
from npubench.store.results import ResultsFile, saved_runs
from npubench.system.paths import new_run_name


@dataclass(frozen=True)
class Assembly:
    bench: Bench
    results: ResultsFile
    scheduler: Scheduler


@contextlib.contextmanager
def assembled(arguments: Namespace, registry: Registry) -> Iterator[Assembly]:
    chosen = arguments.results
    if arguments.resume and not chosen:
        chosen = next(iter(saved_runs()), None)
        if not chosen:
            raise UsageError("there is no run to resume: name its file with --results")
    if arguments.settings.npu == arguments.settings.cuda == "off":
        raise UsageError("both sides are off, so there is nothing to run: leave out --npu off or --cuda off")
    if arguments.save_outputs:
        os.makedirs(arguments.save_outputs, exist_ok=True)
    settings = arguments.settings
    bench = Bench(
        settings,
        registry,
        open_sides(settings),
        new_run_name(),
        shlex.join(arguments.command_line),
        arguments.save_outputs,
    )
    with contextlib.closing(ResultsFile(chosen)) as results, contextlib.closing(Scheduler(bench, results)) as scheduler:
        yield Assembly(bench, results, scheduler)
