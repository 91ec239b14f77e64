"""Locks between processes. The kernel drops one when its holder dies, so none goes stale."""

import contextlib
import fcntl
import os
from typing import Iterator, Optional

from npubench.model.digest import digest
from npubench.system.progress import Progress


def machine_wide(*subject: str) -> str:
    """The lock file that every user of this machine shares for a GPU or an install, whatever TMPDIR is."""
    folder = "/dev/shm" if os.access("/dev/shm", os.W_OK) else "/tmp"
    return os.path.join(folder, f".npu-cuda-bench-{digest(*subject)}.lock")


@contextlib.contextmanager
def held(path: str, progress: Optional[Progress], waiting_for: str = "", shared: bool = False) -> Iterator[bool]:
    """Waits for the lock. Without `progress` it does not wait, and yields whether it got it."""
    try:
        # No O_CREAT at first: Linux refuses it on another user's file in a sticky folder.
        descriptor = os.open(path, os.O_NOFOLLOW | (os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY))
    except FileNotFoundError:
        descriptor = os.open(path, os.O_NOFOLLOW | os.O_RDWR | os.O_CREAT, 0o644)
        with contextlib.suppress(PermissionError):
            os.fchmod(descriptor, 0o644)  # whatever the umask

    def take() -> bool:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            return True
        return False

    try:
        taken = take()
        if progress and not taken:
            progress.enter("wait", waiting_for)
            while not (taken := take()):
                progress.cancel.wait(0.02)
                progress.checkpoint()
        yield taken
    finally:
        os.close(descriptor)
