"""Starts, times out and kills child processes. Each leads a session of its own."""

import contextlib
import os
import select
import signal
import subprocess
import time
import tty
from dataclasses import dataclass
from typing import Callable, Mapping, Optional, Sequence

from npubench.model.errors import SideError
from npubench.system import scratch
from npubench.system.progress import Progress

_POLL_S = 0.05
_LAST_WORDS_S = 1
_TAIL_BYTES = 1 << 16


@dataclass(frozen=True)
class Outcome:
    code: Optional[int]  # None if it was stopped: by the timeout, or because its work was done
    timed_out: bool
    text: str  # the end of what it printed
    wall_s: float

    @property
    def killing_signal(self) -> Optional[signal.Signals]:
        # A shell reports its child's signal as 128 plus the number.
        number = -(self.code or 0) if (self.code or 0) < 0 else (self.code or 0) - 128
        with contextlib.suppress(ValueError):
            return signal.Signals(number)
        return None

    @property
    def ending(self) -> str:
        if self.killing_signal:
            return f"was killed by {self.killing_signal.name}"
        return "was stopped" if self.code is None else f"exited with code {self.code}"

    @property
    def last_line(self) -> str:
        return self.text.strip().rpartition("\n")[2].strip()[:300]


def copying(progress: Progress, printed: bytearray) -> Progress:
    """A Progress that also keeps the first megabyte of the output, where the first error is."""

    def hear(data: bytes) -> None:
        printed.extend(data[: (1 << 20) - len(printed)])
        progress.output(data)

    return Progress(progress.enter, hear, progress.cancel)


def run(
    command: Sequence[str],
    timeout_s: float,
    progress: Optional[Progress] = None,
    cwd: Optional[str] = None,
    env: Optional[Mapping[str, str]] = None,
    terminal: bool = False,
    is_done: Callable[[], bool] = lambda: False,
    last_words: bool = False,
) -> Outcome:
    """Runs a command to its end, with both output streams going to `progress`. Nothing of it survives.

    With `terminal` it writes to a pseudo-terminal, so that filters such as gawk pass on each line.
    With `last_words`, one that runs out of time gets SIGTERM and a moment to say where it was.
    """
    progress = progress or Progress()
    progress.checkpoint()
    mark = scratch.new_mark()
    environment = {**(os.environ if env is None else env), scratch.MARK: mark, "TMPDIR": scratch.scratch_root()}
    started = time.monotonic()
    reader, writer = os.openpty() if terminal else os.pipe()
    try:
        if terminal:
            tty.setraw(writer)
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=writer,
            stderr=writer,
            cwd=cwd,
            env=environment,
            start_new_session=True,
        )
    except OSError as error:
        os.close(reader)
        raise SideError(f"cannot start {command[0]}: {error.strerror}; install it or check its permissions") from error
    finally:
        os.close(writer)

    tail = b""
    is_open = True

    def pump(wait_s: float) -> bool:
        nonlocal tail, is_open
        if not is_open or not select.select([reader], [], [], wait_s)[0]:
            return False
        try:
            data = os.read(reader, 1 << 16)
        except OSError:  # how a pseudo-terminal says that its last writer has gone
            data = b""
        is_open = bool(data)
        tail = (tail + data)[-_TAIL_BYTES:]
        progress.output(data)
        return is_open

    deadline = started + timeout_s
    try:
        while child.poll() is None and time.monotonic() < deadline and not is_done():
            progress.checkpoint()
            if not pump(_POLL_S) and not is_open:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_S)
        code, timed_out = child.returncode, child.returncode is None and time.monotonic() >= deadline
        ended = time.monotonic()
        if timed_out and last_words:
            child.terminate()
            while is_open and time.monotonic() < ended + _LAST_WORDS_S:
                pump(_POLL_S)
        while pump(0) and time.monotonic() < ended + 0.5:
            pass
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        if is_open or child.returncode is None:  # something may have left the process group
            scratch.kill_marked(mark)
        child.wait()
        os.close(reader)
    return Outcome(code, timed_out, tail.decode(errors="replace"), round(ended - started, 4))
