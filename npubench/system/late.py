"""Imports at the first use, so that a command starts with only what it needs."""

from importlib import import_module
from typing import Any, Callable


def late(module: str, name: str) -> Callable[..., Any]:
    """A function of this package, for a table of which a run uses one row."""
    return lambda *arguments: getattr(import_module(f"npubench.{module}"), name)(*arguments)


class _NumPy:
    """It would double the time to the first frame."""

    def __getattr__(self, name: str) -> Any:
        import numpy

        return getattr(numpy, name)


np = _NumPy()
