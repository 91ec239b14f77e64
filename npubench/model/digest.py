"""Short names for contents."""

import os
import time
from functools import lru_cache
from typing import Iterable

_SETTLED_S = 2.5  # some file systems keep times in steps of two seconds


def digest_of_bytes(pieces: Iterable[bytes]) -> str:
    import hashlib  # late: it would slow the first frame

    hashed = hashlib.sha256()
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()[:16]


def digest(*parts: object) -> str:
    return digest_of_bytes([repr(parts).encode()])


def file_digest(path: str) -> str:
    """Of the file's bytes. They are read again if it has changed, or is so new that a change might not show."""
    status = os.stat(path)
    read = _read_digest if time.time() - status.st_ctime > _SETTLED_S else _read_digest.__wrapped__
    return read(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=1 << 14)
def _read_digest(path: str, version: object) -> str:
    with open(path, "rb") as file:
        return digest_of_bytes(iter(lambda: file.read(1 << 20), b""))
