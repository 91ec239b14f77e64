"""`doctor`: what is installed, how to mend what is not, and what a run would use."""

import importlib.util
import platform
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from typing import List, Tuple

from npubench.backends.checkup import Checkup, Health
from npubench.backends.job import Plan
from npubench.backends.remote.client import open_sides
from npubench.cli import console
from npubench.model.records import SIDES
from npubench.system.text_width import printable
from npubench.system.watch import Watch


def _python() -> Checkup:
    missing = [
        name for name in ("numpy", "wcwidth", "charset_normalizer", "_curses") if not importlib.util.find_spec(name)
    ]
    detail = f"{platform.python_version()} at {sys.executable}"
    if missing:
        return Checkup(
            "Python", Health.BROKEN, f"{detail} lacks {', '.join(missing)}", "pip install -r requirements.txt"
        )
    return Checkup("Python", Health.OK, detail)


def main(arguments: Namespace) -> int:
    settings, watch = arguments.settings, Watch()
    sides = open_sides(settings)
    for prefix in filter(None, map(settings.via, SIDES)):
        console.notice(f"waiting for `{prefix}`")

    def examine(side: str) -> Tuple[List[Checkup], Plan]:
        return sides[side].checkups(watch), sides[side].plan(watch)

    with ThreadPoolExecutor() as pool:
        try:
            found = dict(zip(SIDES, pool.map(examine, SIDES)))
        finally:
            watch.cancel.set()
    python = _python()
    lines = []
    for checkup in (python, *found["cuda"][0], *found["npu"][0]):
        lines.append(f"{checkup.health.value:<8} {checkup.subject:<15} {checkup.detail}")
        lines += [f"{'':<24} fix: {checkup.fix}"] if checkup.fix else []
    lines.append("")
    for side, (_, plan) in found.items():
        trouble = f", but it cannot run: {plan.problem}" if plan.problem else ""
        lines.append(f"{side.upper()} back end: {plan.backend} ({plan.why}){trouble}")
    console.emit("\n".join(map(printable, lines)) + "\n", ascii_only=arguments.ascii)
    in_use = [python, *(line for side in SIDES if settings.choice(side) != "off" for line in found[side][0])]
    # Under auto, a machine that has nothing installed is not broken.
    cannot_run = any(plan.problem and (plan.backend != "cpu" or settings.cuda == "cpu") for _, plan in found.values())
    return int(cannot_run or any(checkup.health is Health.BROKEN for checkup in in_use))
