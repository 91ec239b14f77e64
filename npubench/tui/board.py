"""The results of this session, and each side's change from its last one. A result belongs to its case."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Dict, List, Mapping, Optional, Tuple

from npubench.engine.progress import CaseProgress, SideProgress
from npubench.model.case import Case
from npubench.model.records import SIDES, Record, SideResult, Status
from npubench.model.shapes import format_shape
from npubench.reports import figures
from npubench.store.time_change import are_comparable, shown_change
from npubench.tui.snapshot import Pane, Row

if TYPE_CHECKING:
    from npubench.store.history import History


@dataclass(frozen=True)
class _Entry:
    result: SideResult
    at: float
    log: bytes
    earlier: Optional[SideResult]  # this session's last timed result before it


class Board:
    def __init__(self, is_pinned: bool) -> None:
        self.history: Optional[History] = None  # loaded after the first frame
        self.live: Mapping[Case, CaseProgress] = {}
        self.records: Dict[Case, Record] = {}
        self._is_pinned = is_pinned
        self._titles = {"npu": "NPU", "cuda": "CUDA"}
        self._entries: Dict[Tuple[Case, str], _Entry] = {}
        self._cancelled: Dict[Tuple[Case, str], bytes] = {}
        self._saved_sizes: Dict[Tuple[str, str], List[Record]] = {}
        self._changes: Dict[Tuple[Case, str], str] = {}

    def absorb(self, state: CaseProgress) -> None:
        for side in SIDES:
            key, progress = (state.case, side), state.side(side)
            self._titles[side] = progress.title or self._titles[side]
            result, last = progress.result, self._entries.get(key)
            if result and result.status is Status.CANCELLED:
                self._cancelled[key] = progress.log
            elif result and not (last and last.result is result):
                earlier = None if not last else last.result if last.result.status.is_timed else last.earlier
                self._entries[key] = _Entry(result, time.monotonic(), progress.log, earlier)
                self._cancelled.pop(key, None)
                self._changes.pop(key, None)
        if state.record and any(state.record.side(side).status is not Status.CANCELLED for side in SIDES):
            self.records[state.case] = state.record

    def panes(self, case: Optional[Case], is_due: bool = False, with_change: bool = False) -> Dict[str, Pane]:
        """`is_due`: it is about to run again, so what is known of it is already the previous result."""
        if not case:
            return {side: Pane(self._titles[side]) for side in SIDES}
        return {side: self._pane(case, side, is_due, with_change) for side in SIDES}

    def _pane(self, case: Case, side: str, is_due: bool, with_change: bool) -> Pane:
        entry, state = self._entries.get((case, side)), self.live.get(case)
        busy: Optional[SideProgress] = state.side(side) if state and not state.side(side).result else None
        is_cancelled = (case, side) in self._cancelled and not busy
        log = busy.log if busy else self._cancelled[case, side] if is_cancelled else entry.log if entry else b""
        if not entry:
            return Pane(self._titles[side], busy, is_cancelled=is_cancelled, log=log)
        age_s = time.monotonic() - entry.at if busy or is_cancelled or (is_due and not state) else None
        change = self._change(case, side, entry) if with_change else ""
        return Pane(entry.result.title or self._titles[side], busy, entry.result, age_s, change, is_cancelled, log)

    def _change(self, case: Case, side: str, entry: _Entry) -> str:
        if (case, side) not in self._changes and self.history:
            own = None if self._is_pinned else entry.earlier
            earlier = (
                own if own and are_comparable(own, entry.result) else self.history.previous(case, side, entry.result)
            )
            words = earlier and figures.change_words(
                shown_change(earlier, entry.result), "the baseline" if self._is_pinned else "last run"
            )
            self._changes[case, side] = words or ""
        return self._changes.get((case, side), "")

    def size_rows(self, case: Case) -> Tuple[Row, ...]:
        """This session's results of the operator and dtype, and saved ones of the same back ends."""
        if self.history and (case.op, case.dtype) not in self._saved_sizes:
            self._saved_sizes[case.op, case.dtype] = self.history.sizes(case.op, case.dtype)
        known = (*(key[0] for key in self._entries), *self.live)
        own = {c.shape: self.panes(c) for c in known if (c.op, c.dtype, c.inputs) == (case.op, case.dtype, "random")}
        current = [pane.result for panes in own.values() for pane in panes.values() if pane.result]
        for record in self._saved_sizes.get((case.op, case.dtype), ()):
            results = {side: record.side(side) for side in SIDES}
            fitting = {side: r for side, r in results.items() if any(are_comparable(r, other) for other in current)}
            if fitting and record.case.shape not in own:
                own[record.case.shape] = {side: Pane("", result=fitting.get(side)) for side in SIDES}
        return tuple(Row(format_shape(shape), own[shape]) for shape in sorted(own, key=math.prod))
