"""What the keys do, and the snapshot that follows from it."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Dict, Iterable, List, Optional, Sequence, Tuple

from npubench.engine.progress import CaseProgress
from npubench.model.case import Case
from npubench.model.errors import UsageError
from npubench.model.records import SIDES, SideResult, Status
from npubench.operators.loader import reload_entries
from npubench.tui.board import Board
from npubench.tui.choices import SCALING_SHAPES, Choices, Item
from npubench.tui.frame import TABS
from npubench.tui.keys import BINDINGS
from npubench.tui.snapshot import Row, Snapshot

if TYPE_CHECKING:  # the first frame is drawn before these are imported
    from npubench.engine.case_run import Bench
    from npubench.engine.scheduler import Scheduler
    from npubench.tui.background_task import Chore

REPAINT_S = 0.2
_REST_S = 0.35  # on an operator, before it runs
_HELD_S = 0.7  # keys closer than this are one held key; longer than a keyboard's delay before it repeats
_ROWS_AROUND = 100


class Session:
    _bench: "Bench"
    _scheduler: "Scheduler"

    def __init__(self, items: Sequence[Item], choices: Choices, board: Board) -> None:
        self.is_over = False
        self.scroll_limit = 0
        self.shows_an_age = False
        self._items, self._choices, self._board = items, choices, board
        self._selected = self._scroll = self._before_search = 0
        self._view = self._before_help = TABS[0]
        self._search: Optional[str] = None
        self._message = ""
        self._due_at: Optional[float] = 0.0
        self._again: Optional[Case] = None  # asked for while it was running
        self._last_rerun_key = 0.0
        self._chores: Dict[str, Chore] = {}
        self._rebuilt: Optional[Case] = None
        self._finished: Tuple[object, int] = (None, 0)

    def attach(self, bench: "Bench", scheduler: "Scheduler") -> None:
        self._bench, self._scheduler = bench, scheduler

    def close(self) -> None:
        for chore in self._chores.values():
            chore.stop()

    @property
    def _labels(self) -> Tuple[str, ...]:
        """A row of a case table keeps its name only while it is that row's case."""
        return tuple(item.operator.name if self._choices.changes_items else item.label for item in self._items)

    @property
    def _item(self) -> Item:
        return self._items[self._selected]

    def _case(self, item: Optional[Item] = None, choices: Optional[Choices] = None) -> Optional[Case]:
        case = (choices or self._choices).case_of(item or self._item)
        return case if isinstance(case, Case) else None

    @property
    def _may_start(self) -> bool:
        return self._due_at is not None and self._view != "Overview" and self._search is None

    def wait_s(self) -> float:
        return min(max((self._due_at or 0) - time.monotonic(), 0), REPAINT_S) if self._may_start else REPAINT_S

    def advance(self) -> bool:
        """Starts what is due and takes in what has ended. Returns whether the screen may have changed."""
        was_busy = bool(self._board.live or self._chores)
        case = self._case()
        if self._may_start and not self.wait_s():
            self._due_at = None
            self._submit([case], urgent=True)
            was_busy = True
        ended, live = self._scheduler.poll()
        for state in (*ended, *live.values()):
            self._board.absorb(state)
            self._message = state.trouble or self._message
        self._board.live = live
        for name, chore in list(self._chores.items()):
            if chore.message:
                self._message = self._chores.pop(name).message
                if name == "build" and self._rebuilt:
                    self._after_rebuild(self._rebuilt, chore)
        if self._again and self._again not in live:
            self._start(self._again)
        return was_busy or bool(live or ended)

    def _after_rebuild(self, case: Case, chore: "Chore") -> None:
        if chore.has_succeeded:
            self._again = case
        elif chore.progress.log and not chore.watch.cancel.is_set():
            failed = SideResult("simulator", Status.ERROR, chore.message, "build")
            self._board.absorb(CaseProgress(case, npu=replace(chore.progress, result=failed)))

    def _start(self, case: Case) -> None:
        self._again = None
        if not self._board.live:  # the user may have mended an install meanwhile
            for side in self._bench.sides.values():
                side.forget()
        if self._submit([case], urgent=True):
            self._board.live = {**self._board.live, case: CaseProgress(case)}

    def _submit(self, cases: Iterable[Optional[Case]], urgent: bool = False) -> bool:
        try:
            reload_entries(self._bench.registry)
        except UsageError as error:
            self._message = str(error)
            return False
        self._scheduler.submit(list(filter(None, cases)), urgent)
        return True

    def snapshot(self) -> Snapshot:
        case, board = self._case(), self._board
        panes = board.panes(case, is_due=self._may_start, with_change=True)
        if "build" in self._chores:
            progress = self._chores["build"].progress
            panes["npu"] = replace(panes["npu"], busy=progress, log=progress.log, age_s=panes["npu"].age_s or 0.0)
        self.shows_an_age = any(pane.age_s is not None for pane in panes.values())
        state, record = board.live.get(case) if case else None, board.records.get(case) if case else None
        is_half_new = bool(state and any(state.side(side).result for side in SIDES))
        first_row = max(self._selected - _ROWS_AROUND, 0)
        rows: Tuple[Row, ...] = board.size_rows(case) if case and self._view == "Scaling" else ()
        labels = self._labels
        if self._view == "Overview":
            near = range(first_row, min(self._selected + _ROWS_AROUND, len(labels)))
            rows = tuple(Row(labels[index], board.panes(self._case(self._items[index]))) for index in near)
        return Snapshot(
            labels=labels,
            selected=self._selected,
            case=case,
            panes=panes,
            problem=None if case else str(self._choices.case_of(self._item)),
            agreement=record.agreement if record and not is_half_new else None,
            worst=state.worst if state and is_half_new else record.worst if record else (),
            rows=rows,
            first_row=first_row,
            finished=self._count_finished(),
            view=self._view,
            scroll=self._scroll,
            search=self._search,
            message=self._message,
            now=time.monotonic(),
        )

    def _count_finished(self) -> int:
        key = (self._choices, len(self._board.records))
        if key != self._finished[0]:
            names = {case.op for case in self._board.records}
            cases = (self._case(item) for item in self._items if item.operator.name in names)
            self._finished = key, sum(case in self._board.records for case in cases)
        return self._finished[1]

    def press(self, key: str) -> None:
        self._message = ""
        if self._search is not None:
            self._type(self._search, key)
        elif key == "escape" and self._view == "Help":
            self.toggle_help()
        elif binding := next((binding for binding in BINDINGS if key in binding.keys), None):
            getattr(self, binding.action)(*binding.steps[binding.keys.index(key) :][:1])

    def _choose(self, selected: int, choices: Choices) -> None:
        if (selected, choices) != (self._selected, self._choices):
            self._selected, self._choices, self._scroll = selected, choices, 0
            self._due_at = time.monotonic() + _REST_S
            if case := self._case():
                self._scheduler.hurry(case)

    def _type(self, text: str, key: str) -> None:
        if key in ("enter", "escape"):
            self._search = None
            self._choose(self._before_search if key == "escape" else self._selected, self._choices)
            self._message = f"no operator is called {text}" if key == "enter" and not self._matches(text) else ""
            return
        self._search = text[:-1] if key == "backspace" else text + key if len(key) == 1 else text
        self._choose(
            next(iter(self._matches(self._search) if self._search else ()), self._before_search), self._choices
        )

    def _matches(self, text: str) -> List[int]:
        labels, text = [label.lower() for label in self._labels], text.lower()
        found = [index for index, label in enumerate(labels) if text in label]
        return sorted(found, key=lambda index: (labels[index].find(text), len(labels[index])))

    def move(self, step: int) -> None:
        self._choose((self._selected + step) % len(self._items), self._choices)

    def next_dtype(self) -> None:
        self._choose(self._selected, self._choices.with_next_dtype(self._item))

    def next_inputs(self) -> None:
        self._choose(self._selected, self._choices.with_next_inputs(self._item))

    def resize(self, step: int) -> None:
        self._choose(self._selected, self._choices.resized(self._item, step))

    def start_search(self) -> None:
        self._search, self._before_search = "", self._selected

    def next_view(self, step: int) -> None:
        current = self._before_help if self._view == "Help" else self._view
        self._view, self._scroll = TABS[(TABS.index(current) + step) % len(TABS)], 0

    def toggle_help(self) -> None:
        self._view, self._before_help = (self._before_help, TABS[0]) if self._view == "Help" else ("Help", self._view)
        self._scroll = 0

    def open(self) -> None:
        self._view, self._scroll = TABS[0], 0

    def scroll(self, step: int) -> None:
        if self._view == "Overview":
            self._choose(max(min(self._selected + step, len(self._items) - 1), 0), self._choices)
        else:
            self._scroll = max(min(self._scroll + (-step if self._view == "Log" else step), self.scroll_limit), 0)

    def rerun(self) -> None:
        now, case = time.monotonic(), self._case()
        is_held, self._last_rerun_key = now - self._last_rerun_key < _HELD_S, now
        if not case or is_held:
            return
        self._due_at = None
        state = self._board.live.get(case)
        if not state:
            self._start(case)
        elif any(state.side(side).stage for side in SIDES):
            self._again, self._message = case, "it runs again when this run ends"

    def cancel(self) -> None:
        case, live = self._case(), self._board.live
        self._again = self._due_at = None
        if "build" in self._chores:
            self._chores["build"].watch.cancel.set()
        else:
            self._scheduler.cancel(case if case in live and self._view != "Overview" else None)

    def run_all(self) -> None:
        self._submit(map(self._case, self._items))

    def run_sizes(self) -> None:
        sized = (replace(self._choices, shape=shape, inputs="random") for shape in SCALING_SHAPES)
        self._submit(self._case(choices=choices) for choices in sized)

    def rebuild(self) -> None:
        from npubench.store.logs import KeptLog
        from npubench.tui import background_task

        if "build" not in self._chores:
            side, operator, self._rebuilt = self._bench.sides["npu"], self._item.operator, self._case()
            log = KeptLog(self._bench.name, f"build-{operator.name}-{time.strftime('%H%M%S')}")
            self._chores["build"] = background_task.Chore(
                "build", lambda watch: background_task.rebuild(side, operator, watch), log
            )

    def export(self) -> None:
        from npubench.system.paths import new_run_name
        from npubench.tui import background_task

        records = list(self._board.records.values())
        self._message = "exporting..." if records else "nothing to export yet"
        if records and "export" not in self._chores:
            self._chores["export"] = background_task.Chore(
                "export", lambda _: background_task.export(records, f"bench-{new_run_name()}")
            )

    def quit(self) -> None:
        self.is_over = True
