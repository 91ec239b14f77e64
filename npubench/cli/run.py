"""`run`: a sweep without the screen."""

import os
import shutil
import time
from argparse import Namespace
from typing import Mapping, Optional, Sequence

from npubench.backends.ascend import simulator_time
from npubench.cases.flags import chosen_cases
from npubench.cli import console
from npubench.engine.case_state import CaseState
from npubench.engine.registry import open_registry
from npubench.engine.sweep import Observer, opened
from npubench.model.case import Case
from npubench.model.records import Record
from npubench.model.request import Request
from npubench.model.status import SIDES, Status
from npubench.reports import figures, summary
from npubench.reports.comparison import compare
from npubench.reports.comparison_formats import verdict_lines
from npubench.reports.formats import FORMATS, brief_table
from npubench.store.history import History
from npubench.store.results import read_results
from npubench.store.time_change import DEFAULT_THRESHOLD, Change, Speed, change_of

_SIZE_WITHOUT_TERMINAL = (100, 24)


def main(arguments: Namespace) -> int:
    return run(arguments.request, arguments.format or "table", arguments.ascii, arguments.common, arguments.verbose)


def run(
    request: Request, form: str = "table", ascii_only: bool = False, common_only: bool = False, is_verbose: bool = False
) -> int:
    registry = open_registry(request.settings, request.operators)
    cases = chosen_cases(request, registry, console.notice)
    baseline = read_results(request.baseline).records if request.baseline else None
    observer = _Observer(request.baseline, streams=form == "jsonl")
    is_interrupted = False
    with opened(request, registry) as sweep:
        try:
            sweep.run(cases, observer)
        except KeyboardInterrupt:
            is_interrupted = True
            console.notice(f"interrupted: add `--resume --results {sweep.results.path}` to carry on")
    records = sweep.records(cases)
    if records and form == "table" and not is_verbose:
        console.emit(brief_table(records, shutil.get_terminal_size(_SIZE_WITHOUT_TERMINAL).columns), form, ascii_only)
    elif records and form != "jsonl":
        console.emit(FORMATS[form](records), form, ascii_only)
    if records:
        logs = [os.path.dirname(log) for record in records for log in (record.npu.log, record.cuda.log) if log]
        places = [f"results: {sweep.results.path}", *(f"logs: {folder}" for folder in sorted(set(logs))[-1:])]
        console.notice("\n".join(places if form == "table" else [*places, summary.totals(records)]))
    return 130 if is_interrupted else _exit_code(records, baseline, common_only)


def _exit_code(records: Sequence[Record], baseline: Optional[Sequence[Record]], common_only: bool) -> int:
    statuses = {record.side(side).status for record in records for side in SIDES}
    has_failed = any(status.is_bad for status in statuses)
    if baseline is not None:
        comparison = compare(baseline, records, DEFAULT_THRESHOLD, common_only)
        console.notice("\n".join(verdict_lines(comparison)))
        has_failed = comparison.has_regression
    if not has_failed and not any(status.is_checked or status is Status.ESTIMATE for status in statuses):
        console.notice("nothing was checked or estimated, so the exit code is 1")
        return 1
    return int(has_failed)


class _Observer(Observer):
    """A line a case, and the time left. The first case is left out of the rate, because it pays for the build."""

    def __init__(self, baseline: Optional[str], streams: bool) -> None:
        self._baseline, self._streams = baseline, streams
        self._history = History([])
        self._finished = self._total = 0
        self._work_left = self._work_timed = self._first_at = self._left_s = self._counted_at = 0.0

    def notice(self, text: str) -> None:
        console.notice(text)

    def kept(self, records: Sequence[Record]) -> None:
        if self._streams:
            console.emit(FORMATS["jsonl"](records), "jsonl")

    def starting(self, cases: Sequence[Case]) -> None:
        self._total, self._work_left = len(cases), sum(map(_work, cases))
        if cases:
            self._history = History([self._baseline], is_baseline=True) if self._baseline else History.load(None)

    def ended(self, record: Record) -> None:
        self._count(record.case)
        self.kept([record])
        outcomes, is_news = [], record.status.is_bad
        for side in (side for side in SIDES if record.side(side).status is not Status.SKIPPED):
            result, change = record.side(side), self._change(record, side)
            outcomes.append(f"{side.upper()} {result.status.value} ({figures.backend_label(side, result)})")
            if change and change.speed in (Speed.SLOWER, Speed.FASTER):
                outcomes[-1] += ", " + figures.change_words(change, "the baseline" if self._baseline else "last run")
                outcomes[-1] += " (model)" if result.model else ""
                is_news = True
        line = f"{self._clock()} {record.case.name}: {'; '.join(outcomes) or Status.SKIPPED.value}"
        # On a terminal, only what needs a look stays.
        (console.status_line if console.shows_progress() and not is_news else console.notice)(line)

    def waiting(self, live: Mapping[Case, CaseState]) -> None:
        activity = "; ".join(
            f"{case.name} {side_state.stage} {time.monotonic() - side_state.started:.0f} s {side_state.detail}".strip()
            for case, state in live.items()
            for side_state in map(state.side, SIDES)
            if side_state.stage and not side_state.result
        )
        console.status_line(f"{self._clock()} {activity}")

    def _change(self, record: Record, side: str) -> Optional[Change]:
        result = record.side(side)
        earlier = self._history.previous(record.case, side, result) if result.status.is_timed else None
        return change_of(earlier, result) if earlier else None

    def _count(self, case: Case) -> None:
        self._finished += 1
        self._work_left -= _work(case)
        self._counted_at = time.monotonic()
        if self._finished == 1:
            self._first_at = self._counted_at
        else:
            self._work_timed += _work(case)
            self._left_s = (self._counted_at - self._first_at) * self._work_left / self._work_timed

    def _clock(self) -> str:
        left_s = max(self._left_s - (time.monotonic() - self._counted_at), 0)
        left = f", about {simulator_time.duration(left_s)} left" if 1 < self._finished < self._total else ""
        return f"[{self._finished:,}/{self._total:,}{left}]"


def _work(case: Case) -> float:
    return simulator_time.expected_wait_s(case.elements)  # a fixed cost and one by size, as on every back end
