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
from npubench.tui.operator_list import Item, OperatorList, Settled
from npubench.tui.runner import Runner
from npubench.tui.snapshot import Row, Snapshot
from npubench.tui.state import Question, ScreenState, View

_REST_S = 0.35  # on an operator, before it runs
_HELD_S = 0.7  # keys closer than this are one held key; longer than a keyboard's delay before it repeats
_ROWS_AROUND = 100
Change = Callable[[Choices, Shown, Operator], Choices]


class Session:
    def __init__(self, sweep: Sweep, operator_list: OperatorList) -> None:
        self.state = ScreenState(choices=Choices(sweep.bench.request.size))
        self._operator_list, self._runner = operator_list, Runner(sweep, operator_list, self.state)
        self.board = self._runner.board
        self._last_rerun_key = 0.0
        self._tasks: List[BackgroundTask] = []
        self._answered = 0
        self._given_labels = tuple(item.label for item in operator_list.items)
        self._operator_labels = tuple(
            item.label if item.row and item.row.origin is CaseOrigin.CASE_FILE else item.op
            for item in operator_list.items
        )
        self._last_settled: Dict[Tuple[Item, Choices], Settled] = {}

    def close(self) -> None:
        for task in filter(None, (*self._tasks, self._runner.build)):
            task.stop()

    @property
    def is_busy(self) -> bool:
        return (
            self._runner.is_busy or bool(self._tasks) or self._operator_list.answers.is_busy or self.board.saved.is_busy
        )

    @property
    def _labels(self) -> Tuple[str, ...]:
        """A row of a case table keeps its name only while it is that row's case."""
        return self._operator_labels if self.state.choices.changes_items else self._given_labels

    @property
    def _item(self) -> Item:
        return self._operator_list.items[self.state.selected]

    def _shown(self) -> Optional[Settled]:
        return self._operator_list.settled(self._item, self.state.choices, is_shown=True)

    def _known(self, item: Item) -> Optional[Settled]:
        """While an entry is read again, what it said before stays on screen."""
        if settled := self._operator_list.settled(item, self.state.choices):
            self._last_settled[item, self.state.choices] = settled
        return self._last_settled.get((item, self.state.choices))

    def _case(self, item: Optional[Item] = None) -> Optional[Case]:
        settled = self._known(item or self._item)
        return settled.case if settled else None

    def advance(self) -> bool:
        """Returns whether there is news for the screen."""
        self.board.history()
        has_news = self._runner.advance(self._item.op, self._shown(), self.state.is_browsing)
        for task in [task for task in self._tasks if task.message is not None]:
            self.state.message, has_news = task.message or "", True
            self._tasks.remove(task)
        answered, self._answered = self._answered, self._operator_list.answers.answered + self.board.saved.answered
        return has_news or answered != self._answered

    def snapshot(self) -> Snapshot:
        board, is_read = self.board, bool(self._shown())
        shown = self._known(self._item) or Settled(self._operator_list.operators[self._item.op])
        case, is_due = shown.case, self._runner.will_run_both and self.state.view is not View.OVERVIEW
        panes = board.panes(case, is_due)
        if case:
            panes = {side: board.with_comparisons(pane, case, side) for side, pane in panes.items()}
        if build := self._runner.build:
            side_state = build.state
            panes["npu"] = replace(panes["npu"], busy=side_state, log=side_state.log, age_s=panes["npu"].age_s or 0.0)
        record = board.records.get(case) if case else None
        is_whole = record and all(panes[side].result is record.side(side) for side in SIDES)
        has_call = record and record.call and any(pane.current for pane in panes.values())
        first_row = max(self.state.selected - _ROWS_AROUND, 0)
        message = self.state.message or ("" if is_read else f"reading the entry of {self._item.op}...")
        return Snapshot(
            labels=self._labels,
            state=replace(self.state, message=message),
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
            now=time.monotonic(),
        )

    def _rows(self, case: Optional[Case], first: int) -> Tuple[Row, ...]:
        if self.state.view is View.OVERVIEW:
            near = slice(first, self.state.selected + _ROWS_AROUND)
            pairs = zip(self._labels[near], self._operator_list.items[near])
            return tuple(Row(label, self.board.panes(self._case(item))) for label, item in pairs)
        return self.board.size_rows(case) if case and self.state.view is View.SCALING else ()

    def _count_finished(self) -> int:
        records = self.board.records
        if len(self._labels) > 2 * _ROWS_AROUND:  # too many to look at for each repaint
            return min(len(records), len(self._labels))
        names = {case.op for case in records}
        return sum(self._case(item) in records for item in self._operator_list.items if item.op in names)

    def press(self, key: str) -> None:
        self.state.message = ""
        if self.state.question:
            self._type(key)
        elif key == "escape" and self.state.view is View.HELP:
            self.toggle_help()
        elif binding := next((binding for binding in BINDINGS if key in binding.keys), None):
            getattr(self, binding.action)(*binding.steps[binding.keys.index(key) :][:1])

    def _choose(self, selected: int, choices: Choices, runs_again: bool = True) -> None:
        if self.state.choose(selected, choices):
            self._runner.choose(_REST_S, runs_again)

    def _change(self, change: Change, runs_again: bool = True) -> None:
        shown = self._shown() or self._known(self._item)
        case = shown and (shown.case or shown.asked)
        try:
            if case and case.origin is CaseOrigin.CASE_FILE:
                raise UsageError("a case file gives its own tensors and attributes")
            if shown and case:
                self._choose(self.state.selected, change(self.state.choices, case, shown.operator), runs_again)
        except UsageError as error:
            self.state.message = str(error)

    def _type(self, key: str) -> None:
        state, question = self.state, self.state.question
        state.type_key(key)
        if question is Question.NAME:
            found = self._matches(state.typed) if state.typed and key != "escape" else []
            self._choose(found[0] if found else state.selected_before_question, state.choices)
            if key == "enter" and state.typed and not found:
                state.message = f"no operator is called {state.typed}"
        elif key == "enter":
            self._change(lambda choices, case, operator: choices.with_typed(state.typed, case, operator))

    def _matches(self, text: str) -> List[int]:
        labels, text = [label.lower() for label in self._labels], text.lower()
        found = [index for index, label in enumerate(labels) if text in label]
        return sorted(found, key=lambda index: (labels[index].find(text), len(labels[index])))

    def _run(self, pairs: Iterable[Tuple[Item, Choices]]) -> None:
        cases = (self._operator_list.settle(item, choices) for item, choices in pairs)
        self._tasks.append(BackgroundTask("run", lambda progress: self._runner.submit(cases, progress)))

    def move(self, step: int) -> None:
        self._choose((self.state.selected + step) % len(self._operator_list.items), self.state.choices)

    def next_dtype(self) -> None:
        self._change(Choices.with_next_dtype)

    def next_inputs(self) -> None:
        given = self._operator_list.settled(self._item, Choices(), is_shown=True)
        own = given.asked.inputs if given and given.asked else GENERATED_INPUTS[0]
        self._change(lambda choices, case, operator: choices.with_next_inputs(case, operator, own))

    def next_variant(self) -> None:
        if len(self._operator_list.operators[self._item.op].variants) > 1:
            self._change(Choices.with_next_variant, runs_again=False)
        else:
            self.state.message = f"there is no other variant: add {self._item.op}.NAME.asc or .cu to --ops-dir"

    def resize(self, step: int) -> None:
        self._change(lambda choices, case, operator: choices.resized(case, operator, step))

    def ask_name(self) -> None:
        self.state.ask(Question.NAME)

    def ask_case(self) -> None:
        self.state.ask(Question.CASE)

    def next_view(self, step: int) -> None:
        self.state.show_next(step)

    def toggle_help(self) -> None:
        self.state.show(self.state.view_behind_help if self.state.view is View.HELP else View.HELP)

    def open(self) -> None:
        self.state.show(View.PANES)

    def scroll(self, step: int) -> None:
        if self.state.view is View.OVERVIEW:
            self._choose(
                max(min(self.state.selected + step, len(self._operator_list.items) - 1), 0), self.state.choices
            )
        else:
            self.state.scroll_by(step)

    def rerun(self) -> None:
        now, case = time.monotonic(), self._case()
        is_held, self._last_rerun_key = now - self._last_rerun_key < _HELD_S, now
        if not is_held:
            state = self.board.live.get(case) if case else None
            has_begun = bool(state and any(state.side(side).stage for side in SIDES))
            self.state.message = "it runs again when this run ends" if has_begun else ""
            self._runner.choose(0.0, wants_both=True, may_join=bool(state) and not has_begun)
            self._operator_list.take_in_edits()

    def cancel(self) -> None:
        self._runner.cancel(None if self.state.view is View.OVERVIEW else self._case())

    def run_all(self) -> None:
        self._run([(item, self.state.choices) for item in self._operator_list.items])

    def run_variants(self) -> None:
        variants = self._operator_list.operators[self._item.op].variants
        self._run([(self._item, replace(self.state.choices, variant=variant)) for variant in variants])

    def run_sizes(self) -> None:
        def run(choices: Choices, case: Shown, operator: Operator) -> Choices:
            self._run([(self._item, sized) for sized in choices.for_scaling(case, operator)])
            return choices

        self._change(run)

    def rebuild(self) -> None:
        self._runner.rebuild(self._operator_list.operators[self._item.op], self._case())

    def export(self) -> None:
        records = list(self.board.records.values())
        self.state.message = "exporting..." if records else "nothing to export yet"
        if records:
            self._tasks.append(BackgroundTask("export", lambda _: _export(records, f"bench-{new_run_name()}")))

    def quit(self) -> None:
        self.state.is_over = True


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
