"""Our own cost around the simulator, measured with the tests' stand-in for CANN.

BENCH_VIA names the prefix to time, such as `ssh localhost`. Its far end must see this machine's files.
"""

import json
import shlex
from typing import List

from benchmarks.world import World, show, show_ratio
from tests.standin.cann import lay_out

_OPERATORS = ["abs", "neg", "exp", "log", "sin", "cos", "add", "mul"]


def use_stand_in(world: World) -> List[str]:
    if not (world.folder / "cann").exists():
        lay_out(world.folder)
    places = {"--cann-env": "cann/set_env.sh", "--ops-math": "ops-math", "--ops-nn": "ops-nn"}
    return [word for flag, place in places.items() for word in (flag, str(world.folder / place))]


def _overhead_s(world: World, *words: object) -> float:
    """A case's share of a sweep, less the time of build.sh itself."""
    results = world.folder / "overhead.jsonl"
    one = world.cost("run", "abs", *words, repeats=3).wall_s
    sweep = world.cost("run", *words, "--results", results).wall_s
    programs_s = [json.loads(line)["npu"]["program_s"] for line in results.read_text().splitlines()]
    results.unlink()
    return (sweep - one - sum(programs_s[1:])) / (len(programs_s) - 1)


def simulator(world: World) -> None:
    words = (*use_stand_in(world), "--cuda", "off")
    show("our overhead around one build.sh call", f"{_overhead_s(world, *words):.3f} s")
    world.env["STANDIN_CARDS"] = "Ascend950PR_9579"
    show("the same with --npu card", f"{_overhead_s(world, *words, '--npu', 'card'):.3f} s")
    via = (
        "--npu-via",
        world.env.get("BENCH_VIA", "env"),
        "--worker-command",
        shlex.join([world.command()[0], str(world.folder / "bench.py")]),
    )
    show(f"the same behind `{via[1][:30]}`", f"{_overhead_s(world, *words, *via):.3f} s")
    show("147 runs with --jobs 8, none failing", world.cost("run", "--dtype", "fp32,fp16,bf16", *words, "--jobs", 8))
    world.env["STANDIN_SLEEP_S"] = "2"
    serial, parallel = (world.cost("run", *_OPERATORS, *words, "--jobs", jobs).wall_s for jobs in (1, 4))
    show_ratio("8 simulations of 2 s: --jobs 1 / --jobs 4", serial, parallel)
    del world.env["STANDIN_SLEEP_S"]
    program = world.folder / "variant"
    program.write_text("#!/bin/sh\necho 'standin: 5000 700 700'\n")
    program.chmod(0o755)
    show("kernels, 10 programs", world.cost("kernels", *[program] * 10, *words[:2]))
