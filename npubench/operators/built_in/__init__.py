"""The built-in operators: entries like a user's, each beside one file in ops/."""

from typing import Any, Dict

from npubench.operators.built_in import elementwise, neural, reductions

ENTRIES: Dict[str, Dict[str, Any]] = {**elementwise.ENTRIES, **reductions.ENTRIES, **neural.ENTRIES}
