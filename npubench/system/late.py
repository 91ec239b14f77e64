"""Names a function without importing its module, so that a command starts with only what it uses."""

from importlib import import_module
from typing import Any, Callable


def late(module: str, name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module(f"npubench.{module}"), name)(*arguments)
