"""A user's Python runs in child processes. It cannot hang, end or change this one, and we know what it reads."""

import importlib.util
import os
import re
from dataclasses import replace
from typing import Any, Dict, List, Optional, Sequence, Tuple

from npubench.model.errors import SideError
from npubench.operators.entry_values import EntryFunction, Trail, with_each_leaf
from npubench.operators.pytorch.schemas import NOT_INSTALLED
from npubench.operators.task.proto import PROTO
from npubench.system.files_read import FilesRead
from npubench.system.progress import Progress
from npubench.system.workers import ForkServer, Workers

_IMPORTS_PYTORCH = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:import .*|from )\btorch\b")
_NUMPY_SERVER = ForkServer("npubench.operators.entry_child")
_PYTORCH_SERVER = ForkServer("npubench.operators.pytorch.function")


def pytorch_server() -> ForkServer:
    if not importlib.util.find_spec("torch"):
        raise SideError(NOT_INSTALLED)
    return _PYTORCH_SERVER


def server_for(path: str) -> ForkServer:
    """Importing PyTorch takes seconds, so an entry that does is forked from the server which has it."""
    if os.path.basename(path) == PROTO:
        return pytorch_server()
    try:
        with open(path, "rb") as file:
            imports_pytorch = _IMPORTS_PYTORCH.search(file.read())
        return pytorch_server() if imports_pytorch else _NUMPY_SERVER
    except (OSError, SideError):  # loading the entry will say what is wrong
        return _NUMPY_SERVER


def start_early(ops_dir: str, names: Sequence[str]) -> None:
    """So that the server of a named entry makes its imports while this process makes its own."""
    for name in (name.partition(".")[0] for word in names for name in word.split(",")):
        if os.path.isfile(path := os.path.join(os.path.expanduser(ops_dir), name + ".py")):
            server_for(path).start()


class EntryProcess:
    """One version of one entry. When `has_changed`, make another: that starts with fresh workers."""

    def __init__(self, path: str, timeout_s: float) -> None:
        self.path, self.timeout_s = path, timeout_s
        self._files = FilesRead(os.path.dirname(path))
        server = server_for(path)
        self._workers = Workers(server, self._files)
        self._pytorch_workers = self._workers if server is _PYTORCH_SERVER else None

    def contents(self) -> Dict[str, str]:
        return self._files.contents()

    def paths(self) -> List[str]:
        return self._files.paths()

    def has_changed(self) -> bool:
        return self._files.has_changed()

    def retire(self) -> None:
        for workers in filter(None, (self._workers, self._pytorch_workers)):
            workers.retire()

    def run(
        self, function: str, arguments: Tuple[Any, ...], what: str, timeout_s: float, progress: Optional[Progress]
    ) -> Any:
        answer = self._workers.call(function, (self.path, *arguments), self._label(what), timeout_s, progress)
        return with_each_leaf(answer, self._bound)

    def run_with_pytorch(self, function: str, arguments: Tuple[Any, ...], timeout_s: float, progress: Progress) -> Any:
        if not self._pytorch_workers:
            self._pytorch_workers = Workers(pytorch_server(), self._files)
        return self._pytorch_workers.call(function, arguments, self._label("`pytorch`"), timeout_s, progress)

    def _label(self, what: str) -> str:
        return f"{os.path.relpath(self.path)}: {what}"

    def _bound(self, value: Any, trail: Trail) -> Any:
        return replace(value, python=self) if isinstance(value, EntryFunction) else value
