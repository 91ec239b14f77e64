"""Short names for contents."""

import os
from functools import lru_cache


def digest(*parts: object) -> str:
    import hashlib  # late: it would slow the first frame

    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def file_digest(path: str) -> str:
    """Of the file's bytes. A large file is read again only when it has changed."""
    status = os.stat(path)
    if status.st_size < 1 << 20:
        return _read_digest.__wrapped__(path, None)
    return _read_digest(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=4096)
def _read_digest(path: str, version: object) -> str:
    import hashlib

    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while data := file.read(1 << 20):
            hashed.update(data)
    return hashed.hexdigest()[:16]
