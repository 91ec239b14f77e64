"""Our own cost around a user's .asc, measured with the tests' stand-in for CANN."""

import json
import statistics

from benchmarks.simulator import use_stand_in
from benchmarks.world import Stopwatch, World, show

_HEADERS = 1500  # about as many as a kernel reads with Ascend C's real headers
_CASES = 41


def asc(world: World) -> None:
    words = ("run", "timed", "--ops-dir", "asc_ops", *use_stand_in(world), "--cuda", "off")
    world.env["XDG_CACHE_HOME"] = str(world.folder / "cache")
    world.cost("new", *words[1:4])
    kernel, include = world.folder / "asc_ops/timed.asc", world.folder / "cann/asc/include"
    for number in range(_HEADERS):
        (include / f"part{number}.h").write_text(f"// {number}\n")
    kernel.write_text("".join(f'#include "part{number}.h"\n' for number in range(_HEADERS)) + kernel.read_text())
    show("a .asc from saved to checked, with the stand-in compiler", world.cost(*words))
    one = world.cost(*words, repeats=5)
    show("the whole command, once it is built", one)

    results = world.folder / "asc.jsonl"
    with Stopwatch() as sweep:
        world.cost(*words, "--seed", ",".join(map(str, range(_CASES))), "--results", results)
    sides = [json.loads(line)["npu"] for line in results.read_text().splitlines()]
    own_s = statistics.median(side["wall_s"] - side["program_s"] for side in sides)
    show("our overhead around a built .asc, in the NPU side", f"{1e3 * own_s:.1f} ms")
    each_s = (sweep.seconds - one.wall_s - sum(side["program_s"] for side in sides[1:])) / (_CASES - 1)
    show("the same with the inputs, the check and the record (under 50 ms)", f"{1e3 * each_s:.1f} ms")
