"""Every headless command, on small and large inputs."""

import json
import os
import random
import sys
from pathlib import Path
from typing import Any, Dict

from benchmarks.world import World, show, show_ratio

BUILT_IN = ("--npu", "estimate", "--cuda", "cpu")


def start_up(world: World) -> None:
    world.cost("list")
    floor = world.cost_of([sys.executable, "-c", "import curses, wcwidth"], 21).wall_s
    for word in ("--help", "list"):
        show_ratio(f"{word} / importing curses and wcwidth", world.cost(word, repeats=21).wall_s, floor)
    show("doctor", world.cost("doctor", repeats=3))


def sweeps(world: World) -> None:
    world.cost("build", "--cuda", "cpu")
    one = world.cost("run", "abs", *BUILT_IN, repeats=5)
    show("run, one case", one)
    in_python = "import npubench; npubench.run('abs', npu='estimate', cuda='cpu')"
    show("npubench.run, one case, with Python's start", world.cost_of([sys.executable, "-c", in_python], 5))
    results = world.folder / "sweep.jsonl"
    sweep = world.cost(
        "run", "--dtype", "float32,float16,bfloat16", "--size", "3001,5003", *BUILT_IN, "--results", results
    )
    records = [json.loads(line) for line in results.read_text().splitlines()]
    children_s = sum(record["cuda"]["program_s"] for record in records)
    show(f"run, {len(records)} cases", sweep)
    show(
        "our overhead a case, beyond start-up and the children",
        f"{(sweep.wall_s - one.wall_s - children_s) / len(records) * 1e3:.1f} ms",
    )
    for op in ("add", "erf", "reduce_sum_ra"):
        for size in ("4M", "64M"):
            show(f"run {op} --size {size}", world.cost("run", op, "--size", size, *BUILT_IN))
    for op, sizes in (("softmax", "1000x1001 5000x3001"), ("gather", "1000x1001 5000x3001"), ("mat_mul", "64K 1M")):
        for size in sizes.split():
            show(f"run {op} --size {size}", world.cost("run", op, "--size", size, *BUILT_IN))


def saved_records(world: World) -> None:
    """30,000 real CUDA runs would take a quarter of an hour, so each estimate gets a copy of one real result."""
    chance = random.Random(3)
    world.cost("run", "exp", *BUILT_IN, "--results", world.folder / "one.jsonl")
    real = json.loads((world.folder / "one.jsonl").read_text())
    for count in (1_000, 30_000):
        table, results = world.folder / "cases.csv", world.folder / f"{count}.jsonl"
        rows = (
            f"{chance.choice(['abs', 'exp', 'mul', 'tanh'])},{chance.randrange(100, 9000)},fp16,{row}"
            for row in range(count)
        )
        table.write_text("\n".join(["op,shape,dtype,seed", *rows]))
        words = ("run", "--cases", table, "--npu", "estimate", "--cuda", "off", "--results", results)
        show(f"{count:,} records: run --cases, estimates only", world.cost(*words))
        records = map(json.loads, results.read_text().splitlines())
        results.write_text("".join(json.dumps(_with_cuda(real, record)) + "\n" for record in records))
        show(f"{count:,} records: --resume", world.cost(*words, "--resume"))
        show(f"{count:,} records: compare", world.cost("compare", results, results))
        for form in ("table", "csv", "markdown", "junit", "html"):
            show(f"{count:,} records: report --format {form}", world.cost("report", results, "--format", form))
    show("run, one case, with those in the history", world.cost("run", "abs", *BUILT_IN, repeats=3))


def _with_cuda(real: Dict[str, Any], record: Dict[str, Any]) -> Dict[str, Any]:
    own = {name: real["cuda"][name] + str(record["case"]["seed"]) for name in ("fingerprint", "inputs_digest", "log")}
    return {**record, "cuda": {**real["cuda"], **own}, "worst": real["worst"]}


def _fill(path: Path, head: str, piece: str, tail: str, megabytes: int) -> None:
    with open(path, "w") as file:
        file.writelines([head, *[piece] * (megabytes * 10**6 // len(piece)), tail])


def inspecting(world: World) -> None:
    path, stamp = world.folder / "big", "[2026-04-12 15:18:42] "
    noise = f"{stamp}[DRVSTUB_LOG] driver_api.c:556 sendSwapBuf:swapbuf_base_addr:10000000\n" * 8
    launch = "".join(
        f"{stamp}[info] [{tick:010}] [block_{end}]  : AIV, task_id=0, core_id=0\n"
        for tick, end in ((15, "start"), (3000, "end"))
    )
    for megabytes in (100, 1000):
        _fill(path, "", (noise + launch) * 100, "Total tick: 9000\n", megabytes)
        show(f"inspect, a log of {megabytes:,} MB", world.cost("inspect", path))
    _fill(path, "", "x" * 10**6, "Total tick: 9000", 1000)
    show("inspect, one line of 1,000 MB", world.cost("inspect", path))
    event = {
        "args": {"detail": "dtype:B64,XN:X30=0x108338"},
        "name": "VADD",
        "ph": "X",
        "pid": 0,
        "tid": "RVECEX_SLOT0",
    }
    events = "".join(json.dumps({**event, "ts": at / 1650, "dur": 0.002}) + "," for at in range(1000))
    for megabytes in (20, 200):
        _fill(path, '{"traceEvents": [', events, "{}]}", megabytes)
        show(f"inspect, a trace of {megabytes} MB", world.cost("inspect", path))
    os.remove(path)
