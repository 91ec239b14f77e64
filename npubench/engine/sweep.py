"""One run: its sides, its results file and its scheduler. The commands and `npubench.run` all go through this."""

import contextlib
import os
from dataclasses import dataclass, field
from typing import Callable, Dict, Iterator, List, Mapping, Sequence

from npubench.backends import routing, table
from npubench.backends.ascend import simulator_time
from npubench.backends.job import Kernel
from npubench.backends.sides import open_sides
from npubench.engine.case_run import Bench
from npubench.engine.case_state import CaseState
from npubench.engine.resume import still_valid
from npubench.engine.scheduler import Scheduler
from npubench.model.case import Case
from npubench.model.errors import SideError, UsageError
from npubench.model.records import Record
from npubench.model.request import Request
from npubench.model.status import SIDES
from npubench.operators.loader import Registry
from npubench.store.results import ResultsFile, read_results, saved_runs
from npubench.system.paths import new_run_name
from npubench.system.progress import Progress


class Observer:
    """Hears how a sweep goes. This one does nothing with it."""

    def notice(self, text: str) -> None:
        pass

    def kept(self, records: Sequence[Record]) -> None:
        """These did not run to their end now: they are still valid, or failed before an interruption."""

    def starting(self, cases: Sequence[Case]) -> None:
        pass

    def ended(self, record: Record) -> None:
        pass

    def waiting(self, live: Mapping[Case, CaseState]) -> None:
        pass


@dataclass(frozen=True)
class Sweep:
    bench: Bench
    results: ResultsFile
    scheduler: Scheduler
    done: Dict[Case, Record] = field(default_factory=dict)

    def run(self, cases: Sequence[Case], observer: Observer) -> None:
        """Fills `done`, which an interruption leaves as far as it got."""
        bench = self.bench
        if bench.request.resume:
            earlier = read_results(self.results.path).records
            kept = still_valid(cases, earlier, bench.registry, bench.sides, bench.settings, bench.request.save_outputs)
            observer.notice(f"{len(kept):,} of {len(cases):,} cases in {self.results.path} are still valid")
            self._keep(kept, observer)
        pending = [case for case in cases if case not in self.done]
        _announce_wait(pending, bench, observer.notice)
        observer.starting(pending)
        self.scheduler.submit(pending)
        try:
            while len(self.done) < len(cases):
                self._take_in(observer)
        except KeyboardInterrupt:
            self.scheduler.close()
            # A failure on one side counts, also if the interruption cut the other side short.
            cut_short = (state.record for state in self.scheduler.take_ended())
            self._keep([record for record in cut_short if record and record.status.is_bad], observer)
            raise

    def records(self, cases: Sequence[Case]) -> List[Record]:
        return [self.done[case] for case in cases if case in self.done]

    def _keep(self, records: Sequence[Record], observer: Observer) -> None:
        self.done.update((record.case, record) for record in records)
        observer.kept(records)

    def _take_in(self, observer: Observer) -> None:
        ended = self.scheduler.take_ended(wait_s=0.2)
        for state in ended:
            if state.trouble or not state.record:
                raise SideError(f"{state.trouble}; then use --resume")
            self.done[state.case] = state.record
            observer.ended(state.record)
        if not ended:
            observer.waiting(self.scheduler.live())


@contextlib.contextmanager
def opened(request: Request, registry: Registry) -> Iterator[Sweep]:
    chosen = request.results
    if request.resume and not chosen:
        chosen = next(iter(saved_runs()), None)
        if not chosen:
            raise UsageError("there is no run to resume: name its file with --results")
    if all(map(request.settings.is_off, SIDES)):
        raise UsageError("both sides are off, so there is nothing to run: leave out --npu off or --cuda off")
    for folder in filter(None, (request.save_outputs, request.save_inputs)):
        os.makedirs(folder, exist_ok=True)
    bench = Bench(request, registry, open_sides(request.settings), new_run_name())
    with contextlib.closing(ResultsFile(chosen)) as results, contextlib.closing(Scheduler(bench, results)) as scheduler:
        yield Sweep(bench, results, scheduler)


def _announce_wait(cases: Sequence[Case], bench: Bench, notify: Callable[[str], None]) -> None:
    if not cases:
        return
    plan, jobs = bench.sides["npu"].plan(Progress()), bench.settings.jobs
    kind = table.kind_of("npu", plan.backend)
    if not kind.expected_wait_s:
        return
    each_s = []
    for case in sorted((case for case in cases if not case.skipped), key=lambda case: -case.elements):
        wait_s = kind.expected_wait_s(case.elements)
        if limit := routing.exceeded_limit(kind, case.elements, bench.settings):
            _refuse_to_estimate(case, limit, wait_s, bench)
        else:
            each_s.append(wait_s)
    if each_s and not plan.problem:
        wait = simulator_time.duration(max(sum(each_s) / jobs, *each_s))
        notify(f"{len(each_s):,} simulation(s), {jobs} at a time: expect to wait about {wait}")


def _refuse_to_estimate(case: Case, limit: table.SizeLimit, wait_s: float, bench: Bench) -> None:
    """A row of a case file or a task, or a size of `tails`, is SKIPPED instead."""
    operator = bench.registry.of_case(case)
    is_skipped = case.is_size_optional or operator.origin.fixes_its_sizes
    if not is_skipped and routing.is_estimated(limit.other, Kernel(operator), bench.settings):
        raise UsageError(
            f"{case.name} would take the simulator about {simulator_time.duration(wait_s)}, and is past the limit of "
            f"{limit.elements >> 20}M elements for --npu auto: pass --npu simulator to run it, "
            "or --npu estimate to model it"
        )
