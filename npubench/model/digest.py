"""Short names for contents."""

from typing import Iterable


def digest_of_bytes(pieces: Iterable[bytes]) -> str:
    import hashlib  # late: it would slow the first frame

    hashed = hashlib.sha256()
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()[:16]


def digest(*parts: object) -> str:
    return digest_of_bytes([repr(parts).encode()])
