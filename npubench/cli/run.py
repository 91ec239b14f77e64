"""`run`: a sweep without the screen."""

import os
import time
from argparse import Namespace
from typing import Dict, Iterable, List, Optional, Sequence

from npubench.backends.ascend import simulator_time
from npubench.cli import console
from npubench.cli.selection import chosen_cases, open_registry
from npubench.engine.case_run import Bench, is_too_slow
from npubench.engine.progress import CaseProgress
from npubench.engine.resume import still_standing
from npubench.engine.scheduler import Scheduler
from npubench.engine.sweep import assembled
from npubench.model.case import Case
from npubench.model.errors import SideError, UsageError
from npubench.model.records import SIDES, Record, Status
from npubench.reports import figures, summary
from npubench.reports.formats import FORMATS
from npubench.store.history import History
from npubench.store.time_change import Speed, shown_change
from npubench.system.watch import Watch


def main(arguments: Namespace) -> int:
    registry, form = open_registry(arguments.settings), arguments.format or "table"
    cases = chosen_cases(arguments, registry)
    history = History.load(arguments.baseline)
    done: Dict[Case, Record] = {}
    is_interrupted = False
    with assembled(arguments, registry) as run:
        sweep = _Sweep(run.scheduler, history, "the baseline" if arguments.baseline else "last run", form, done)
        if arguments.resume:
            kept = still_standing(cases, run.results.earlier.records, registry, run.bench.sides, arguments.save_outputs)
            console.notice(f"{len(kept):,} of {len(cases):,} cases in {run.results.path} still stand")
            sweep.keep(kept)
        pending = [case for case in cases if case not in done]
        _announce_wait(pending, run.bench)
        try:
            sweep.run(pending)
        except KeyboardInterrupt:
            is_interrupted = True
            console.notice(f"interrupted: add `--resume --results {run.results.path}` to carry on")
    # A failure on one side counts, also if the interruption cut the other side short.
    cut_short = (state.record for state in run.scheduler.poll()[0])
    sweep.keep([record for record in cut_short if record and record.status.is_bad])
    records = [done[case] for case in cases if case in done]
    if form != "jsonl" and records:
        console.emit(FORMATS[form](records), form, arguments.ascii)
    if records:
        logs = [os.path.dirname(log) for record in records for log in (record.npu.log, record.cuda.log) if log]
        places = [f"results: {run.results.path}", *(f"logs: {folder}" for folder in sorted(set(logs))[-1:])]
        console.notice("\n".join(places if form == "table" else [*places, summary.totals(records)]))
    return 130 if is_interrupted else int(any(record.status.is_bad for record in records))


def _announce_wait(cases: Sequence[Case], bench: Bench) -> None:
    if not cases or bench.settings.npu not in ("auto", "simulator"):
        return
    plan = bench.sides["npu"].plan(Watch())
    if plan.backend != "simulator" or plan.problem:
        return
    largest = max(cases, key=lambda case: case.elements)
    if is_too_slow(largest, bench.settings, plan):
        raise UsageError(
            f"{largest.name} would take the simulator about {simulator_time.duration(simulator_time.expected_wait_s(largest.elements))}, "
            f"and is past the limit of {simulator_time.LARGEST_UNASKED >> 20}M elements for --npu auto: "
            "pass --npu simulator to run it, or --npu estimate to model it"
        )
    each_s = [simulator_time.expected_wait_s(case.elements) for case in cases]
    wait = simulator_time.duration(max(sum(each_s) / bench.settings.jobs, *each_s))
    console.notice(f"{len(cases):,} simulation(s), {bench.settings.jobs} at a time: expect to wait about {wait}")


class _Sweep:
    def __init__(
        self, scheduler: Scheduler, history: History, earlier: str, form: str, done: Dict[Case, Record]
    ) -> None:
        self._scheduler, self._history, self._earlier = scheduler, history, earlier
        self._streams, self._done = form == "jsonl", done

    def keep(self, records: List[Record]) -> None:
        self._done.update((record.case, record) for record in records)
        if self._streams:
            console.emit(FORMATS["jsonl"](records), "jsonl")

    def run(self, cases: Sequence[Case]) -> None:
        clock = _Clock(cases)
        self._scheduler.submit(cases)
        while clock.finished < len(cases):
            ended, live = self._scheduler.poll(wait_s=0.2)
            for state in ended:
                self._report(state, clock)
            if not ended:
                console.status_line(f"{clock} {_activity(live.values())}")

    def _report(self, state: CaseProgress, clock: "_Clock") -> None:
        if state.trouble or not state.record:
            raise SideError(f"{state.trouble}; then use --resume")
        clock.count(state.case)
        self.keep([state.record])
        line = f"{clock} {state.case.name}: " + "; ".join(filter(None, (self._outcome(state.record, s) for s in SIDES)))
        # On a terminal, only what needs a look stays.
        is_news = state.record.status.is_bad or " than " in line
        (console.status_line if console.shows_progress() and not is_news else console.notice)(line)

    def _outcome(self, record: Record, side: str) -> Optional[str]:
        result = record.side(side)
        if result.status is Status.SKIPPED:
            return None
        earlier = self._history.previous(record.case, side, result) if not result.estimate else None
        change = earlier and shown_change(earlier, result)
        moved = (
            f", {figures.change_words(change, self._earlier)}"
            if change and change.speed in (Speed.SLOWER, Speed.FASTER)
            else ""
        )
        return f"{side.upper()} {result.status.value} ({figures.backend_label(result)}){moved}"


def _activity(states: Iterable[CaseProgress]) -> str:
    return "; ".join(
        f"{state.case.name} {progress.stage} {time.monotonic() - progress.started:.0f} s {progress.detail}".strip()
        for state in states
        for progress in map(state.side, SIDES)
        if progress.stage and not progress.result
    )


class _Clock:
    """Progress and the time left. The first case is left out of the rate, because it pays for the build."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.finished, self._total = 0, len(cases)
        self._work_left = sum(map(self._work, cases))
        self._work_timed = self._first_at = self._left_s = self._counted_at = 0.0

    @staticmethod
    def _work(case: Case) -> float:
        return simulator_time.expected_wait_s(case.elements)  # a fixed cost and one by size, as on every back end

    def count(self, case: Case) -> None:
        self.finished += 1
        self._work_left -= self._work(case)
        self._counted_at = time.monotonic()
        if self.finished == 1:
            self._first_at = self._counted_at
        else:
            self._work_timed += self._work(case)
            self._left_s = (self._counted_at - self._first_at) * self._work_left / self._work_timed

    def __str__(self) -> str:
        left_s = max(self._left_s - (time.monotonic() - self._counted_at), 0)
        left = f", about {simulator_time.duration(left_s)} left" if 1 < self.finished < self._total else ""
        return f"[{self.finished:,}/{self._total:,}{left}]"
