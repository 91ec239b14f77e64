"""The files that a user's Python has read, each as it was then. read_recorder.py reports them from the workers."""

import json
import os
import threading
from typing import Dict, List, Mapping, Set

from npubench.model.digest import digest
from npubench.system.file_versions import Version, content_of, has_changed

# No file has this content, so a result that rests on two versions of a file is never valid again.
CHANGED_MEANWHILE = "changed while it was in use"
VARIABLE = "environment: "  # starts the name of an environment variable, which is noted like a file


def content_now(folder: str, name: str) -> str:
    if name.startswith(VARIABLE):
        return digest(os.environ.get(name[len(VARIABLE) :]))
    return content_of(os.path.join(folder, name))


class FilesRead:
    """A file's name is its path from `folder` if it lies in there, and else its absolute path."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._versions: Dict[str, Version] = {}
        self._written: Set[str] = set()

    def take_in(self, report: bytes) -> None:
        """A report has a name, and the version that was read, or null if the user's code writes that file."""
        name, read = json.loads(report)
        with self._lock:
            if read is None:
                self._written.add(name)
                self._versions.pop(name, None)
            elif name not in self._written:
                version = Version(*read)
                if self._versions.setdefault(name, version).content != version.content:
                    self._versions[name] = Version("", CHANGED_MEANWHILE)

    def contents(self) -> Dict[str, str]:
        with self._lock:
            return {name: version.content for name, version in self._versions.items()}

    def paths(self) -> List[str]:
        return list(self._by_path())

    def has_changed(self) -> bool:
        return any(has_changed(path, version) for path, version in self._by_path().items())

    def _by_path(self) -> Dict[str, Version]:
        """Without the variables, which stay the same during a run."""
        with self._lock:
            files = {name: version for name, version in self._versions.items() if not name.startswith(VARIABLE)}
        return {os.path.join(self._folder, name): version for name, version in files.items()}


def joined_contents(one: Mapping[str, str], other: Mapping[str, str]) -> Dict[str, str]:
    """What two processes have read."""
    differing = {name: CHANGED_MEANWHILE for name in one.keys() & other.keys() if one[name] != other[name]}
    return {**one, **other, **differing}
