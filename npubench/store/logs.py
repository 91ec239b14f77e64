"""Keeps each side's raw output: on disk within a cap, and its end in memory for the screen."""

import contextlib
import os
import shutil
from typing import BinaryIO, Optional

from npubench.model.errors import UsageError
from npubench.system import paths
from npubench.system.paths import safe_file_name

MOST_BYTES_A_LOG = 16 << 20
TAIL_BYTES = 256 << 10
MOST_RUNS, MOST_BYTES = 100, 1 << 30


def prune(kind: str, most_runs: int = MOST_RUNS) -> None:
    """Removes the oldest runs' folders beyond the caps. The newest always stays."""
    with contextlib.suppress(OSError, UsageError):
        total = 0
        for age, name in enumerate(sorted(os.listdir(paths.state(kind)), reverse=True)):
            run = paths.state(kind, name)
            total += sum(os.lstat(os.path.join(top, file)).st_size for top, _, files in os.walk(run) for file in files)
            if age >= most_runs or (age and total > MOST_BYTES):
                shutil.rmtree(run, ignore_errors=True)


def keep_trace(run_name: str, name: str, text: str) -> Optional[str]:
    """Beside the logs of that run. Returns its path, or None if it cannot be written."""
    with contextlib.suppress(OSError, UsageError):
        path = paths.state("logs", run_name, f"{safe_file_name(name)}.trace.json")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w") as file:
            file.write(text)
        return path
    return None


class KeptLog:
    """A log that cannot be written costs the log, never the result."""

    def __init__(self, run_name: str, name: str) -> None:
        self.tail = b""
        self._place = ("logs", run_name, f"{safe_file_name(name)}.log")
        self._file: Optional[BinaryIO] = None
        self._bytes = 0

    def write(self, data: bytes) -> None:
        self.tail = (self.tail + data)[-TAIL_BYTES:]
        with contextlib.suppress(OSError, UsageError):
            if data and not self._bytes:
                path = paths.state(*self._place)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                self._file = open(path, "wb", buffering=0)  # noqa: SIM115
            if self._file and self._bytes < MOST_BYTES_A_LOG:
                self._file.write(data[: MOST_BYTES_A_LOG - self._bytes])
        self._bytes += len(data)

    def close(self) -> Optional[str]:
        """Returns its path. Past the cap, the middle is left out."""
        if not self._file:
            return None
        with contextlib.suppress(OSError), self._file as file:
            beyond = self._bytes - MOST_BYTES_A_LOG
            if beyond > len(self.tail):
                file.write(f"\n[{beyond - len(self.tail):,} bytes are left out here]\n".encode())
            if beyond > 0:
                file.write(self.tail[-beyond:])
        return self._file.name
