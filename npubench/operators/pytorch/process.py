"""Runs functions in a child that has PyTorch, so that a crash or a hang costs one case.

One server imports PyTorch, once a run, and forks each worker. This process never imports it.
"""

import contextlib
import importlib.util
import os
import re
import signal
import sys
import threading
import time
from multiprocessing import Pipe, connection, reduction
from typing import Any, Optional

from npubench.model.errors import SideError, SideTimeout
from npubench.operators.pytorch.schemas import NOT_INSTALLED
from npubench.system.server import Server
from npubench.system.watch import Watch

_SERVER = "import sys; sys.path[:] = sys.argv[1:]; from npubench.operators.pytorch.server import serve; serve()"
_IMPORT_TIMEOUT_S = 300
_POLL_S = 0.05
_starting = threading.Lock()
_server: Optional[Server] = None


def _ask_for_worker(*descriptors: int) -> None:
    global _server
    with _starting:
        if _server is None or _server.child.poll() is not None:
            if not importlib.util.find_spec("torch"):
                raise SideError(NOT_INSTALLED)
            # Spinning threads would starve the simulator.
            _server = Server([sys.executable, "-uc", _SERVER, *sys.path], {"OMP_WAIT_POLICY": "PASSIVE"})
        reduction.sendfds(_server.requests, list(descriptors))


class Worker:
    """Starts at its first call, and again after one that it did not survive. It takes one call at a time."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._pid: Optional[int] = None

    def call(self, function: str, arguments: "tuple[Any, ...]", timeout_s: float, watch: Watch) -> Any:
        """`function` is MODULE:NAME. Raises SideError."""
        while not self._turn.acquire(timeout=_POLL_S):
            watch.checkpoint()
        is_usable = False
        try:
            if self._pid is None:
                self._start(watch)
            with contextlib.suppress(ConnectionError):  # the wait for the answer reports it
                self._line.send((function, arguments, os.getcwd()))
            answer, error, is_usable = self._receive(timeout_s, watch)
        finally:
            if not is_usable:
                self._stop()
            self._turn.release()
        if error:
            raise error
        return answer

    def retire(self) -> None:
        with self._turn:
            self._stop()

    def _start(self, watch: Watch) -> None:
        (self._line, far_end), (self._printed, far_output) = Pipe(), Pipe(duplex=False)
        with far_end, far_output:
            _ask_for_worker(far_end.fileno(), far_output.fileno())
        self._pid = self._receive(_IMPORT_TIMEOUT_S, watch)

    def _stop(self) -> None:
        if self._pid:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)
        self._pid = None

    def _receive(self, timeout_s: float, watch: Watch) -> Any:
        deadline, tail = time.monotonic() + timeout_s, b""
        while time.monotonic() < deadline:
            watch.checkpoint()
            ready = connection.wait([self._printed, self._line], _POLL_S)
            if self._printed in ready and (data := os.read(self._printed.fileno(), 1 << 16)):
                watch.output(data)
                tail = (tail + data)[-(1 << 16) :]
            elif self._line in ready:
                try:
                    return self._line.recv()
                except (EOFError, OSError):
                    said = re.search("Fatal Python error: (.*)", tail.decode(errors="replace"))
                    how = f"crashed ({said[1]})" if said else "ended with no result, perhaps out of memory"
                    raise SideError(f"PyTorch's process {how}: see its log") from None
        raise SideTimeout(f"PyTorch did not end within {timeout_s:g} s: look for a hang, or raise --timeout")
