"""`doctor`: what a run would use, what is installed, and how to get what is not."""

import importlib.metadata
import importlib.util
import platform
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from typing import List, Tuple

from npubench.backends import table
from npubench.backends.checkup import Checkup, Health
from npubench.backends.job import Plan
from npubench.backends.sides import open_sides
from npubench.cli import console
from npubench.model.status import SIDES, Measure
from npubench.system.progress import Progress
from npubench.system.text_width import printable

_NEED_NO_TOOLKIT = (Measure.HOST_TIME, Measure.MODEL)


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


def _pytorch() -> Checkup:
    try:
        return Checkup("PyTorch", Health.OK, importlib.metadata.version("torch"))
    except importlib.metadata.PackageNotFoundError:
        return Checkup("PyTorch", Health.OPTIONAL, "for --cuda torch and case files: pip install torch")


def _plan_line(side: str, plan: Plan) -> str:
    if plan.backend == table.OFF:
        return f"The {side.upper()} side is off."
    if plan.problem:
        return f"The {side.upper()} side, with --{side} {plan.backend} ({plan.why}), cannot run: {plan.problem}"
    return f"The {side.upper()} side works, with --{side} {plan.backend}: {plan.title}"


def _lines(checkup: Checkup) -> List[str]:
    first = f"{checkup.health.value:<8} {checkup.subject:<15} {checkup.detail}"
    return [first, f"{'':<24} fix: {checkup.fix}"] if checkup.fix else [first]


def main(arguments: Namespace) -> int:
    settings, progress = arguments.settings, Progress()
    sides = open_sides(settings)
    for prefix in filter(None, map(settings.via, SIDES)):
        console.notice(f"waiting for `{prefix}`")

    def examine(side: str) -> Tuple[List[Checkup], Plan]:
        return sides[side].checkups(progress), sides[side].plan(progress)

    with ThreadPoolExecutor() as pool:
        try:
            found = dict(zip(SIDES, pool.map(examine, SIDES)))
        finally:
            progress.cancel.set()
    python = _python()
    checkups = [python, _pytorch(), *found["cuda"][0], *found["npu"][0]]
    lines = [*(_plan_line(side, plan) for side, (_, plan) in found.items()), ""]
    for checkup in (checkup for checkup in checkups if checkup.health is not Health.OPTIONAL):
        lines += _lines(checkup)
    if optional := [checkup for checkup in checkups if checkup.health is Health.OPTIONAL]:
        lines += ["", "Not installed, and optional:", *(f"  {one.subject:<15} {one.detail}" for one in optional)]
    text = "\n".join(map(printable, lines)) + "\n"
    console.emit(text, ascii_only=arguments.ascii)
    if arguments.report:
        from npubench.cli.bug_report import write_report  # late: it imports NumPy, which may be what is missing

        write_report(arguments.report, text, settings)
    in_use = [python, *(line for side in SIDES if not settings.is_off(side) for line in found[side][0])]
    # Under auto, a machine that has nothing installed is not broken.
    cannot_run = any(
        plan.problem and not (settings.is_auto(side) and table.kind_of(side, plan.backend).measure in _NEED_NO_TOOLKIT)
        for side, (_, plan) in found.items()
    )
    return int(cannot_run or any(checkup.health is Health.BROKEN for checkup in in_use))
