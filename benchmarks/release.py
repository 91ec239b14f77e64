"""Start-up and the cost of a case, against the last release. It needs a clone with that commit."""

import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

from benchmarks.commands import BUILT_IN
from benchmarks.screen import seconds_until
from benchmarks.world import ROOT, World, show_ratio

_RELEASE = "9cd728e"
_OPERATORS = "abs,exp,log,tanh,round,add,div,pow,reduce_sum_ar,reduce_max_ra"


def release(world: World) -> None:
    with tempfile.TemporaryDirectory() as sources, tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", sources], input=archive, check=True)
        _compare(world, World(Path(folder), Path(sources)))


def _compare(ours: World, released: World) -> None:
    def in_turn(what: str, repeats: int, seconds: Callable[[World], float]) -> None:
        pairs = [(seconds(ours), seconds(released)) for _ in range(repeats + 1)][1:]  # the first ones may build
        show_ratio(f"{what} / {_RELEASE}", *map(statistics.median, zip(*pairs)))

    def command(what: str, repeats: int, *words: str) -> None:
        in_turn(what, repeats, lambda world: world.cost(*words).wall_s)

    sweep = ("run", _OPERATORS, "--dtype", "float32,float16,bfloat16", "--size", "1003,3001,5003,7001")
    for world in (ours, released):
        world.cost("build", "--cuda", "cpu")
    command("--help", 31, "--help")
    command("list", 31, "list")
    in_turn("first frame", 31, lambda world: seconds_until(world, b"q quit", *BUILT_IN))
    in_turn("first verdict on the screen", 15, lambda world: seconds_until(world, b"ULP", *BUILT_IN))
    command("run, one case", 15, "run", "abs", *BUILT_IN)
    command("run, 120 cases", 5, *sweep, *BUILT_IN)
    command("run, 120 estimates", 5, *sweep, "--npu", "estimate", "--cuda", "off")
    for op in ("add", "exp", "reduce_sum_ar"):
        command(f"run {op} --size 16M", 3, "run", op, "--size", "16M", *BUILT_IN)
