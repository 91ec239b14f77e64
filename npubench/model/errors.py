"""The ways in which work ends early. A message names the cause and the fix."""

import errno
from typing import Iterable


class UsageError(ValueError):
    """A wrong call or an unreadable input: the program stops with exit code 2."""


class SideError(Exception):
    """One side of one case has no result: its status is ERROR."""


class EntryError(SideError):
    """A function of the user's entry raised, or returned the wrong thing."""


class SideTimeout(SideError):
    """Likewise, with the status TIMEOUT."""


class SideSkipped(SideError):
    """Likewise, with the status SKIPPED: the side has no kernel for this case, and nothing is broken."""


class Cancelled(Exception):
    """The user stopped the work."""


def explain(error: BaseException) -> str:
    """Ours say it all. An operating system's error gets the fix, where there is one."""
    if not isinstance(error, OSError):
        return str(error)
    fixes = {
        errno.ENOSPC: "free some disk space, or point TMPDIR or --results elsewhere",
        errno.EDQUOT: "free some of your quota, or point TMPDIR or --results elsewhere",
        errno.EFBIG: "raise `ulimit -f`, or use another file",
        errno.ENOENT: "check the path",
        errno.EISDIR: "name a file in it",
        errno.EACCES: "check its permissions, or use another place",
        errno.EROFS: "use a writable place",
    }
    parts = (error.filename, error.strerror or str(error), fixes.get(error.errno or 0))
    return ": ".join(str(part) for part in parts if part)


# What ends a side without a result, and is no bug of ours.
FAILURES = (SideError, UsageError, Cancelled, OSError, MemoryError)


def reason_of(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory: pass a smaller --size or fewer --jobs"
    return explain(error) if isinstance(error, FAILURES) else f"internal error, please report it: {error!r}"


def did_you_mean(word: str, known: Iterable[str], otherwise: str) -> str:
    import difflib

    close = difflib.get_close_matches(word, list(known), n=3, cutoff=0.6)
    return f"did you mean {' or '.join(close)}?" if close else otherwise
