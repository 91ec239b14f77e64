"""The NPU threads and the CUDA thread, and the queue of cases that they share."""

import threading
from collections import deque
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Deque, Dict, List, Mapping, Optional, Sequence, Set, Tuple

from npubench.engine.case_run import Bench, CaseRun
from npubench.engine.case_state import CaseState, SideState
from npubench.model.case import Case
from npubench.model.errors import reason_of
from npubench.model.records import SideResult
from npubench.model.status import SIDES, Status
from npubench.store import logs
from npubench.store.results import ResultsFile
from npubench.system.scratch import scratch_root

# The faster side runs ahead of the slower one only so far, because a case keeps its tensors until both end.
_MOST_CASES_AHEAD, _MOST_ELEMENTS_AHEAD = 64, 1 << 24
_MOST_REPORTED = 200  # of the queued cases


@dataclass(eq=False)
class _Entry:
    case: Case
    also_build: Tuple[str, ...]
    kept: Mapping[str, SideResult]
    unfinished: Set[str]
    is_urgent: bool = False
    run: Optional[CaseRun] = None  # from when a side first takes it


class Scheduler:
    def __init__(self, bench: Bench, results: ResultsFile) -> None:
        self._bench, self._results = bench, results
        self._changed = threading.Condition()
        self._entries: Dict[Case, _Entry] = {}
        self._ended: List[CaseState] = []
        self._open: List[_Entry] = []
        self._waiting: Dict[str, Deque[_Entry]] = {side: deque() for side in SIDES}
        self._is_closing = False
        scratch_root()  # so that an unusable TMPDIR shows now, and not in a thread
        settings = bench.settings
        # Local CUDA runs would only queue for the one GPU; through a remote command they may reach several.
        lanes = ["npu"] * settings.jobs + ["cuda"] * (settings.jobs if settings.via("cuda") else 1)
        self._threads = [threading.Thread(target=self._work, args=(side,), daemon=True) for side in lanes]
        self._threads.append(threading.Thread(target=logs.prune, args=("logs",), daemon=True))
        for thread in self._threads:
            thread.start()

    def submit(
        self, cases: Sequence[Case], urgent: bool = False, keep: Optional[Mapping[str, SideResult]] = None
    ) -> None:
        """A case that is already under way is not started twice. An urgent one is next in line.

        One side may be in `keep`: it does not run, and has that result.
        """
        operators = tuple(dict.fromkeys(case.op for case in cases))
        with self._changed:
            for case in cases:
                if case not in self._entries:
                    entry = self._entries[case] = _Entry(case, operators, keep or {}, set(SIDES) - set(keep or ()))
                    for side in entry.unfinished:
                        self._waiting[side].append(entry)
                if urgent:
                    self.hurry(case)
            self._changed.notify_all()

    def hurry(self, case: Case) -> None:
        with self._changed:
            entry = self._entries.get(case)
            for waiting in self._waiting.values():
                if entry and entry in waiting:
                    entry.is_urgent = True
                    waiting.remove(entry)
                    waiting.appendleft(entry)
            self._changed.notify_all()

    def rerun_side(self, case: Case, side: str) -> None:
        """Runs a side that has ended once more, if the case still waits for its other side."""
        with self._changed:
            entry = self._entries.get(case)
            if entry and entry.run and entry.unfinished and side not in entry.unfinished:
                entry.run.reset_side(side)
                entry.unfinished.add(side)
                self._waiting[side].appendleft(entry)
                self._changed.notify_all()

    def cancel(self, case: Optional[Case] = None) -> None:
        """Cancels one case, or all."""
        skipped = []
        with self._changed:
            entries = {entry for entry in self._entries.values() if case in (None, entry.case)}
            for side, waiting in self._waiting.items():
                skipped += [(entry, side) for entry in waiting if entry in entries and entry.run]
                self._waiting[side] = deque(entry for entry in waiting if entry not in entries)
            for entry in entries:
                if entry.run:
                    entry.run.cancel.set()
                else:
                    del self._entries[entry.case]
        for entry, side in skipped:
            assert entry.run
            entry.run.skip_side(side)
            self._end_side(entry, side)

    def take_ended(self, wait_s: float = 0.0) -> List[CaseState]:
        """The cases that have ended since the last call."""
        with self._changed:
            self._changed.wait_for(lambda: self._ended, wait_s)
            ended, self._ended = self._ended, []
        return ended

    def poll(self) -> Tuple[List[CaseState], Dict[Case, CaseState]]:
        """Those, and at the same moment the cases that are under way or next in line."""
        with self._changed:
            return self.take_ended(), self.live()

    def live(self) -> Dict[Case, CaseState]:
        with self._changed:
            started = [entry.run.state() for entry in self._open if entry.run]
            queued = [entry.case for entry in islice(self._entries.values(), _MOST_REPORTED)]
            queued += [waiting[0].case for waiting in self._waiting.values() if waiting]  # an urgent one
        states = {**{case: CaseState(case) for case in queued}, **{state.case: state for state in started}}
        for side in SIDES:
            busy = [state.case.name for state in started if state.side(side).stage and not state.side(side).result]
            behind: Dict[str, Any] = {side: SideState(detail=busy[0] if busy else "")}
            for case, state in states.items():
                if busy and not (state.side(side).stage or state.side(side).result):
                    states[case] = replace(state, **behind)
        return states

    def close(self) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        self.cancel()
        for thread in self._threads:
            thread.join()

    def _work(self, side: str) -> None:
        while entry := self._take(side):
            assert entry.run
            entry.run.run_side(side)
            self._end_side(entry, side)

    def _take(self, side: str) -> Optional[_Entry]:
        with self._changed:
            self._changed.wait_for(lambda: self._is_closing or self._can_take(side))
            if self._is_closing:
                return None
            entry = self._waiting[side].popleft()
            if not entry.run:
                entry.run = CaseRun(self._bench, entry.case, entry.also_build)
                for kept in entry.kept.items():
                    entry.run.keep_side(*kept)
                self._open.append(entry)
            return entry

    def _can_take(self, side: str) -> bool:
        if not self._waiting[side]:
            return False
        entry, ahead = self._waiting[side][0], self._open[self._bench.settings.jobs :]
        has_room = len(ahead) < _MOST_CASES_AHEAD and sum(e.case.elements for e in ahead) < _MOST_ELEMENTS_AHEAD
        return bool(entry.run) or entry.is_urgent or has_room

    def _end_side(self, entry: _Entry, side: str) -> None:
        with self._changed:
            entry.unfinished.discard(side)
            if entry.unfinished:
                return
        assert entry.run
        done = entry.run.state()
        try:
            done = entry.run.finish()
            assert done.record
            statuses = {done.record.npu.status, done.record.cuda.status}
            # A cancelled case is worth a record only if its other side ran.
            if Status.CANCELLED not in statuses or statuses - {Status.CANCELLED, Status.ESTIMATE, Status.SKIPPED}:
                self._results.append(done.record)
        except Exception as error:
            done = replace(done, trouble=f"cannot save the result of {entry.case.name}: {reason_of(error)}")
        with self._changed:
            self._ended.append(done)
            del self._entries[entry.case]
            self._open.remove(entry)
            self._changed.notify_all()
