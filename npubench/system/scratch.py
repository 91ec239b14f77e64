"""The scratch folder, and the guardian that leaves nothing behind.

Each child carries a mark in its environment, which its descendants inherit. A guardian shell waits on a pipe
from this process. When the pipe closes, after `kill -9` too, it kills whatever is marked and removes the folder.
"""

import atexit
import contextlib
import itertools
import os
import shutil
import subprocess
import tempfile
import threading
from typing import Iterator, Optional

MARK = "NPUBENCH_OWNER"
_KILL_MARKED = f"""
for round in 1 2 3 4 5 6 7 8; do
  found=$(grep -lsF "{MARK}=$1" /proc/[0-9]*/environ)
  [ -n "$found" ] || break
  for file in $found; do pid=${{file#/proc/}}; pid=${{pid%/environ}}; kill -9 "-$pid" "$pid"; done
done
"""
_GUARD = f"""trap '' HUP INT TERM; read -r nothing; {_KILL_MARKED}
rm -rf -- "$2" || {{ sleep 1; rm -rf -- "$2"; }}"""

_token = os.urandom(6).hex()
_numbers = itertools.count()
_guarding = threading.Lock()
_scratch_root: Optional[str] = None


def _shell(script: str, *arguments: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "npubench-guardian", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath + os.pathsep + os.environ.get("PATH", "")},
        cwd="/",
        start_new_session=True,
    )


def scratch_root() -> str:
    """The guardian starts before the folder exists, so at no moment could it be left behind."""
    global _scratch_root
    with _guarding:
        if _scratch_root is None:
            root = os.path.join(tempfile.gettempdir(), f"npubench-{_token}")
            atexit.register(shutil.rmtree, root, ignore_errors=True)  # in case the guardian was killed
            atexit.register(_shell(_GUARD, _token, root).communicate)
            os.mkdir(root, 0o700)
            _scratch_root = root
        return _scratch_root


def new_scratch_path() -> str:
    return os.path.join(scratch_root(), str(next(_numbers)))


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    folder = new_scratch_path()
    os.mkdir(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def new_mark() -> str:
    return f"{_token}.{next(_numbers)}."


def kill_marked(mark: str) -> None:
    _shell(_KILL_MARKED, mark).communicate()
