"""Slow work is done in the background, so that keys go on working."""

import threading
import time
from concurrent.futures import Future, wait
from dataclasses import replace
from queue import LifoQueue
from typing import Callable, Dict, Generic, Hashable, Optional, Tuple, TypeVar

from npubench.engine.case_state import SideState
from npubench.model.errors import reason_of
from npubench.store.logs import KeptLog
from npubench.system.progress import Progress

T = TypeVar("T")


class BackgroundTask:
    """Work that a key starts. It returns a sentence for the user."""

    def __init__(self, name: str, work: Callable[[Progress], str], log: Optional[KeptLog] = None) -> None:
        self.state = SideState(stage=name, started=time.monotonic())
        self.message: Optional[str] = None  # until it has ended
        self.has_succeeded = False
        self._name, self._log = name, log
        self.progress = Progress(self._on_stage, self._on_output)
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _on_stage(self, stage: str, detail: str) -> None:
        self.state = replace(self.state, stage=stage, detail=detail)

    def _on_output(self, data: bytes) -> None:
        if self._log:
            self._log.write(data)
            self.state = replace(self.state, log=self._log.tail)

    def _run(self, work: Callable[[Progress], str]) -> None:
        try:
            message, self.has_succeeded = work(self.progress), True
        except Exception as error:
            message = f"{self._name} " + (
                "cancelled" if self.progress.cancel.is_set() else f"failed: {reason_of(error)}"
            )
        path = self._log and self._log.close()
        self.message = message + (f" [log: {path}]" if path and not self.has_succeeded else "")

    def stop(self) -> None:
        self.progress.cancel.set()
        self._thread.join()


class Answers(Generic[T]):
    """Questions that a repaint must not wait for. One thread answers them, the newest first, and each only once."""

    def __init__(self) -> None:
        self._known: Dict[Hashable, Future[T]] = {}
        self._open: LifoQueue[Tuple[Future[T], Callable[[], T]]] = LifoQueue()
        self.answered = 0
        threading.Thread(target=self._answer, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return bool(self._open.unfinished_tasks)

    def get(self, question: Hashable, work: Callable[[], T], wait_s: float = 0.0) -> Optional[T]:
        """None until the answer is there. Raises what `work` raised."""
        future = self._known.get(question)
        if not future:
            future = self._known[question] = Future()
            self._open.put((future, work))
            wait([future], wait_s)
        return future.result() if future.done() else None

    def forget(self) -> None:
        for future in self._known.values():
            future.cancel()
        self._known = {}

    def _answer(self) -> None:
        while True:
            future, work = self._open.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
            self.answered += 1
            self._open.task_done()
