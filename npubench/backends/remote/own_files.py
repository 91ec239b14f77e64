"""Takes the sources in --ops-dir to the far end, so that what runs there is what the user has saved here."""

import contextlib
import itertools
import os
import shutil
import tempfile
from typing import Dict, Optional

from npubench.model.digest import digest
from npubench.model.errors import SideError
from npubench.operators.folder_files import operator_folder_names
from npubench.system import paths

MOST_BYTES = 1 << 20
_ENDINGS = (".py", ".cu", ".cuh", ".asc", ".h", ".hpp", ".inc", ".inl", ".c", ".cc", ".cpp", "CMakeLists.txt")
_MOST_COPIES = 50
_BYTES_AS_TEXT = "latin-1"


def read_own_files(ops_dir: Optional[str]) -> Dict[str, str]:
    """By their paths in the folder. Hidden folders, virtual environments and CMake's folders are left out."""
    root, room = os.path.expanduser(ops_dir or ""), MOST_BYTES
    files = {}
    # An operator folder is often a link into a checkout, and only its host and kernel are needed.
    operators = [os.path.join(root, name) for name in operator_folder_names(ops_dir)]
    starts = [root, *filter(os.path.islink, operators)] if ops_dir else []
    for top, folders, names in itertools.chain.from_iterable(map(os.walk, starts)):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if top in operators:
            folders[:] = ["op_host", "op_kernel"]
        if top != root and {"pyvenv.cfg", "CMakeCache.txt"} & set(names):
            folders.clear()
            continue
        for path in (os.path.join(top, name) for name in sorted(names) if name.endswith(_ENDINGS)):
            with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
                files[os.path.relpath(path, root)] = text = file.read(room + 1).decode(_BYTES_AS_TEXT)
                room -= len(text)
            if room < 0:
                raise SideError(
                    f"the sources in {ops_dir} are past the limit of {MOST_BYTES >> 20} MB for another machine: "
                    "give the operator a folder of its own"
                )
    return files


def place_own_files(ops_dir: str, files: Dict[str, str]) -> str:
    """The folder to use: this machine's own if it has those very files, else a copy that never changes."""
    root = os.path.abspath(os.path.expanduser(ops_dir))
    if all(_holds(os.path.join(root, name), text) for name, text in files.items()):
        return root
    copies = paths.cache("sent")
    copy = os.path.join(copies, digest(root, files))
    if not os.path.isdir(copy):
        os.makedirs(copies, exist_ok=True)
        staged = tempfile.mkdtemp(dir=copies)
        for name, text in files.items():
            path = os.path.normpath(os.path.join(staged, name))
            if not path.startswith(staged + os.sep):
                raise SideError(f"{name} does not lie in --ops-dir")
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(text.encode(_BYTES_AS_TEXT))
        with contextlib.suppress(OSError):  # another worker was first
            os.rename(staged, copy)
        with contextlib.suppress(OSError):
            for old in sorted(os.scandir(copies), key=lambda entry: -entry.stat().st_mtime)[_MOST_COPIES:]:
                shutil.rmtree(old, ignore_errors=True)
    os.utime(copy)
    return copy


def _holds(path: str, text: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(len(text) + 1) == text.encode(_BYTES_AS_TEXT)
    return False
