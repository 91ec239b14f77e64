"""Has this file changed? The build cache, users' entries, --resume and the screen all ask here.

Contents decide. A stamp only saves reading a file again: it changes with every write, also with `cp -p`.
"""

import os
import stat
import time
from functools import lru_cache
from typing import NamedTuple

from npubench.model.digest import digest, digest_of_bytes

MISSING = "missing"
_CLOCK_STEP_NS = 20_000_000  # of file times: a file that is this young may change again under the same time
_COARSE_STEP_NS = 2_000_000_000  # where file times are whole seconds


class Version(NamedTuple):
    """Two texts, so that it can be stored and sent as JSON."""

    stamp: str  # empty if the file was so young that a later change might keep its stamp
    content: str


def stamp_of(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_older(path: str, moment_ns: int) -> bool:
    """Whether its last change was surely before that moment."""
    try:
        changed_ns = os.stat(path).st_ctime_ns
    except OSError:
        return False
    has_whole_seconds = changed_ns % 10**9 == 0
    return changed_ns + (_COARSE_STEP_NS if has_whole_seconds else 0) < moment_ns


def settled_stamp_of(path: str) -> str:
    """The stamp, or an empty one if it might stay the same over another change."""
    stamp = stamp_of(path)
    return stamp if stamp == MISSING or is_older(path, time.time_ns() - _CLOCK_STEP_NS) else ""


def version_of(path: str) -> Version:
    stamp = settled_stamp_of(path)
    return Version(stamp, _remembered_content(path, stamp) if stamp else _read_content(path))


def content_of(path: str) -> str:
    """A digest of a file's bytes, or of the names in a folder. MISSING if it cannot be read."""
    return version_of(path).content


def has_changed(path: str, version: Version) -> bool:
    return stamp_of(path) != version.stamp and content_of(path) != version.content


@lru_cache(maxsize=1 << 14)
def _remembered_content(path: str, stamp: str) -> str:
    return _read_content(path)


def _read_content(path: str) -> str:
    try:
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            return digest(sorted(os.listdir(path)))
        if not stat.S_ISREG(mode):  # reading a pipe would wait, and take its data away
            return MISSING
        with open(path, "rb") as file:
            return digest_of_bytes(iter(lambda: file.read(1 << 20), b""))
    except OSError:
        return MISSING
