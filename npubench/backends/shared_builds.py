"""Compiles the built-in kernels of a sweep together, since each compiler run pays for the headers and the link.

Users' files are compiled alone: their names may clash, and one's error is not another's.
"""

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, List, Sequence

from npubench.backends import build_cache
from npubench.backends.build_cache import CachedBuild, Compiled
from npubench.model.errors import SideError
from npubench.system import locks, paths
from npubench.system.progress import Progress

_FEWEST_IN_A_UNIT = 8


def is_plain_built_in(source: str) -> bool:
    """Not a variant."""
    return os.path.dirname(source) == paths.OPS and os.path.basename(source).count(".") == 1


def build_stale(
    builds: Sequence[CachedBuild],
    unit_text: Callable[[List[str]], str],
    compile_unit: Callable[[str, str], Compiled],
    progress: Progress,
) -> None:
    """`unit_text` joins sources into one. `compile_unit` gets that file and a scratch folder.

    After an error the builds stay stale. Each is then compiled alone, which tells whose error it is.
    """
    store, ending = build_cache.default_store(), os.path.splitext(builds[0].source)[1]

    def build(part: Sequence[CachedBuild]) -> None:
        def compile_it(folder: str) -> Compiled:
            unit = Path(folder, "unit", f"unit{ending}")
            unit.parent.mkdir()
            unit.write_text(unit_text([each.source for each in part]))
            made = compile_unit(str(unit), folder)
            return Compiled(made.files, [path for path in made.dependencies if not path.startswith(f"{folder}/")])

        build_cache.build_together(part, compile_it)

    os.makedirs(store, exist_ok=True)
    with locks.held(os.path.join(store, f"lock{ending}"), progress, "another build"):
        stale = sorted((each for each in builds if not each.current()), key=lambda each: each.source)
        if len(stale) > 1:
            progress.enter("build", f"{len(stale)} operators")
            count = max(min(len(os.sched_getaffinity(0)), len(stale) // _FEWEST_IN_A_UNIT), 1)
            with contextlib.suppress(SideError), ThreadPoolExecutor(count) as pool:
                list(pool.map(build, [stale[first::count] for first in range(count)]))
