"""Slow work that a key starts, done in the background so that keys go on working."""

import os
import threading
import time
from dataclasses import replace
from typing import Callable, Optional, Sequence

from npubench.backends.job import Side
from npubench.engine.progress import SideProgress
from npubench.model.errors import UsageError, reason_of
from npubench.model.operator import Operator
from npubench.model.records import Record
from npubench.store.logs import KeptLog
from npubench.system.watch import Watch


class Chore:
    """Its work returns a sentence for the user."""

    def __init__(self, name: str, work: Callable[[Watch], str], log: Optional[KeptLog] = None) -> None:
        self.progress = SideProgress(stage=name, started=time.monotonic())
        self.message = ""
        self.has_succeeded = False
        self._name, self._log = name, log
        self.watch = Watch(self._on_stage, self._on_output)
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _on_stage(self, stage: str, detail: str) -> None:
        self.progress = replace(self.progress, stage=stage, detail=detail)

    def _on_output(self, data: bytes) -> None:
        if self._log:
            self._log.write(data)
            self.progress = replace(self.progress, log=self._log.tail)

    def _run(self, work: Callable[[Watch], str]) -> None:
        try:
            message, self.has_succeeded = work(self.watch), True
        except Exception as error:
            message = f"{self._name} " + ("cancelled" if self.watch.cancel.is_set() else f"failed: {reason_of(error)}")
        path = self._log and self._log.close()
        self.message = message + (f" [log: {path}]" if path and not self.has_succeeded else "")

    def stop(self) -> None:
        self.watch.cancel.set()
        self._thread.join()


def rebuild(side: Side, operator: Operator, watch: Watch) -> str:
    plan = side.plan(watch)
    if plan.backend not in ("simulator", "stock"):
        raise UsageError(f"the NPU side is not the simulator ({plan.why}), so there is no package")
    side.build([operator], watch)
    return f"the package is rebuilt with {operator.name}, and installed"


def export(records: Sequence[Record], stem: str) -> str:
    """Markdown to paste, and the page with charts where matplotlib is installed."""
    from npubench.reports.formats import FORMATS

    written = []
    for form, ending in (("markdown", ".md"), ("html", ".html")):
        try:
            text = FORMATS[form](records)
        except UsageError:
            continue
        with open(stem + ending, "x", encoding="utf-8", errors="replace") as file:
            file.write(text)
        written.append(ending)
    return f"exported {os.path.basename(stem)}{' and '.join(written)}"
