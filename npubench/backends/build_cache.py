"""Keeps what a compiler built for as long as the files that the compiler itself listed stay the same.

Stored files never change and the index is replaced at once, so a run cannot meet a half-built or stale program.
"""

import contextlib
import functools
import json
import os
import re
import shutil
import tempfile
import time
from dataclasses import dataclass
from typing import Callable, Dict, Iterable, List, Optional, Sequence, Tuple

from npubench.model.digest import digest
from npubench.model.errors import SideError
from npubench.system import locks, paths, scratch
from npubench.system.file_versions import (
    MISSING,
    Version,
    has_changed,
    is_older,
    settled_stamp_of,
    stamp_of,
    version_of,
)
from npubench.system.progress import Progress

_INCLUDE_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
_OF_THE_SYSTEM = ("/usr/include/", "/usr/lib/gcc/")
_NOT_OWN = ("/usr/include", "/usr/lib", os.path.dirname(__file__), f"{paths.OPS}/harness", f"{paths.OPS}/cpu")
_ATTEMPTS = 3
_HAS_INCLUDE = re.compile(rb'__has_include\s*\(\s*["<]([^">\n\0]+)')


@dataclass(frozen=True)
class Compiled:
    """What one compiler run left. The paths are absolute."""

    files: Dict[str, str]  # by the names under which they are to be kept
    dependencies: Sequence[str]


@dataclass(frozen=True)
class Built:
    folder: str
    digest: str  # of the dependencies' contents
    dependencies: Tuple[str, ...]

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def has(self, name: str) -> bool:
        return os.path.exists(self.file(name))

    def own_sources(self, folders: Iterable[str]) -> Tuple[str, ...]:
        """The dependencies but the system's, the project's headers and those in the toolkit's `folders`."""
        foreign = tuple(os.path.join(folder, "") for folder in (*_NOT_OWN, *folders))
        return tuple(path for path in self.dependencies if not path.startswith(foreign))


Compile = Callable[[str], Compiled]  # gets an empty scratch folder


def default_store() -> str:
    in_checkout = paths.IS_CHECKOUT and paths.is_writable(paths.OPS)
    return os.path.join(paths.OPS if in_checkout else paths.cache("ops"), ".build")


class CachedBuild:
    """One source, built by one recipe: the compiler's version, its flags and whatever else shapes the result."""

    def __init__(self, store: str, source: str, recipe: object, include_folders: Sequence[str] = (paths.OPS,)) -> None:
        variables = [os.environ.get(name, "") for name in _INCLUDE_VARIABLES]
        self.source = source
        self._searched = [*include_folders, *filter(None, ":".join(variables).split(":"))]
        key = digest(source, recipe, variables, os.uname().machine)
        self._folder = os.path.join(store, f"{paths.safe_file_name(os.path.basename(source))}-{key}")
        self._index = os.path.join(self._folder, "index.json")

    def _read_index(self) -> "_Index":
        try:
            with open(self._index) as file:
                return _Index(**json.load(file))
        except (OSError, ValueError, TypeError):
            return _Index("", [], "", {}, [], {})

    def current(self) -> Optional[Built]:
        index = self._read_index()
        built = Built(os.path.join(self._folder, index.name), index.digest, tuple(index.files))
        is_whole = index.kept and all(map(built.has, index.kept))
        return built if is_whole and index.is_valid() else None

    def fingerprint(self) -> str:
        """The digest that a build has. Where there is none, a text that no build has and that each edit changes."""
        if built := self.current():
            return built.digest
        return "unbuilt " + digest(*map(_stamp, (self.source, *self._read_index().files)))

    def get(self, compile_it: Compile, progress: Progress) -> Built:
        if built := self.current():
            return built
        os.makedirs(self._folder, exist_ok=True)
        with locks.held(os.path.join(self._folder, "lock"), progress, "another build"):
            built, known = self.current(), list(self._read_index().files)
            for _ in range(_ATTEMPTS):
                if not built:
                    known = build_together([self], compile_it, known)
                    built = self.current()
        if not built:
            raise SideError(f"{self.source} or a header changed during each of {_ATTEMPTS} builds: run again")
        return built

    def keep(self, files: Dict[str, str], stamps: Dict[str, str], listed_ns: int) -> Dict[str, str]:
        """Returns the kept files. A folder that gained a header's name after `listed_ns` leaves them unused."""
        os.makedirs(self._folder, exist_ok=True)
        folder, previous = tempfile.mkdtemp(prefix="build-", dir=self._folder), self._read_index().name
        os.chmod(folder, os.stat(self._folder).st_mode)
        kept = {name: os.path.join(folder, name) for name in files}
        for name, path in files.items():
            try:
                os.link(path, kept[name])
            except OSError:
                shutil.copy(path, kept[name])
        index = _Index.of(os.path.basename(folder), list(files), stamps, self._searched, listed_ns)
        with open(os.path.join(folder, "index.json"), "w") as file:
            json.dump(vars(index), file)
        os.replace(file.name, self._index)
        for name in os.listdir(self._folder):  # another run may be about to start the previous one
            if name.startswith("build-") and name not in (index.name, previous):
                shutil.rmtree(os.path.join(self._folder, name), ignore_errors=True)
        return kept


def build_together(builds: Sequence[CachedBuild], compile_it: Compile, known: Iterable[str] = ()) -> List[str]:
    """Keeps one compiler run's files for all `builds`, unless a dependency was saved meanwhile. Returns those."""
    sources = {build.source for build in builds}
    before = {path: _stamp(path) for path in (*sources, *known)}
    with scratch.scratch_folder() as folder:
        started_ns = os.stat(folder).st_ctime_ns
        compiled = compile_it(folder)
        after = {path: _stamp(path) for path in (*sources, *compiled.dependencies)}
        # Times are compared only for a file that was not known before, since its server's clock may differ.
        if all(before[path] == after[path] if path in before else is_older(path, started_ns) for path in after):
            files = compiled.files
            for build in builds:
                own = {path: after[path] for path in sorted(after) if path == build.source or path not in sources}
                files = build.keep(files, own, started_ns)
    return list(after)


@dataclass(frozen=True)
class _Index:
    name: str
    kept: List[str]
    digest: str
    files: Dict[str, Version]
    names: List[str]  # the last parts of those files' paths, and of the headers that they ask for
    # Where a new file could take a dependency's place: the folder's stamp, and which of those names it has.
    folders: Dict[str, Tuple[str, List[str]]]

    @staticmethod
    def of(name: str, kept: List[str], stamps: Dict[str, str], searched: List[str], listed_ns: int) -> "_Index":
        files = {path: version_of(path) for path in stamps}
        # An edit of a file that cannot be found would go unseen.
        if any(stamp == MISSING or _stamp(path) != stamp for path, stamp in stamps.items()):
            kept = []
        asked_for = [name for path in files if not path.startswith(_NOT_OWN) for name in _optional_headers(path)]
        names, folders = list({part for path in (*files, *asked_for) for part in path.split("/")[-3:]}), {}
        waiting = [(folder, 0) for folder in {*searched, *map(os.path.dirname, files)}]
        while waiting:
            folder, depth = waiting.pop()
            stamp, found = settled_stamp_of(folder), _listing(folder, names)
            inside = {name: os.path.join(folder, name) for name in found}
            late = [name for name, path in inside.items() if path not in files and _appeared(path, listed_ns)]
            folders[folder] = ("" if late else stamp, [name for name in found if name not in late])
            waiting += [(path, depth + 1) for path in inside.values() if depth < 2 and os.path.isdir(path)]
        return _Index(name, kept, digest(*(version.content for version in files.values())), files, names, folders)

    def is_valid(self) -> bool:
        for path, (stamp, content) in self.files.items():
            if _stamp(path) != stamp and has_changed(path, Version(stamp, content)):
                return False
        changed = (folder for folder, (stamp, _) in self.folders.items() if _stamp(folder) != stamp)
        return all(_listing(folder, self.names) == self.folders[folder][1] for folder in changed)


_first_stamp = functools.lru_cache(maxsize=None)(stamp_of)


def _stamp(path: str) -> str:
    """Like the compiler's version, the system's headers are looked at once a run."""
    return _first_stamp(path) if path.startswith(_OF_THE_SYSTEM) else stamp_of(path)


def _optional_headers(path: str) -> List[str]:
    """A compiler does not list a header that `__has_include` looked for in vain."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return list(map(os.fsdecode, _HAS_INCLUDE.findall(file.read())))
    return []


def _appeared(path: str, since_ns: int) -> bool:
    return os.path.isfile(path) and since_ns < os.stat(path).st_ctime_ns <= time.time_ns()


def _listing(folder: str, names: List[str]) -> List[str]:
    with contextlib.suppress(OSError):
        return sorted(set(os.listdir(folder)).intersection(names))
    return []


def linked_folders(folders: Sequence[str], cwd: str) -> List[str]:
    """Links with plain names in `cwd`, for a tool that hands paths to a shell. `read_depfile` follows them."""
    links = [f"include{number}" for number in range(len(folders))]
    for link, folder in zip(links, folders):
        os.symlink(folder, os.path.join(cwd, link))
    return links


def read_depfile(path: str, cwd: str) -> List[str]:
    """What `-MD -MF path` listed for a compiler that ran in `cwd`. A link that lies in `cwd` is followed."""
    with open(path, "rb") as file:
        text = os.fsdecode(file.read()).replace("\\\n", " ")
    found = []
    for rule in text.splitlines():
        for word in re.findall(r"(?:\\[ \t#]|[^ \t])+", re.split(r":(?: |$)", rule, maxsplit=1)[-1]):
            name = re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$")
            first, slash, rest = (name[len(cwd) + 1 :] if name.startswith(cwd + "/") else name).partition("/")
            link = os.path.join(cwd, first)
            found.append(
                os.readlink(link) + slash + rest if first and os.path.islink(link) else os.path.join(cwd, name)
            )
    return list(dict.fromkeys(map(_shortest, found)))


def _shortest(path: str) -> str:
    """`link/..` is not the folder that holds the link, so that must stay as it is."""
    short = os.path.normpath(path)
    return short if "/../" not in path or os.path.realpath(short) == os.path.realpath(path) else path
