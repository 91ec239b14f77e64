"""How work in progress reports to whoever waits for it, and learns that it should stop."""

import threading
from typing import Callable, Optional

from npubench.model.errors import Cancelled


class Progress:
    def __init__(
        self,
        on_stage: Callable[[str, str], None] = lambda stage, detail: None,
        on_output: Callable[[bytes], object] = lambda data: None,
        cancel: Optional[threading.Event] = None,
    ) -> None:
        self.stage = "setup"
        self.output = on_output
        self.cancel = cancel or threading.Event()
        self._on_stage = on_stage

    def enter(self, stage: str, detail: str = "") -> None:
        self.stage = stage
        self._on_stage(stage, detail)

    def silenced(self) -> "Progress":
        """For work that is cancelled with this, but whose output is of no interest."""
        return Progress(cancel=self.cancel)

    def checkpoint(self) -> None:
        if self.cancel.is_set():
            raise Cancelled
