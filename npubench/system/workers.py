"""Runs Python functions in child processes, so that a crash or a hang costs one case.

A server makes the slow imports once, and forks each worker. So a fresh worker takes a few milliseconds.
"""

import array
import contextlib
import os
import re
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import weakref
from typing import Any, Dict, List, Optional, Sequence, Tuple

from npubench.model.errors import SideError, SideTimeout
from npubench.system import channel, scratch
from npubench.system.files_read import FilesRead
from npubench.system.progress import Progress

_SERVE = "import sys; sys.path[:] = sys.argv[2:]; from npubench.system.fork_server import serve; serve(sys.argv[1])"
_IMPORT_TIMEOUT_S = 300
_SEEMS_TO_HANG_S = 2.0
_POLL_MS = 50
_TAIL_BYTES = 1 << 16
_MOST_POOLS_WITH_IDLE_WORKERS = 8  # a folder may have hundreds of entries


class ForkServer:
    """It starts at its first use, imports `module`, and lives as long as this process."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._lock = threading.RLock()
        self._child: Optional[subprocess.Popen[bytes]] = None
        self._mark = scratch.new_mark()

    def environment(self) -> Dict[str, str]:
        # Spinning threads would starve the simulator.
        defaults = {"OMP_WAIT_POLICY": "PASSIVE"}
        return {**defaults, **os.environ, scratch.MARK: self._mark, "TMPDIR": scratch.scratch_root()}

    def start(self) -> None:
        with self._lock:
            if self._child and self._child.poll() is None:
                return
            self._requests, theirs = socket.socketpair()
            with theirs:
                self._child = subprocess.Popen(
                    [sys.executable, "-uc", _SERVE, self._module, *map(str, sys.path)],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=self.environment(),
                    start_new_session=True,
                )

    def fork(self, descriptors: Sequence[int]) -> None:
        with self._lock:
            self.start()
            self._requests.sendmsg([b"+"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors))])


class _Worker:
    """Its process ends by itself when this object is dropped, since its socket then closes."""

    def __init__(self, server: ForkServer, files: Optional[FilesRead]) -> None:
        self._files, self._unfinished_line = files, b""
        self._pid: Optional[int] = None
        self._calls, their_calls = socket.socketpair()
        (self._printed, their_output), (self._reads, their_reads) = os.pipe(), os.pipe()
        self._close = weakref.finalize(self, _close_all, self._calls, self._printed, self._reads)
        self._ready = select.poll()
        for descriptor in (self._calls.fileno(), self._printed, self._reads):
            self._ready.register(descriptor, select.POLLIN)
        try:
            server.fork([their_calls.fileno(), their_output, their_reads])
        finally:
            _close_all(their_calls, their_output, their_reads)
        self._setting = (os.getcwd(), list(sys.path), server.environment())

    def ask(self, request: Any, what: str, timeout_s: float, progress: Optional[Progress]) -> Any:
        if self._pid is None:
            self._pid = self._exchange(self._setting, what, _IMPORT_TIMEOUT_S, progress or Progress())
        return self._exchange(request, what, timeout_s, progress)

    def kill(self) -> None:
        if self._pid:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)
        self._close()

    def _exchange(self, request: Any, what: str, timeout_s: float, progress: Optional[Progress]) -> Any:
        started, tail = time.monotonic(), b""
        with contextlib.suppress(ConnectionError):  # the wait for the answer reports it
            channel.send(self._calls, request)
        while (waited_s := time.monotonic() - started) < timeout_s:
            if progress:
                progress.checkpoint()
            elif waited_s > _SEEMS_TO_HANG_S and self._files and self._files.has_changed():
                raise SideError(f"{what} was still running when the file was saved: run again")
            ready = dict(self._ready.poll(_POLL_MS))
            if self._reads in ready and (data := self._read(self._reads)):
                self._note_reads(data)
            elif self._printed in ready and (data := self._read(self._printed)):
                tail = (tail + data)[-_TAIL_BYTES:]
                if progress:
                    progress.output(data)
            elif self._calls.fileno() in ready:
                try:
                    return channel.receive(self._calls)
                except (EOFError, OSError):
                    raise SideError(f"{what} {_ending(tail)}") from None
        raise SideTimeout(f"{what} did not end within {timeout_s:g} s: look for a hang, or raise --timeout")

    def _read(self, pipe: int) -> bytes:
        data = os.read(pipe, _TAIL_BYTES)
        if not data:
            self._ready.unregister(pipe)
        return data

    def _note_reads(self, data: bytes) -> None:
        *reports, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        for report in reports:
            if self._files:
                self._files.take_in(report)


def _close_all(line: socket.socket, *pipes: int) -> None:
    line.close()
    for pipe in pipes:
        os.close(pipe)


def _ending(printed: bytes) -> str:
    if said := re.search("Fatal Python error: (.*)", printed.decode(errors="replace")):
        return f"crashed ({said[1]}): see its log"
    return "ended with no result: look for a call of os._exit, or a lack of memory"


class Workers:
    """Each call takes an idle worker or forks one, so a slow call holds up no other."""

    _lock = threading.Lock()
    _recently_used: List["weakref.ref[Workers]"] = []

    def __init__(self, server: ForkServer, files: Optional[FilesRead] = None) -> None:
        """`files` learns what the user's code reads."""
        self._server, self._files = server, files
        self._idle: List[_Worker] = []

    def call(
        self, function: str, arguments: Tuple[Any, ...], what: str, timeout_s: float, progress: Optional[Progress]
    ) -> Any:
        """`function` is MODULE:NAME, and `what` names it for the user. Raises SideError.

        Without `progress` nobody can cancel it. Then a save of a file that it read ends it, if it seems to hang.
        """
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        worker, is_usable = idle or _Worker(self._server, self._files), False
        try:
            answer, error, is_usable = worker.ask((function, arguments), what, timeout_s, progress)
        finally:
            if is_usable:
                self._keep(worker)
            else:
                worker.kill()
        if error:
            raise error
        return answer

    def retire(self) -> None:
        """The next call gets a fresh worker."""
        with self._lock:
            self._idle.clear()

    def _keep(self, worker: _Worker) -> None:
        with self._lock:
            self._idle.append(worker)
            pools = self._recently_used
            pools[:] = [*(pool for pool in pools if pool() not in (None, self)), weakref.ref(self)]
            if len(pools) > _MOST_POOLS_WITH_IDLE_WORKERS and (oldest := pools.pop(0)()):
                oldest._idle.clear()
