"""An add with one element a thread, the first kernel that a user writes."""

from typing import Any

domain = ((-4, 4), (-4, 4))


def reference(x: Any, y: Any) -> Any:
    return x + y
