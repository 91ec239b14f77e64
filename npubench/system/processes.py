"""The one place that starts, times out and kills child processes, and that owns the scratch folder.

Each child leads a session of its own and carries a mark in its environment, which its descendants
inherit even when they leave that session. A guardian shell waits on a pipe from this process. When
the pipe closes, after `kill -9` too, it kills whatever is marked and removes the scratch folder.
"""

import atexit
import contextlib
import itertools
import os
import select
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import tty
from dataclasses import dataclass
from typing import Callable, Iterator, Mapping, Optional, Sequence

from npubench.backends.job import Watch
from npubench.model.errors import SideError

_MARK = "NPUBENCH_OWNER"
_KILL_MARKED = f"""
for round in 1 2 3 4 5 6 7 8; do
  found=$(grep -lsF "{_MARK}=$1" /proc/[0-9]*/environ)
  [ -n "$found" ] || break
  for file in $found; do pid=${{file#/proc/}}; pid=${{pid%/environ}}; kill -9 "-$pid" "$pid"; done
done
"""
_GUARD = f"""trap '' HUP INT TERM; read -r nothing; {_KILL_MARKED}
rm -rf -- "$2" || {{ sleep 1; rm -rf -- "$2"; }}"""
# Left without an answer, ssh would try three empty passwords, which can lock an account.
_REFUSE_PASSWORD = """#!/bin/sh
case $1 in *assword*) echo "Permission denied (a password is needed)" >&2; kill $PPID; sleep 1;; esac
exit 1
"""
_POLL_S = 0.05
_TAIL_BYTES = 1 << 16

_token = os.urandom(6).hex()
_numbers = itertools.count()
_guarding = threading.Lock()
_scratch_root: Optional[str] = None


def _shell(script: str, *arguments: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "npubench-guardian", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath + os.pathsep + os.environ.get("PATH", "")},
        cwd="/",
        start_new_session=True,
    )


def scratch_root() -> str:
    """The guardian starts before the folder exists, so at no moment could it be left behind."""
    global _scratch_root
    with _guarding:
        if _scratch_root is None:
            root = os.path.join(tempfile.gettempdir(), f"npubench-{_token}")
            atexit.register(shutil.rmtree, root, ignore_errors=True)  # in case the guardian was killed
            atexit.register(_shell(_GUARD, _token, root).communicate)
            os.mkdir(root, 0o700)
            _scratch_root = root
        return _scratch_root


def new_scratch_path() -> str:
    return os.path.join(scratch_root(), str(next(_numbers)))


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    folder = new_scratch_path()
    os.mkdir(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Outcome:
    code: Optional[int]  # None if it was stopped: by the timeout, or because its work was done
    timed_out: bool
    text: str  # the end of what it printed
    wall_s: float

    @property
    def ending(self) -> str:
        # A shell reports its child's signal as 128 plus the number.
        number = -(self.code or 0) if (self.code or 0) < 0 else (self.code or 0) - 128
        with contextlib.suppress(ValueError):
            return f"was killed by {signal.Signals(number).name}"
        return "was stopped" if self.code is None else f"exited with code {self.code}"

    @property
    def last_line(self) -> str:
        return self.text.strip().rpartition("\n")[2].strip()[:300]


def run(
    command: Sequence[str],
    timeout_s: float,
    watch: Optional[Watch] = None,
    cwd: Optional[str] = None,
    env: Optional[Mapping[str, str]] = None,
    terminal: bool = False,
    is_done: Callable[[], bool] = lambda: False,
) -> Outcome:
    """Runs a command to its end, with both output streams going to the watch. Nothing of it survives.

    With `terminal` it writes to a pseudo-terminal, so that filters such as gawk pass on each line.
    """
    watch = watch or Watch()
    watch.checkpoint()
    mark = f"{_token}.{next(_numbers)}."
    environment = {**(os.environ if env is None else env), _MARK: mark, "TMPDIR": scratch_root()}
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
        watch.output(data)
        return is_open

    deadline = started + timeout_s
    try:
        while child.poll() is None and time.monotonic() < deadline and not is_done():
            watch.checkpoint()
            if not pump(_POLL_S) and not is_open:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_S)
        code, timed_out = child.returncode, child.returncode is None and time.monotonic() >= deadline
        ended = time.monotonic()
        while pump(0) and time.monotonic() < ended + 0.5:
            pass
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        if is_open or child.returncode is None:  # something may have left the process group
            _shell(_KILL_MARKED, mark).communicate()
        child.wait()
        os.close(reader)
    return Outcome(code, timed_out, tail.decode(errors="replace"), round(ended - started, 4))


@contextlib.contextmanager
def conversation(command: Sequence[str]) -> Iterator["subprocess.Popen[bytes]"]:
    """A child to talk to over pipes, which ends by itself when its standard input closes.

    It carries no mark: ssh may leave behind a shared connection that the user's other logins rely on.
    It has no terminal to ask for a password on.
    """
    askpass = new_scratch_path()
    with open(askpass, "w", opener=lambda path, flags: os.open(path, flags, 0o700)) as file:
        file.write(_REFUSE_PASSWORD)
    environment = {name: value for name, value in os.environ.items() if name not in (_MARK, "DISPLAY")}
    environment.update(SSH_ASKPASS=askpass, SSH_ASKPASS_REQUIRE="force")
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except OSError as error:
        raise SideError(f"cannot start {command[0]}: {error.strerror}; check the prefix") from error
    try:
        yield child
    finally:
        for stream in filter(None, (child.stdin, child.stdout)):
            stream.close()
        # srun needs SIGTERM to give up its place in the queue.
        for ending in (signal.SIGTERM, signal.SIGKILL):
            try:
                child.wait(1.5)
                break
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, ending)
        child.wait()
        os.remove(askpass)
        if child.stderr:
            child.stderr.close()
