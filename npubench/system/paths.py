"""Where the project's files lie: the shipped kernels, the user's state and cache, and the files of a run."""

import os
import re
import time

from npubench.model.digest import digest
from npubench.model.errors import UsageError

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_INSTALLED_OPS = os.path.join(PACKAGE, "ops")
IS_CHECKOUT = not os.path.isdir(_INSTALLED_OPS)
OPS = os.path.join(os.path.dirname(PACKAGE), "ops") if IS_CHECKOUT else _INSTALLED_OPS


def _user_folder(variable: str, default: str, parts: "tuple[str, ...]") -> str:
    base = os.environ.get(variable) or os.path.expanduser(default)
    if base.startswith("~"):
        raise UsageError(f"you have no home folder: set HOME or {variable}")
    return os.path.join(os.path.abspath(base), "npu-cuda-bench", *parts)


def state(*parts: str) -> str:
    return _user_folder("XDG_STATE_HOME", "~/.local/state", parts)


def cache(*parts: str) -> str:
    return _user_folder("XDG_CACHE_HOME", "~/.cache", parts)


def is_writable(folder: "str | os.PathLike[str]") -> bool:
    """Root may write anywhere, but a folder without write bits is meant to be left alone."""
    return os.access(folder, os.W_OK) and bool(os.stat(folder).st_mode & 0o222)


def safe_file_name(name: str) -> str:
    """A case's name as one harmless file name. Two names never become the same one."""
    safe = re.sub(r"[^\w.=+,@ -]|^[.-]", "_", name).encode(errors="replace")[:150].decode(errors="ignore")
    return name if safe == name else f"{safe}-{digest(name)[:8]}"


def output_path(folder: str, case_name: str, side: str) -> str:
    return os.path.join(folder, f"{safe_file_name(case_name)}.{side}.npy")


def new_run_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
