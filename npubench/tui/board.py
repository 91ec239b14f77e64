"""The results of this session, and how they stand to earlier ones. A result belongs to its case."""

import math
import time
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence, Tuple

from npubench.engine.case_state import CaseState
from npubench.model.case import GENERATED_INPUTS, Case
from npubench.model.records import Record, SideResult
from npubench.model.shapes import format_shape
from npubench.model.status import SIDES, Status
from npubench.model.verdict import Element
from npubench.reports import figures, variants
from npubench.store.history import History
from npubench.store.time_change import change_of, is_same_kernel
from npubench.tui.background_task import Answers
from npubench.tui.snapshot import Pane, Row
from npubench.tui.watched_files import WatchedFiles

_MOST_EARLIER = 40


@dataclass(frozen=True)
class _Entry:
    result: SideResult
    began: float  # time.monotonic(), when either side began to read files
    ended: float
    log: bytes
    earlier: Tuple[SideResult, ...]  # this session's timed results before it, newest first


def _began(state: CaseState, side: str) -> float:
    if state.side(side).is_rerun:
        return state.side(side).started or math.inf
    return min(filter(None, (state.npu.started, state.cuda.started)), default=math.inf)


class Board:
    def __init__(self, files: WatchedFiles, baseline: Optional[str]) -> None:
        self.live: Mapping[Case, CaseState] = {}
        self.records: Dict[Case, Record] = {}
        self.saved: Answers[Any] = Answers()  # what the history says
        self._files, self._baseline = files, baseline
        self._titles = {side: side.upper() for side in SIDES}
        self._entries: Dict[Tuple[Case, str], _Entry] = {}
        self._cancelled: Dict[Tuple[Case, str], bytes] = {}
        self._worst: Dict[Tuple[Case, str], Tuple[Element, ...]] = {}

    def absorb(self, state: CaseState) -> bool:
        """Returns whether a side has a new result."""
        case, has_news = state.case, False
        for side in SIDES:
            key, side_state = (case, side), state.side(side)
            self._titles[side] = side_state.title or self._titles[side]
            result, last = side_state.result, self._entries.get(key)
            if result and result.status is Status.CANCELLED:
                self._cancelled[key] = side_state.log
            elif result and not (last and last.result is result):
                earlier = tuple(one for one in (last.result, *last.earlier) if one.status.is_timed) if last else ()
                self._entries[key] = _Entry(
                    result, _began(state, side), time.monotonic(), side_state.log, earlier[:_MOST_EARLIER]
                )
                self._cancelled.pop(key, None)
                self._worst[key] = state.worst
                self._files.add_kernel_files(case, side, side_state.kernel_files)
                has_news = True
        if state.record and any(state.record.side(side).status is not Status.CANCELLED for side in SIDES):
            if all(state.side(side).started for side in SIDES):
                self._worst.update({(case, side): state.worst for side in SIDES})
            self.records[case] = replace(state.record, worst=self.worst(case))
        return has_news

    def worst(self, case: Case) -> Tuple[Element, ...]:
        """A side that did not run again keeps its elements, without the other side's old values."""
        npu, cuda = (self._worst.get((case, side), ()) for side in SIDES)
        if npu is cuda:
            return npu
        own = [replace(one, cuda=None) for one in npu if one.npu] + [replace(one, npu=None) for one in cuda if one.cuda]
        return tuple(sorted(own, key=lambda one: all(output.ok for output in (one.npu, one.cuda) if output)))

    def is_running(self, case: Case, side: str) -> bool:
        return case in self.live and not self.live[case].side(side).result

    def is_outdated(self, case: Case, side: str) -> bool:
        """Whether a file was saved after its run, or the one under way, began."""
        entry = self._entries.get((case, side))
        began = _began(self.live[case], side) if self.is_running(case, side) else entry.began if entry else math.inf
        return self._files.saved_at(case, side) > began

    def current(self, case: Case, side: str) -> Optional[SideResult]:
        entry = self._entries.get((case, side))
        is_valid = entry and (case, side) not in self._cancelled and self._files.saved_at(case, side) <= entry.began
        return entry.result if entry and is_valid else None

    def outdate(self, side: str) -> None:
        """After a rebuild, no result of that side is of what is installed."""
        self._entries.update(
            {key: replace(entry, began=-1.0) for key, entry in self._entries.items() if key[1] == side}
        )

    def panes(self, case: Optional[Case], is_due: bool = False) -> Dict[str, Pane]:
        """`is_due`: it is about to run again, so what is known of it is already the previous result."""
        return {side: self._pane(case, side, is_due) if case else Pane(self._titles[side]) for side in SIDES}

    def _pane(self, case: Case, side: str, is_due: bool) -> Pane:
        entry = self._entries.get((case, side))
        busy = self.live[case].side(side) if self.is_running(case, side) else None
        is_cancelled = (case, side) in self._cancelled and not busy
        log = busy.log if busy else self._cancelled[case, side] if is_cancelled else entry.log if entry else b""
        if not entry:
            return Pane(self._titles[side], busy, is_cancelled=is_cancelled, log=log)
        is_previous = busy or (is_due and case not in self.live) or not self.current(case, side)
        age_s = time.monotonic() - entry.ended if is_previous else None
        title, is_outdated = entry.result.title or self._titles[side], self.is_outdated(case, side)
        return Pane(title, busy, entry.result, age_s, is_outdated, is_cancelled, log)

    def with_comparisons(self, pane: Pane, case: Case, side: str) -> Pane:
        """With its own earlier results, and with the other variants."""
        if case.variant or any(other.variant for other in self.records):
            kin = (other for other, own in self._entries if own == side and variants.kin(other) == variants.kin(case))
            results = {other: result for other in kin if (result := self.current(other, side))}
            pane = replace(pane, ranking=variants.ranking(side, results))
        entry = self._entries.get((case, side))
        if not (entry and entry.result.status.is_timed):
            return pane
        now = entry.result
        key = (case, side, now.backend, now.device, now.kernel, now.install, now.flags)
        found = self._ask(key, lambda history: history.earlier(case, side, now, _MOST_EARLIER))
        # The history is read in the background, so it may hold results of this session.
        known = {(one.log, one.wall_s) for one in (now, *entry.earlier)}
        saved = [one for one in found if (one.log, one.wall_s) not in known]
        earlier = [one for one in (*entry.earlier, *saved) if is_same_kernel(one, now)]
        timed = [one for one in (now, *earlier) if one.inputs_digest == now.inputs_digest]
        edits = tuple(next(runs) for _, runs in groupby(timed, key=lambda one: one.kernel_digest))
        last, name = (found, "the baseline") if self._baseline else (earlier, "last run")
        return replace(pane, edits=edits, change=figures.change_words(change_of(last[0], now), name) if last else "")

    def history(self) -> Optional[History]:
        """None until it is read. Raises UsageError for a baseline that is no results file."""
        return self.saved.get(History, lambda: History.load(self._baseline))

    def _ask(self, question: Tuple[Any, ...], work: Callable[[History], List[Any]]) -> Sequence[Any]:
        history = self.history()
        return (history and self.saved.get(question, lambda: work(history))) or ()

    def size_rows(self, shown: Case) -> Tuple[Row, ...]:
        """Results on default inputs, and only of the very kernel that gave each side's newest result."""
        case = replace(shown, inputs=GENERATED_INPUTS[0])
        known = (*(key[0] for key in self._entries), *self.live)
        rows = {other.shape: self.panes(other) for other in known if other.series == case.series}
        saved: Sequence[Record] = self._ask(case.series, lambda history: history.sizes(case))
        for side in SIDES:
            ran = [
                (entry.ended, entry.result)
                for (other, own), entry in self._entries.items()
                if (other.op, other.variant, other.dtype, own) == (case.op, case.variant, case.dtype, side)
                and (entry.result.kernel_digest or entry.result.estimate)
                and self.current(other, side)
            ]
            if not ran:
                continue
            newest = max(ran, key=lambda pair: (not pair[1].estimate, pair[0]))[1]
            for panes in rows.values():
                result = panes[side].current
                if result and result.kernel_digest and not _is_same_version(result, newest):
                    panes[side] = replace(panes[side], age_s=0.0, is_outdated=True)
            for record in (record for record in saved if _is_same_version(record.side(side), newest)):
                panes = rows.setdefault(record.case.shape, self.panes(None))
                if not (panes[side].result or panes[side].busy):
                    panes[side] = Pane("", result=record.side(side))
        return tuple(Row(format_shape(shape), rows[shape]) for shape in sorted(rows, key=math.prod))


def _is_same_version(one: SideResult, other: SideResult) -> bool:
    is_stale = {result.status is Status.STALE for result in (one, other)}
    return is_same_kernel(one, other) and one.kernel_digest == other.kernel_digest and len(is_stale) == 1
