"""The files that each result depends on, and when they were last saved.

It polls by name, so it sees an editor that saves by renaming, a file that appears, and a save on a network drive.
"""

import glob
import os
import time
from collections import defaultdict
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import DefaultDict, Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from npubench.backends.ascend import sources as package_sources
from npubench.backends.includes import with_included
from npubench.model.case import Case
from npubench.model.status import SIDES
from npubench.operators.folder_files import FOLDER_PARTS
from npubench.operators.kernel_files import KERNEL_ENDINGS, file_name, operator_folders
from npubench.system.file_versions import stamp_of

_OTHERS_A_LOOK = 4  # files of the operators that are not on screen
_MOST_GUESSED = 200
_HEADER_ENDINGS = (".h", ".hpp", ".cuh", ".inc", ".inl")
_INCLUDE_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")
_SHARE_OF_A_CORE, _LONGEST_PAUSE_S = 0.004, 2.0


class _Part(Enum):
    FILE = auto()
    TREE = auto()  # all sources below a folder, as in a checkout
    HEADER_NAMES = auto()  # of one folder: a new header there may hide one that a kernel includes


class _Watched(NamedTuple):
    path: str
    part: _Part = _Part.FILE

    def stamp(self) -> object:
        if self.part is _Part.TREE:
            return package_sources.contents(Path(self.path))
        return self._headers() if self.part is _Part.HEADER_NAMES else stamp_of(self.path)

    def age_s(self) -> float:
        try:
            if self.part is _Part.TREE:
                saved = package_sources.newest_ns(Path(self.path)) / 1e9
            else:
                files = self._headers() if self.part is _Part.HEADER_NAMES else [self.path]
                saved = max(map(os.path.getctime, files), default=0)
        except OSError:
            saved = 0
        return max(time.time() - saved, 0.0)

    def _headers(self) -> List[str]:
        try:
            names = sorted(os.listdir(self.path))
        except OSError:
            return []
        return [os.path.join(self.path, name) for name in names if name.endswith(_HEADER_ENDINGS) and name[0] != "."]


def _kernel_name(case: Case, side: str) -> str:
    return file_name(case.op, case.variant, KERNEL_ENDINGS[SIDES.index(side)])


def _folders_of_variables() -> List[str]:
    return [folder for name in _INCLUDE_VARIABLES for folder in os.environ.get(name, "").split(":") if folder]


class WatchedFiles:
    def __init__(self, ops_dir: Optional[str]) -> None:
        self._folders = operator_folders(ops_dir)
        self._own_folder = self._folders[:-1]
        self._listed = self._listing()
        self._entries: DefaultDict[str, Set[_Watched]] = defaultdict(set)
        self._kernels: Dict[Tuple[str, str, str], Set[_Watched]] = {}
        self._stamps: Dict[_Watched, object] = {}
        self._saved_at: Dict[_Watched, float] = {}  # time.monotonic(), and only for saves during this session
        self._others: Iterator[_Watched] = iter(())
        self._opened_at = time.monotonic()
        self._next_look_at = 0.0

    def add_entry(self, op: str, files_read: Iterable[str]) -> None:
        """Both sides depend on these."""
        places = (os.path.join(folder, op + ".py") for folder in self._folders)
        self._entries[op] |= self._watch(map(_Watched, (*places, *files_read)))

    def add_kernel_files(self, case: Case, side: str, sources: Iterable[str]) -> None:
        watched = [_Watched(path, _Part.TREE if os.path.isdir(path) else _Part.FILE) for path in sources]
        files = [one.path for one in watched if one.part is _Part.FILE and not one.path.endswith(".py")]
        watched += [_Watched(folder, _Part.HEADER_NAMES) for folder in self._searched_for(files)]
        self._of_kernel(case, side).update(self._watch(watched))

    def add_guesses(self, case: Case, side: str, includes: Sequence[str]) -> None:
        """A build or a `pytorch` function that fails does not say what it read."""
        places = [os.path.join(glob.escape(folder), below) for folder in self._own_folder for below in ("", "*")]
        patterns = (os.path.join(place, "*" + ending) for place in places for ending in _HEADER_ENDINGS)
        headers = (path for pattern in patterns for path in glob.iglob(pattern))
        modules = (path for place in places for path in glob.iglob(os.path.join(place, "*.py")))
        kernels = (os.path.join(folder, _kernel_name(case, side)) for folder in self._own_folder)
        searched = [os.path.join(own, os.path.expanduser(name)) for own in self._own_folder for name in includes]
        included = with_included(kernels, [*searched, *_folders_of_variables()])
        self.add_kernel_files(case, side, [*included, *islice(headers, _MOST_GUESSED), *islice(modules, _MOST_GUESSED)])

    def _searched_for(self, files: List[str]) -> Set[str]:
        """Where a compiler may have looked for these files, as "name.h" or as "folder/name.h"."""
        own = set(map(os.path.dirname, files))
        searched = {*own, *self._own_folder, *_folders_of_variables()} if files else set()
        return searched | {os.path.join(folder, os.path.basename(below)) for folder in searched for below in own}

    def saved_at(self, case: Case, side: str) -> float:
        """When one of its files was last saved, or 0."""
        watched = self._of_side(case, side)
        return max((at for one, at in self._saved_at.items() if one in watched), default=0.0)

    def look(self, op: str, case: Optional[Case], is_urgent: bool = False) -> bool:
        """Whether anything was saved. Where a look costs much, the next one comes later."""
        if time.monotonic() < self._next_look_at and not is_urgent:
            return False
        began = time.thread_time()
        others = list(islice(self._others, _OTHERS_A_LOOK))
        if not others:
            self._others = iter(list(self._stamps))
        listed, self._listed = self._listed, self._listing()
        watched = {*self._entries[op], *others}
        watched.update(*(self._of_side(case, side) for side in SIDES if case))
        saved = {one: stamp for one in watched if (stamp := one.stamp()) != self._stamps[one]}
        self._stamps.update(saved)
        self._saved_at.update(dict.fromkeys(saved, time.monotonic()))
        self._next_look_at = time.monotonic() + min((time.thread_time() - began) / _SHARE_OF_A_CORE, _LONGEST_PAUSE_S)
        return bool(saved) or listed != self._listed

    def _listing(self) -> List[str]:
        """It changes when a file, such as a variant, appears in --ops-dir."""
        return list(map(stamp_of, self._own_folder))

    def _of_side(self, case: Case, side: str) -> Set[_Watched]:
        return self._entries[case.op] | self._of_kernel(case, side) | self._watch(map(_Watched, case.input_files))

    def _of_kernel(self, case: Case, side: str) -> Set[_Watched]:
        key = (case.op, case.variant, side)
        if key not in self._kernels:
            places = [_Watched(os.path.join(folder, _kernel_name(case, side))) for folder in self._folders]
            if side == "npu" and not case.variant:  # any new source in an operator folder may take part in its build
                parts = (os.path.join(folder, case.op, part) for folder in self._own_folder for part in FOLDER_PARTS)
                places += [_Watched(part, _Part.TREE) for part in parts]
            self._kernels[key] = self._watch(places)
        return self._kernels[key]

    def _watch(self, wanted: Iterable[_Watched]) -> Set[_Watched]:
        """A header is first heard of when its build ends, so its own time must tell of a save before that."""
        watched = set(wanted)
        for one in watched - self._stamps.keys():
            self._stamps[one] = one.stamp()
            saved_at = time.monotonic() - one.age_s()
            if saved_at > self._opened_at:
                self._saved_at[one] = saved_at
        return watched
