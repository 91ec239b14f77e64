"""Where the project's files lie: the shipped kernels, and the user's state and cache."""

import os

from npubench.model.errors import UsageError

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_INSTALLED_OPS = os.path.join(_PACKAGE, "ops")
IS_CHECKOUT = not os.path.isdir(_INSTALLED_OPS)
OPS = os.path.join(os.path.dirname(_PACKAGE), "ops") if IS_CHECKOUT else _INSTALLED_OPS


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
