"""What the keys do, and the snapshot that follows from it."""

import time
from dataclasses import replace
from typing import Callable, Dict, Iterable, List, Optional, Sequence, Tuple

from npubench.engine.sweep import Sweep
from npubench.model.case import GENERATED_INPUTS, Case
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.origin import CaseOrigin
from npubench.model.records import Record
from npubench.model.status import SIDES
from npubench.reports.formats import FORMATS
from npubench.system.paths import new_run_name
from npubench.tui.background_task import BackgroundTask
from npubench.tui.choices import Choices, Shown
from npubench.tui.keys import BINDINGS
from npubench.tui.runner import Runner
from npubench.tui.snapshot import TABS, Question, Row, Snapshot, View
from npubench.tui.strip import Item, Settled, Strip

_REST_S = 0.35  # on an operator, before it runs
_HELD_S = 0.7  # keys closer than this are one held key; longer than a keyboard's delay before it repeats
_ROWS_AROUND = 100
_MOST_TYPED = 200
Change = Callable[[Choices, Shown, Operator], Choices]


class Session:
    def __init__(self, sweep: Sweep, strip: Strip) -> None:
        self.is_over = False
        self.scroll_limit = 0
        self._strip, self._runner = strip, Runner(sweep, strip)
        self.board = self._runner.board
        self._choices = Choices(sweep.bench.request.size)
        self._selected = self._scroll = self._before_search = 0
        self._view = self._before_help = View.PANES
        self._question: Optional[Question] = None
        self._typed = ""
        self._last_rerun_key = 0.0
        self._tasks: List[BackgroundTask] = []
        self._answered = 0
        self._given_labels = tuple(item.label for item in strip.items)
        self._operator_labels = tuple(
            item.label if item.row and item.row.origin is CaseOrigin.CASE_FILE else item.op for item in strip.items
        )
        self._last_settled: Dict[Tuple[Item, Choices], Settled] = {}

    def close(self) -> None:
        for task in filter(None, (*self._tasks, self._runner.build)):
            task.stop()

    @property
    def is_busy(self) -> bool:
        return self._runner.is_busy or bool(self._tasks) or self._strip.answers.is_busy or self.board.saved.is_busy

    @property
    def _labels(self) -> Tuple[str, ...]:
        """A row of a case table keeps its name only while it is that row's case."""
        return self._operator_labels if self._choices.changes_items else self._given_labels

    @property
    def _item(self) -> Item:
        return self._strip.items[self._selected]

    def _shown(self) -> Optional[Settled]:
        return self._strip.settled(self._item, self._choices, is_shown=True)

    def _known(self, item: Item) -> Optional[Settled]:
        """While an entry is read again, what it said before stays on screen."""
        if settled := self._strip.settled(item, self._choices):
            self._last_settled[item, self._choices] = settled
        return self._last_settled.get((item, self._choices))

    def _case(self, item: Optional[Item] = None) -> Optional[Case]:
        settled = self._known(item or self._item)
        return settled.case if settled else None

    def advance(self) -> bool:
        """Returns whether there is news for the screen."""
        self.board.history()
        is_browsing = self._view is View.OVERVIEW or self._question is Question.NAME
        has_news = self._runner.advance(self._item.op, self._shown(), is_browsing)
        for task in [task for task in self._tasks if task.message is not None]:
            self._runner.message, has_news = task.message or "", True
            self._tasks.remove(task)
        answered, self._answered = self._answered, self._strip.answers.answered + self.board.saved.answered
        return has_news or answered != self._answered

    def snapshot(self) -> Snapshot:
        board, is_read = self.board, bool(self._shown())
        shown = self._known(self._item) or Settled(self._strip.operators[self._item.op])
        case, is_due = shown.case, self._runner.will_run_both and self._view is not View.OVERVIEW
        panes = board.panes(case, is_due)
        if case:
            panes = {side: board.with_comparisons(pane, case, side) for side, pane in panes.items()}
        if build := self._runner.build:
            progress = build.progress
            panes["npu"] = replace(panes["npu"], busy=progress, log=progress.log, age_s=panes["npu"].age_s or 0.0)
        record = board.records.get(case) if case else None
        is_whole = record and all(panes[side].result is record.side(side) for side in SIDES)
        has_call = record and record.call and any(pane.current for pane in panes.values())
        first_row = max(self._selected - _ROWS_AROUND, 0)
        return Snapshot(
            labels=self._labels,
            selected=self._selected,
            case=case,
            panes=panes,
            call=record.call if record and has_call else shown.call,
            variants=shown.operator.variants,
            problem=shown.problem,
            agreement=record.agreement if record and is_whole else None,
            worst=board.worst(case) if case else (),
            rows=self._rows(case, first_row),
            first_row=first_row,
            finished=self._count_finished(),
            view=self._view,
            scroll=self._scroll,
            question=self._question,
            typed=self._typed,
            message=self._runner.message or ("" if is_read else f"reading the entry of {self._item.op}..."),
            now=time.monotonic(),
        )

    def _rows(self, case: Optional[Case], first: int) -> Tuple[Row, ...]:
        if self._view is View.OVERVIEW:
            near = slice(first, self._selected + _ROWS_AROUND)
            pairs = zip(self._labels[near], self._strip.items[near])
            return tuple(Row(label, self.board.panes(self._case(item))) for label, item in pairs)
        return self.board.size_rows(case) if case and self._view is View.SCALING else ()

    def _count_finished(self) -> int:
        records = self.board.records
        if len(self._labels) > 2 * _ROWS_AROUND:  # too many to look at for each repaint
            return min(len(records), len(self._labels))
        names = {case.op for case in records}
        return sum(self._case(item) in records for item in self._strip.items if item.op in names)

    def press(self, key: str) -> None:
        self._runner.message = ""
        if self._question:
            self._type(key)
        elif key == "escape" and self._view is View.HELP:
            self.toggle_help()
        elif binding := next((binding for binding in BINDINGS if key in binding.keys), None):
            getattr(self, binding.action)(*binding.steps[binding.keys.index(key) :][:1])

    def _choose(self, selected: int, choices: Choices, runs_again: bool = True) -> None:
        if (selected, choices) != (self._selected, self._choices):
            self._selected, self._choices, self._scroll = selected, choices, 0
            self._runner.choose(_REST_S, runs_again)

    def _change(self, change: Change, runs_again: bool = True) -> None:
        shown = self._shown() or self._known(self._item)
        case = shown and (shown.case or shown.asked)
        try:
            if case and case.origin is CaseOrigin.CASE_FILE:
                raise UsageError("a case file gives its own tensors and attributes")
            if shown and case:
                self._choose(self._selected, change(self._choices, case, shown.operator), runs_again)
        except UsageError as error:
            self._runner.message = str(error)

    def _type(self, key: str) -> None:
        question, text = self._question, self._typed
        if key in ("enter", "escape"):
            self._question = None
        elif key == "backspace" or len(key) == 1:
            text = self._typed = text[:-1] if key == "backspace" else (text + key)[:_MOST_TYPED]
        if question is Question.NAME:
            found = self._matches(text) if text and key != "escape" else []
            self._choose(found[0] if found else self._before_search, self._choices)
            self._runner.message = f"no operator is called {text}" if key == "enter" and text and not found else ""
        elif key == "enter":
            self._change(lambda choices, case, operator: choices.with_typed(text, case, operator))

    def _matches(self, text: str) -> List[int]:
        labels, text = [label.lower() for label in self._labels], text.lower()
        found = [index for index, label in enumerate(labels) if text in label]
        return sorted(found, key=lambda index: (labels[index].find(text), len(labels[index])))

    def _run(self, pairs: Iterable[Tuple[Item, Choices]]) -> None:
        cases = (self._strip.settle(item, choices) for item, choices in pairs)
        self._tasks.append(BackgroundTask("run", lambda watch: self._runner.submit(cases, watch)))

    def move(self, step: int) -> None:
        self._choose((self._selected + step) % len(self._strip.items), self._choices)

    def next_dtype(self) -> None:
        self._change(Choices.with_next_dtype)

    def next_inputs(self) -> None:
        given = self._strip.settled(self._item, Choices(), is_shown=True)
        own = given.asked.inputs if given and given.asked else GENERATED_INPUTS[0]
        self._change(lambda choices, case, operator: choices.with_next_inputs(case, operator, own))

    def next_variant(self) -> None:
        if len(self._strip.operators[self._item.op].variants) > 1:
            self._change(Choices.with_next_variant, runs_again=False)
        else:
            self._runner.message = f"there is no other variant: add {self._item.op}.NAME.asc or .cu to --ops-dir"

    def resize(self, step: int) -> None:
        self._change(lambda choices, case, operator: choices.resized(case, operator, step))

    def ask_name(self) -> None:
        self._question, self._typed, self._before_search = Question.NAME, "", self._selected

    def ask_case(self) -> None:
        self._question, self._typed = Question.CASE, ""

    def next_view(self, step: int) -> None:
        current = self._before_help if self._view is View.HELP else self._view
        self._view, self._scroll = TABS[(TABS.index(current) + step) % len(TABS)], 0

    def toggle_help(self) -> None:
        is_shown = self._view is View.HELP
        self._view, self._before_help = (self._before_help, View.PANES) if is_shown else (View.HELP, self._view)
        self._scroll = 0

    def open(self) -> None:
        self._view, self._scroll = View.PANES, 0

    def scroll(self, step: int) -> None:
        if self._view is View.OVERVIEW:
            self._choose(max(min(self._selected + step, len(self._strip.items) - 1), 0), self._choices)
        else:
            self._scroll = max(min(self._scroll + (-step if self._view is View.LOG else step), self.scroll_limit), 0)

    def rerun(self) -> None:
        now, case = time.monotonic(), self._case()
        is_held, self._last_rerun_key = now - self._last_rerun_key < _HELD_S, now
        if not is_held:
            state = self.board.live.get(case) if case else None
            has_begun = bool(state and any(state.side(side).stage for side in SIDES))
            self._runner.message = "it runs again when this run ends" if has_begun else ""
            self._runner.choose(0.0, wants_both=True, may_join=bool(state) and not has_begun)
            self._strip.take_in_edits()

    def cancel(self) -> None:
        self._runner.cancel(None if self._view is View.OVERVIEW else self._case())

    def run_all(self) -> None:
        self._run([(item, self._choices) for item in self._strip.items])

    def run_variants(self) -> None:
        variants = self._strip.operators[self._item.op].variants
        self._run([(self._item, replace(self._choices, variant=variant)) for variant in variants])

    def run_sizes(self) -> None:
        def run(choices: Choices, case: Shown, operator: Operator) -> Choices:
            self._run([(self._item, sized) for sized in choices.for_scaling(case, operator)])
            return choices

        self._change(run)

    def rebuild(self) -> None:
        self._runner.rebuild(self._strip.operators[self._item.op], self._case())

    def export(self) -> None:
        records = list(self.board.records.values())
        self._runner.message = "exporting..." if records else "nothing to export yet"
        if records:
            self._tasks.append(BackgroundTask("export", lambda _: _export(records, f"bench-{new_run_name()}")))

    def quit(self) -> None:
        self.is_over = True


def _export(records: Sequence[Record], stem: str) -> str:
    """Markdown to paste, and the page with charts where matplotlib is installed."""
    written = []
    for form, ending in (("markdown", ".md"), ("html", ".html")):
        try:
            text = FORMATS[form](records)
        except UsageError:
            continue
        with open(stem + ending, "x", encoding="utf-8", errors="replace") as file:
            file.write(text)
        written.append(ending)
    return f"exported {stem}{' and '.join(written)}"
