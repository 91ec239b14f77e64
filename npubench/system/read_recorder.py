"""In a worker: finds out which files and variables the user's Python reads, and reports each at once.

At once, because the code may hang or crash next. Installed packages are left out. files_read.py takes the reports.
"""

import json
import os
import re
import sys
import sysconfig
import threading
from importlib.machinery import SourceFileLoader
from itertools import takewhile
from types import CodeType, FrameType
from typing import Any, Dict, Iterable, Iterator, Optional, Sequence, Set, Tuple

from npubench.model.digest import digest
from npubench.system import paths
from npubench.system.file_versions import Version, stamp_of, version_of
from npubench.system.files_read import VARIABLE

_LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
_NOT_THE_USERS = tuple(os.path.join(folder, "") for folder in (*_LIBRARIES, paths.PACKAGE, "/proc", "/sys"))
_WRITES = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND  # O_RDWR alone is how numpy.memmap reads
_CURRENT_FOLDER = "/proc/self/cwd"  # so that a relative path means another file to a run in another folder
_INSTALLED, _DEVICE = re.compile("/(site|dist)-packages/"), re.compile("/dev/(?!shm/)")
_reports = -1
_entry_folder = ""


def report_to(descriptor: int) -> None:
    global _reports
    _reports = descriptor


def is_the_users(path: str) -> bool:
    """Wherever the entry's folder lies, what is in it is the user's, but for a virtual environment."""
    path = os.path.join(path, "")
    if _entry_folder and path.startswith(_entry_folder):
        return not _INSTALLED.search(path, len(_entry_folder) - 1)
    return not (path.startswith(("<", *_NOT_THE_USERS)) or _INSTALLED.search(path) or _DEVICE.match(path))


class Recorder:
    """Making one changes this process for good."""

    def __init__(self, folder: str) -> None:
        global _entry_folder
        self._folder = _entry_folder = os.path.join(folder, "")
        self._start_folder = os.getcwd()
        self._scratch = os.path.join(os.environ["TMPDIR"], "")
        self._seen: Dict[str, Version] = {}
        self._written: Set[str] = set()
        self._busy = threading.local()
        sys.addaudithook(self._on_event)
        sys.meta_path.append(self)
        self._compile_modules_afresh()
        self._hear_of_stat()
        self._hear_of_variables()

    def compiled(self, path: str) -> CodeType:
        """C libraries such as safetensors open files unheard. So a file that the source names counts as read."""
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        for text in _texts(code):
            for named in (os.path.join(os.path.dirname(path), text), text):
                if os.access(named, os.F_OK) and not os.path.isdir(named):
                    self._note(named)
        return code

    def find_spec(self, name: str, folders: Optional[Sequence[str]], target: Any = None) -> None:
        """Python asks this last, for a module that it has not found. The user may be about to write it."""
        importers = (frame.f_code.co_filename for frame in _callers())
        if is_the_users(next((path for path in importers if "importlib" not in path and path != __file__), "<")):
            self._note_places_of(name, folders or [self._folder])

    def _note_places_of(self, module: str, folders: Iterable[str]) -> None:
        for folder in folders:
            stem = os.path.join(folder, module.rpartition(".")[2])
            self._note(stem + ".py")
            self._note(os.path.join(stem, "__init__.py"))

    def _compile_modules_afresh(self) -> None:
        """Python knows a .pyc by its source's size and whole second, so one could hide a quick edit."""
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> Optional[CodeType]:
            if not is_the_users(loader.path):
                return usual(loader, name)
            if "." not in name:  # a new module in one of these folders would hide it
                earlier = takewhile(lambda folder: not loader.path.startswith(os.path.join(folder, name)), sys.path)
                self._note_places_of(name, earlier)
            return self.compiled(loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"

    def _hear_of_stat(self) -> None:
        """It has no audit event, and os.path.exists and Path.exists call it."""
        usual = os.stat

        def stat(path: Any, **options: Any) -> os.stat_result:
            if _is_called_by_the_user(within=3) and not os.path.isdir(path):
                self._note(path)
            return usual(path, **options)

        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supported.add(stat)
        os.stat = stat

    def _hear_of_variables(self) -> None:
        usual, at_the_start, reported = type(os.environ).__getitem__, dict(os.environ), set()

        def get_variable(environment: Any, name: Any) -> Any:
            if name not in reported and _is_called_by_the_user(within=2):  # os.getenv, and then `get`
                reported.add(name)
                text = os.fsdecode(name)
                _send(VARIABLE + text, Version("", digest(at_the_start.get(text))))
            return usual(environment, name)

        type(os.environ).__getitem__ = get_variable  # type: ignore[method-assign]

    def _on_event(self, event: str, arguments: Tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & _WRITES:
            self._note(arguments[0], is_written=True)
        elif event == "open" and not (isinstance(arguments[0], int) or os.path.isdir(arguments[0])):
            self._note(arguments[0])
        elif event == "os.rename":
            self._note(arguments[1], is_written=True)
        elif event in ("os.listdir", "os.scandir") and _is_called_by_the_user(within=12):
            self._note(arguments[0] or ".")
        elif event == "import" and arguments[1]:  # an extension module
            self._note(arguments[1])
        elif event == "ctypes.dlopen" and "/" in str(arguments[0]):
            self._note(arguments[0])

    def _note(self, given: Any, is_written: bool = False) -> None:
        if isinstance(given, int) or getattr(self._busy, "is_noting", False):
            return
        self._busy.is_noting = True
        try:
            self._report(os.fsdecode(given), is_written)
        except (OSError, ValueError, TypeError):  # the user's own call will raise it too
            pass
        finally:
            self._busy.is_noting = False

    def _report(self, given: str, is_written: bool) -> None:
        path = given if os.path.isabs(given) else os.path.join(os.getcwd(), given)
        if not is_the_users(path) or path.startswith(self._scratch) or path in self._written:
            return
        names = [path[len(self._folder) :] if path.startswith(self._folder) else path]
        if not os.path.isabs(given) and os.getcwd() == self._start_folder:
            names.append(os.path.join(_CURRENT_FOLDER, given))
        version = None
        if is_written:
            self._written.add(path)
        elif path in self._seen and self._seen[path].stamp == stamp_of(path):
            return
        else:
            version = self._seen[path] = version_of(path)
        for name in names:
            _send(name, version)


def _send(name: str, version: Optional[Version]) -> None:
    os.write(_reports, json.dumps([name, version]).encode() + b"\n")


def _callers() -> Iterator[FrameType]:
    frame: Optional[FrameType] = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _is_called_by_the_user(within: int) -> bool:
    """Through so many calls of a library at most. What the import system looks at is no data."""
    frame = sys._getframe(2)
    for _ in range(within + 1):
        path = frame.f_code.co_filename
        if is_the_users(path):
            return True
        if "importlib" in path or path == __file__ or not frame.f_back:
            return False
        frame = frame.f_back
    return False


def _texts(code: CodeType) -> Iterator[str]:
    """The constants that could be a file's name."""
    waiting = list(code.co_consts)
    while waiting:
        constant = waiting.pop()
        if isinstance(constant, (CodeType, tuple)):
            waiting += constant.co_consts if isinstance(constant, CodeType) else constant
        elif isinstance(constant, str) and "." in constant and constant.isprintable() and len(constant) < 256:
            yield constant
