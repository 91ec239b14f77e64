"""A copy of the project with a home of its own, in which commands are timed."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parent.parent
# A child inherits its parent's peak memory, so a small process starts the command and reports on it.
_MEASURE = """import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024, status)"""


class Cost(NamedTuple):
    wall_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:.3f} s, {self.peak_mb:.0f} MB"


class World:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in ("npubench", "ops"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(".build", "*_cuda"))
        shutil.copy(ROOT / "bench.py", folder)
        self.env: Dict[str, str] = {**os.environ, "XDG_STATE_HOME": str(folder / "state"), "LANG": "C.UTF-8"}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)

    def command(self, *words: object) -> List[str]:
        return [sys.executable, "bench.py", *map(str, words)]

    def cost_of(self, command: Sequence[str], repeats: int = 1) -> Cost:
        """The median. A command that fails is not timed."""
        costs = []
        for _ in range(repeats):
            report = subprocess.check_output(
                [sys.executable, "-S", "-c", _MEASURE, *command], cwd=self.folder, env=self.env
            )
            wall_s, peak_mb, status = map(float, report.split())
            if status:
                raise SystemExit(f"{' '.join(command)} failed")
            costs.append(Cost(wall_s, peak_mb))
        return Cost(statistics.median(cost.wall_s for cost in costs), max(cost.peak_mb for cost in costs))

    def cost(self, *words: object, repeats: int = 1) -> Cost:
        return self.cost_of(self.command(*words), repeats)

    def forget_builds(self) -> None:
        shutil.rmtree(self.folder / "ops/.build", ignore_errors=True)


def show(what: str, figure: object) -> None:
    print(f"  {what:<64} {figure}", flush=True)


def show_ratio(what: str, ours_s: float, peer_s: float) -> None:
    show(what, f"{ours_s:.3f} s / {peer_s:.3f} s = {ours_s / peer_s:.2f}")


class Stopwatch:
    def __enter__(self) -> "Stopwatch":
        self._started = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._started
