"""Runs a program of the CPU engine, and reads what the engine says about it."""

import os
import re
from dataclasses import dataclass
from typing import Dict, Mapping, Optional, Sequence, Tuple

from npubench.backends import manifest
from npubench.backends.cpu import source_lines
from npubench.system import processes
from npubench.system.progress import Progress

FAULT_CODE = 70  # the exit code after a bug of the kernel, from ops/harness/guards.h
MESSAGE = re.compile(rb"^(FAULT|ERROR|SKIPPED|STOPPED|NOTE): (.*)", re.M)
_MOST_NOTES = 12
_LONGEST_LINE = 1 << 16


@dataclass(frozen=True)
class Run:
    """Each text has source lines in place of the engine's code addresses."""

    outcome: processes.Outcome
    fault: Optional[str]  # a bug of the kernel
    error: Optional[str]  # a crash, a refused argument, or something that the engine lacks
    skipped: Optional[str]
    stopped: Optional[str]  # where it was when its time ran out
    notes: Tuple[str, ...]

    @property
    def where_it_stopped(self) -> str:
        return f" ({self.stopped})" if self.stopped else ""

    @property
    def why_it_failed(self) -> str:
        said = f" ({self.outcome.last_line})" if self.outcome.last_line else ""
        return self.error or f"the program {self.outcome.ending}{said}: see its log"


class _Messages:
    """Picks the engine's lines out of the output, however much a kernel prints between them."""

    def __init__(self, program: str, progress: Progress) -> None:
        self.last: Dict[str, str] = {}
        self.notes: Dict[str, None] = {}
        self._program, self._progress, self._unfinished = program, progress, b""

    def feed(self, data: bytes) -> None:
        lines, newline, rest = (self._unfinished + data).rpartition(b"\n")
        if len(rest) > _LONGEST_LINE:
            lines, newline, rest = lines + newline + rest, b"", b""
        self._unfinished = rest
        self._read(lines + newline)

    def finish(self) -> None:
        self._read(self._unfinished)

    def _read(self, lines: bytes) -> None:
        if b" at <code " in lines:
            lines = os.fsencode(source_lines.with_lines(self._program, os.fsdecode(lines)))
        for label, text in MESSAGE.findall(lines):
            self.last[label.decode()] = text.decode(errors="replace")
            if label == b"NOTE" and len(self.notes) < _MOST_NOTES:
                self.notes[self.last["NOTE"]] = None
        self._progress.output(lines)


def run(
    command: Sequence[str],
    soc: str,
    timeout_s: float,
    progress: Progress,
    variables: Optional[Mapping[str, str]] = None,
    cwd: Optional[str] = None,
) -> Run:
    messages = _Messages(command[0], progress)
    environment = {**os.environ, "NPUBENCH_SOC": soc, **(variables or {})}
    environment.pop("NPUBENCH_CARD", None)
    reading = Progress(on_output=messages.feed, cancel=progress.cancel)
    outcome = processes.run(command, timeout_s, reading, cwd=cwd, env=environment, last_words=True)
    messages.finish()
    # A kernel's own printf may start with any label, so the exit code must agree.
    said = messages.last if outcome.code != 0 else {}
    is_fault = outcome.code == FAULT_CODE
    return Run(
        outcome,
        fault=(said.get("FAULT") or said.get("ERROR")) if is_fault else None,
        error=None if is_fault or outcome.timed_out else said.get("ERROR"),
        skipped=said.get("SKIPPED") if outcome.code == manifest.SKIP_CODE else None,
        stopped=said.get("STOPPED") if outcome.timed_out else None,
        notes=tuple(messages.notes),
    )
