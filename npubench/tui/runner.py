"""What runs, and when. The case on screen is kept current: a side runs again when one of its files is saved."""

import time
from dataclasses import replace
from typing import Iterable, Optional

from npubench.backends.conditions import has_users_asc
from npubench.backends.job import Kernel
from npubench.backends.table import kind_of
from npubench.engine.case_state import CaseState
from npubench.engine.sweep import Sweep
from npubench.model.case import Case
from npubench.model.errors import UsageError
from npubench.model.operator import Operator
from npubench.model.records import SideResult
from npubench.model.status import SIDES, Status
from npubench.store.logs import KeptLog
from npubench.system.progress import Progress
from npubench.tui.background_task import BackgroundTask
from npubench.tui.board import Board
from npubench.tui.operator_list import OperatorList, Settled
from npubench.tui.state import ScreenState
from npubench.tui.watched_files import WatchedFiles

_QUIET_S = 0.05  # after a save, because an editor may write a file in several steps
_ABOUT_TO_START_S = 1.0


class Runner:
    def __init__(self, sweep: Sweep, operator_list: OperatorList, state: ScreenState) -> None:
        self._sweep, self._scheduler, self._operator_list = sweep, sweep.scheduler, operator_list
        self._files = WatchedFiles(sweep.bench.settings.ops_dir)
        self.board = Board(self._files, sweep.bench.request.baseline)
        self._state = state
        self.build: Optional[BackgroundTask] = None
        self._built: Optional[Case] = None
        self._chosen_at = self._not_before = time.monotonic()
        self._is_cancelled = False  # the case on screen, until the next save
        self._wants_both = True
        self._may_join = True  # a run that is already under way will do
        for operator in operator_list.operators.values():
            self._watch_entry(operator)

    @property
    def is_busy(self) -> bool:
        return bool(self.board.live or self.build) or time.monotonic() < self._not_before + _ABOUT_TO_START_S

    @property
    def will_run_both(self) -> bool:
        return self._wants_both

    def choose(self, delay_s: float, wants_both: bool, may_join: bool = True) -> None:
        """Another case is on screen, or the user asked for this one again."""
        self._chosen_at, self._not_before = time.monotonic(), time.monotonic() + delay_s
        self._is_cancelled, self._wants_both, self._may_join = False, wants_both, may_join

    def advance(self, op: str, shown: Optional[Settled], is_browsing: bool) -> bool:
        """Takes in what has ended, and starts what is due. Returns whether there is news.

        While the user is browsing, only a save or `r` starts a run.
        """
        has_news = self._take_in()
        case = shown.case if shown else None
        if shown:
            self._watch_entry(shown.operator)
        if self._sees_a_save(op, case):
            return True
        if not case or time.monotonic() < self._not_before:
            return has_news
        is_saved = any(self._files.saved_at(case, side) > self._chosen_at for side in SIDES)
        if is_saved or not self._may_join or not (is_browsing or self._is_cancelled):
            has_news |= self._keep_current(case)
        return has_news

    def _watch_entry(self, operator: Operator) -> None:
        self._files.add_entry(operator.name, operator.python.paths() if operator.python else ())

    def _take_in(self) -> bool:
        ended, live = self._scheduler.poll()
        has_news = bool(ended) or live.keys() != self.board.live.keys()
        for case_state in (*ended, *live.values()):
            if case_state.entry_files:
                self._files.add_entry(case_state.case.op, case_state.entry_files)
            if self.board.absorb(case_state):
                has_news = True
                self._watch_after_error(case_state.case)
            self._state.message = case_state.trouble or self._state.message
        self.board.live = live
        if self.build and self.build.message is not None:
            self._after_build(self.build)
            has_news = True
        return has_news

    def _watch_after_error(self, case: Case) -> None:
        for side in SIDES:
            result = self.board.current(case, side)
            if result and result.status is Status.ERROR:
                operator = self._operator_list.operators.get(case.op)
                self._files.add_guesses(case, side, operator.includes if operator else ())

    def _sees_a_save(self, op: str, case: Optional[Case], is_urgent: bool = False) -> bool:
        if not self._files.look(op, case, is_urgent):
            return False
        if case:
            self._watch_after_error(case)  # a missing header may have appeared
        self._operator_list.take_in_edits()
        self._not_before = max(self._not_before, time.monotonic() + _QUIET_S)
        return True

    def _keep_current(self, case: Case) -> bool:
        board = self.board
        if case in board.live:
            running = [side for side in SIDES if board.is_running(case, side)]
            if running and all(board.is_outdated(case, side) for side in running):
                self._scheduler.cancel(case)  # no result that is still to come would be of any use
            elif self._wants_both and self._may_join:
                self._wants_both = False
                self._scheduler.hurry(case)
            else:  # a saved .cu does not wait for the simulator
                for side in (side for side in SIDES if side not in running and board.is_outdated(case, side)):
                    self._scheduler.rerun_side(case, side)
            return False
        kept = {} if self._wants_both else {side: result for side in SIDES if (result := board.current(case, side))}
        if len(kept) == len(SIDES) or (self.build and "npu" not in kept):
            return False
        if self._sees_a_save(case.op, case, is_urgent=True):
            return True
        if not (board.live or self._may_join):  # the user may have fixed an install meanwhile
            for runner in self._sweep.bench.sides.values():
                runner.forget()
        self._wants_both, self._may_join = False, True
        self._scheduler.submit([case], urgent=True, keep=kept)
        board.live = {**board.live, case: CaseState(case)}
        return True

    def submit(self, cases: Iterable[Settled], progress: Progress) -> str:
        """For a background thread, since `cases` may be lazy."""
        found = []
        for settled in cases:
            progress.checkpoint()
            found.append(settled)
        self._scheduler.submit([settled.case for settled in found if settled.case])
        problems = [settled.problem for settled in found if not settled.case]
        return f"left out {len(problems):,}: {problems[0]}" if problems else ""

    def cancel(self, case: Optional[Case]) -> None:
        """The build, or else that case, or else all."""
        self.choose(0.0, wants_both=False)
        self._is_cancelled = True
        if self.build:
            self.build.progress.cancel.set()
        else:
            self._scheduler.cancel(case if case in self.board.live else None)

    def rebuild(self, operator: Operator, case: Optional[Case]) -> None:
        def work(progress: Progress) -> str:
            plan = side.plan(progress)
            if not kind_of("npu", plan.backend).has_package:
                raise UsageError(f"the NPU side is {plan.title}, which has no package")
            if case:
                self._scheduler.cancel(case)  # its simulation would hold the package, for a result of the old one
            side.build([self._sweep.bench.registry.of_case(case) if case else operator], progress)
            return f"{operator.name} is built" + ("" if has_own_kernel else ", and its package installed")

        has_own_kernel = has_users_asc(Kernel(operator, case.variant if case else ""), self._sweep.bench.settings)
        if not self.build:
            self._sees_a_save(operator.name, case, is_urgent=True)  # one just before the key is part of this build
            side, self._built = self._sweep.bench.sides["npu"], case
            log = KeptLog(self._sweep.bench.name, f"build-{operator.name}-{time.strftime('%H%M%S')}")
            self.build = BackgroundTask("build", work, log)

    def _after_build(self, build: BackgroundTask) -> None:
        self._state.message, self.build = build.message or "", None
        if build.has_succeeded:
            self.board.outdate("npu")
            self.choose(0.0, wants_both=True, may_join=False)
        elif self._built and build.state.log and not build.progress.cancel.is_set():
            failed = SideResult(self._sweep.bench.settings.npu, Status.ERROR, self._state.message, "build")
            self.board.absorb(CaseState(self._built, npu=replace(build.state, result=failed)))
