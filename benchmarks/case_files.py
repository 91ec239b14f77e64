"""Huawei's case files: our overhead on a case, and `list --all`."""

import json
import random
import subprocess
import sys
from pathlib import Path

from benchmarks.world import World, show

_FILES, _CASES_A_FILE = 476, 184  # as ops-math and ops-nn have together
_SHORT, _LONG = 100, 1100
# PyTorch's calls on a case that the back end's own time does not hold: one for the dtypes, and one in float64.
_REFERENCE_CALLS = """import time, torch
narrow, started = [torch.rand(64, 64) for _ in range(3)], time.perf_counter()
for _ in range(1000):
    torch.addcmul(*narrow), torch.addcmul(*(tensor.double() for tensor in narrow))
print((time.perf_counter() - started) / 1000)"""


def _write(path: Path, count: int) -> Path:
    chance, cases = random.Random(count), []
    for number in range(count):
        dtype, shape = chance.choice(("fp32", "fp16", "bf16", "int32")), [chance.randint(1, 128) for _ in range(2)]
        tensor = {"name": "", "type": "tensor", "dtype": dtype, "shape": shape, "range_values": [-5, 5]}
        value = {"name": "value", "type": "scalar", "dtype": dtype, "shape": None, "range_values": [-5, 5]}
        cases.append({"id": number, "name": "torch.addcmul", "inputs": [tensor, tensor, tensor, value]})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(cases))
    return path


def case_files(world: World) -> None:
    beyond_s = []
    for count in (_SHORT, _LONG):
        file, results = _write(world.folder / "atk_aclnnAddcmul.json", count), world.folder / f"atk{count}.jsonl"
        cost = world.cost("run", "--cases", file, "--npu", "off", "--cuda", "torch", "--results", results)
        show(f"run, a case file of {count} cases", cost)
        sides = [json.loads(line)["cuda"] for line in results.read_text().splitlines()]
        beyond_s.append(cost.wall_s - sum(side["program_s"] for side in sides))
    reference_s = float(subprocess.check_output([sys.executable, "-c", _REFERENCE_CALLS]))
    overhead_s = (beyond_s[1] - beyond_s[0]) / (_LONG - _SHORT) - reference_s
    show("our overhead a case, beyond PyTorch's import and calls", f"{overhead_s * 1e3:.1f} ms")

    checkout = world.folder / "ops-math"
    for number in range(_FILES):
        _write(checkout / f"math/op{number}/tests/st/aclnnOp{number}/atk_aclnnOp{number}.json", _CASES_A_FILE)
    world.env["XDG_CACHE_HOME"] = str(world.folder / "cache")
    listing = ("list", "--all", "--ops-math", checkout, "--ops-nn", world.folder / "absent")
    show(f"list --all, {_FILES} files, the first time", world.cost(*listing))
    show(f"list --all, {_FILES} files, after that", world.cost(*listing, repeats=5))
