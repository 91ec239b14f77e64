"""Runs an operator on Huawei's CANN simulator and on CUDA, and checks every value.

`run`, `Input` and `read_results` are the whole public interface; docs/python.md describes them.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from npubench.api import read_results, run
    from npubench.model.input import Input

__all__ = ["Input", "read_results", "run"]
VERSION = "0.3.0"


def __getattr__(name: str) -> Any:
    """Imports them at their first use, so that the commands start without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'npubench' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("npubench.model.input" if name == "Input" else "npubench.api"), name)
