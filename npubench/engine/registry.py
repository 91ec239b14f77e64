"""Opens the operators of a run, with those that only a far end or a stock example knows."""

import os
from typing import Iterable

from npubench.backends import table
from npubench.model.errors import UsageError
from npubench.model.operator import NAME
from npubench.model.settings import Settings
from npubench.operators.loader import Registry


def open_registry(settings: Settings, named: Iterable[str] = ()) -> Registry:
    """`named` holds the words of the command line: with --npu stock, each may be any operator of a checkout."""
    if not settings.ops_dir or os.path.isdir(os.path.expanduser(settings.ops_dir)):
        registry = Registry(settings.ops_dir, timeout_s=settings.timeout)
    elif settings.via("cuda"):
        from npubench.backends.remote.client import RemoteSide
        from npubench.system.progress import Progress

        registry = Registry(None, RemoteSide("cuda", settings).plan(Progress()).programs)
    else:
        raise UsageError(f"--ops-dir {settings.ops_dir} is no folder: check the path")
    if settings.npu == table.STOCK.name:
        for name in (name for word in named for name in word.split(",")):
            if NAME.match(name) and name.lower() not in registry and not name.startswith("aclnn"):
                registry.announce(name)
    return registry
