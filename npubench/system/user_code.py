"""Runs the Python of a user's entry, which may raise, print, exit or hang."""

import contextlib
import ctypes
import os
import sys
import threading
import time
import traceback
from typing import Any, Callable, Iterator, List, Optional, Sequence, TextIO, TypeVar

from npubench.model.errors import Cancelled, SideError, SideTimeout
from npubench.system.watch import Watch

T = TypeVar("T")
_SEEMS_TO_HANG_S = 2.0
_running = threading.local()
_diverting = threading.Lock()
_bytecode_settings: List[bool] = []


class _Diverted:
    """A standard stream. What the user's code writes to it goes to that code's log instead."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if not hasattr(_running, "watch"):
            return self._stream.write(text)
        _running.watch.output(text.encode(errors="replace"))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextlib.contextmanager
def _without_bytecode() -> Iterator[None]:
    """Python knows a .pyc by its source's size and whole second, so it could hide a quick edit. Threads may overlap."""
    with _diverting:
        _bytecode_settings.append(sys.dont_write_bytecode)
        sys.dont_write_bytecode = True
    try:
        yield
    finally:
        with _diverting:
            sys.dont_write_bytecode = _bytecode_settings.pop()


def run(work: Callable[[], T], what: str, files: Sequence[str], timeout_s: float, watch: Optional[Watch] = None) -> T:
    """Raises SideError, with the line of one of the user's `files`. `what` is such as "the reference".

    Without a watch nobody can cancel it, so a save of one of the files ends it, if it seems to hang.
    """
    versions, watch = None if watch else _versions(files), watch or Watch()
    results: List[T] = []
    errors: List[BaseException] = []

    def attempt() -> None:
        _running.watch = watch
        try:
            with _without_bytecode():
                results.append(work())
        except BaseException as error:
            errors.append(error)

    with _diverting:
        for name in ("stdout", "stderr"):
            if not isinstance(getattr(sys, name), _Diverted):
                setattr(sys, name, _Diverted(getattr(sys, name)))
    thread, started = threading.Thread(target=attempt, daemon=True), time.monotonic()
    thread.start()
    try:
        while thread.is_alive() and time.monotonic() < started + timeout_s:
            watch.checkpoint()
            if versions and time.monotonic() > started + _SEEMS_TO_HANG_S and _versions(files) != versions:
                raise SideError(f"{_place(None, files)}{what} was still running when the file was saved: run again")
            thread.join(0.05)
    finally:
        if is_stuck := thread.is_alive():  # this ends a Python loop; a call into C is left to end by itself
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
    if is_stuck:
        raise SideTimeout(
            f"{_place(None, files)}{what} did not end within {timeout_s:g} s: look for a hang, or raise --timeout"
        )
    if errors and isinstance(errors[0], (MemoryError, SideError, Cancelled)):
        raise errors[0]
    if errors:
        raise SideError(describe(errors[0], what, files)) from errors[0]
    return results[0]


def _versions(files: Sequence[str]) -> List[float]:
    versions = []
    for path in files:
        with contextlib.suppress(OSError):  # an editor may be replacing it
            versions.append(os.path.getmtime(path))
    return versions


def describe(error: BaseException, what: str, files: Sequence[str]) -> str:
    said = traceback.format_exception_only(type(error), error)[-1].strip()[:500]
    return f"{_place(error, files)}{what} raised {said}"


def _place(error: Optional[BaseException], files: Sequence[str]) -> str:
    frames = traceback.extract_tb(error.__traceback__) if error else []
    places = [(frame.filename, frame.lineno) for frame in frames if frame.filename in files]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    if places:
        return f"{os.path.relpath(places[-1][0])}, line {places[-1][1]}: "
    return f"{os.path.relpath(files[0])}: " if files else ""
