"""How many of the wrong Ascend C kernels a default run catches, and whether each right one passes."""

import re
from collections import Counter
from pathlib import Path
from typing import Dict

import npubench
from benchmarks.ascend_faults.table import KERNELS, Kernel, Kind
from benchmarks.world import World, show

SOURCES = Path(__file__).with_name("kernels")
NO_BUG = "none"


def misjudged(kernel: Kernel, folder: Path) -> Dict[str, str]:
    """For each bug that its kind of fault does not catch, and for a right kernel that fails: what the run said."""
    places = {"ops_dir": SOURCES, "results": folder / "results.jsonl"}
    found = {}
    for bug in (NO_BUG, *kernel.bugs):
        choice = {"kernel": kernel.name, "bug": bug}
        (record,) = npubench.run(kernel.entry, set=choice, soc=kernel.soc, npu="cpu", cuda="off", **places)
        status, reason = record.npu.status, record.npu.reason or ""
        if not (status == "PASS" if bug == NO_BUG else status == "FAIL" and re.search(kernel.bugs[bug].value, reason)):
            found[bug] = f"{status}: {reason}"
    return found


def wrong_ascend_kernels(world: World) -> None:
    totals: Counter[Kind] = Counter()
    caught: Counter[Kind] = Counter()
    passed = 0
    for kernel in KERNELS:
        mistakes = misjudged(kernel, world.folder)
        for bug, said in mistakes.items():
            show("MISJUDGED", f"{kernel.name} with the bug {bug}: {said}")
        totals.update(kernel.bugs.values())
        caught.update(kind for bug, kind in kernel.bugs.items() if bug not in mistakes)
        passed += NO_BUG not in mistakes
    for kind in Kind:
        show(kind.name.lower().replace("_", " "), f"{caught[kind]} of {totals[kind]}")
    show("all wrong kernels, each by its own kind of fault", f"{sum(caught.values())} of {sum(totals.values())}")
    show("right kernels that pass", f"{passed} of {len(KERNELS)}")
