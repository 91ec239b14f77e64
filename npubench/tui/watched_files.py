"""The files that each result depends on, and when they were last saved.

It polls by name, so it sees an editor that saves by renaming, a file that appears, and a save on a network drive.
"""

import glob
import os
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from stat import S_ISDIR
from typing import DefaultDict, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from npubench.backends.ascend import sources as package_sources
from npubench.model.case import Case
from npubench.model.operator import Operator
from npubench.model.status import SIDES
from npubench.operators.kernel_files import KERNEL_ENDINGS, file_name, operator_folders

_OTHERS_A_LOOK = 4  # files of the operators that are not on screen
_MOST_GUESSED = 200
_HEADERS = ("*.h", "*.hpp", "*.cuh", "*.inc", "*.inl")
_SHARE_OF_A_CORE, _LONGEST_PAUSE_S = 0.004, 2.0


class WatchedFiles:
    def __init__(self, ops_dir: Optional[str]) -> None:
        self._folders = operator_folders(ops_dir)
        self._own_folder = self._folders[:-1]
        self._listed = self._listing()
        self._entries: DefaultDict[str, Set[str]] = defaultdict(set)
        self._kernels: Dict[Tuple[str, str, str], Set[str]] = {}
        self._stamps: Dict[str, object] = {}
        self._saved_at: Dict[str, float] = {}  # time.monotonic(), and only for saves during this session
        self._others: Iterator[str] = iter(())
        self._opened_at = time.monotonic()
        self._next_look_at = 0.0

    def add_entry(self, operator: Operator) -> None:
        places = (os.path.join(folder, operator.name + ".py") for folder in self._folders)
        self._entries[operator.name] = self._watch((*places, *operator.sources))

    def add_sources(self, case: Case, side: str, sources: Iterable[str]) -> None:
        self._of_kernel(case, side).update(self._watch(sources))

    def add_all_headers(self, case: Case, side: str) -> None:
        """A build that fails does not say what it read."""
        places = [os.path.join(glob.escape(folder), below) for folder in self._own_folder for below in ("", "*")]
        found = (path for place in places for name in _HEADERS for path in glob.iglob(os.path.join(place, name)))
        self.add_sources(case, side, islice(found, _MOST_GUESSED))

    def saved_at(self, case: Case, side: str) -> float:
        """When one of its files was last saved, or 0."""
        paths = self._paths(case, side)
        return max((at for path, at in self._saved_at.items() if path in paths), default=0.0)

    def look(self, op: str, case: Optional[Case], is_urgent: bool = False) -> bool:
        """Whether anything was saved. Where a look costs much, the next one comes later."""
        if time.monotonic() < self._next_look_at and not is_urgent:
            return False
        began = time.thread_time()
        others = list(islice(self._others, _OTHERS_A_LOOK))
        if not others:
            self._others = iter(list(self._stamps))
        listed, self._listed = self._listed, self._listing()
        paths = {*self._entries[op], *others}
        paths.update(*(self._paths(case, side) for side in SIDES if case))
        saved = {path: stamp for path in paths if (stamp := _stamp(path)) != self._stamps[path]}
        self._stamps.update(saved)
        self._saved_at.update(dict.fromkeys(saved, time.monotonic()))
        self._next_look_at = time.monotonic() + min((time.thread_time() - began) / _SHARE_OF_A_CORE, _LONGEST_PAUSE_S)
        return bool(saved) or listed != self._listed

    def _listing(self) -> List[float]:
        """It changes when a file, such as a variant, appears in --ops-dir."""
        return [os.path.getmtime(folder) for folder in self._own_folder if os.path.isdir(folder)]

    def _paths(self, case: Case, side: str) -> Set[str]:
        return self._entries[case.op] | self._of_kernel(case, side) | self._watch(case.input_files)

    def _of_kernel(self, case: Case, side: str) -> Set[str]:
        key = (case.op, case.variant, side)
        if key not in self._kernels:
            name = file_name(case.op, case.variant, KERNEL_ENDINGS[SIDES.index(side)])
            self._kernels[key] = self._watch(os.path.join(folder, name) for folder in self._folders)
        return self._kernels[key]

    def _watch(self, paths: Iterable[str]) -> Set[str]:
        """A header is first heard of when its build ends, so its own time must tell of a save before that."""
        watched = set(paths)
        for path in watched - self._stamps.keys():
            self._stamps[path] = _stamp(path)
            saved_at = time.monotonic() - _age_s(path)
            if saved_at > self._opened_at:
                self._saved_at[path] = saved_at
        return watched


def _stamp(path: str) -> object:
    """A checkout's sources are whole folders."""
    try:
        status = os.stat(path)
        is_folder = S_ISDIR(status.st_mode)
        return (
            package_sources.contents(Path(path)) if is_folder else (status.st_ino, status.st_size, status.st_mtime_ns)
        )
    except OSError:
        return None


def _age_s(path: str) -> float:
    try:
        saved = package_sources.newest_ns(Path(path)) / 1e9 if os.path.isdir(path) else os.stat(path).st_ctime
    except OSError:
        saved = 0
    return max(time.time() - saved, 0.0)
