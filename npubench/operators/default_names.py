"""The operators that run where none is named."""

import os
from typing import List, Optional

from npubench.model.errors import UsageError
from npubench.operators.loader import Registry


def default_names(registry: Registry, ops_dir: Optional[str]) -> List[str]:
    """Those that have a file or a folder in --ops-dir. Without it, or if only a far end has it, all."""
    folder = os.path.expanduser(ops_dir or "")
    if not os.path.isdir(folder):
        return list(registry)
    stems = {name.partition(".")[0] for name in os.listdir(folder)}
    names = [name for name in registry if name in stems or f"{name}_cuda" in stems]
    if not names:
        raise UsageError(f"{ops_dir} has no operator: write one with `new NAME`, or name a built-in one")
    return names
