"""The wheel, and the direction of imports."""

import ast
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

# A module may import from its own layer and from those before it.
LAYERS = [
    "VERSION errors cells printed dtypes shapes operators catalogue folders registry cases case_table "
    "decoding settings records codec changes results history progress waits checking jobs logs file_names",
    "children locks",
    "npu cuda",
    "sides resume",
    "remote case_run scheduler",
    "reports",
    "tui",
    "cli __main__ __init__",
]


def test_imports_run_one_way():
    layer = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
    for path in (ROOT / "npubench").rglob("*.py"):
        own = path.relative_to(ROOT / "npubench").with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("npubench"):
                for used in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert layer[used] <= layer[own] and {own, used} != {"npu", "cuda"}, f"{path} imports {used}"
            elif isinstance(node, ast.Import):
                only_in = {"curses": "terminal.py", "subprocess": "children.py"}
                assert all(only_in.get(alias.name, path.name) == path.name for alias in node.names), path


def test_the_wheel_runs_both_sides_outside_the_checkout(bench, cann):
    pytest.importorskip("setuptools", minversion="70.1")
    bench.use_own_checkout()
    for name in ("pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, bench.root)
    site = bench.folder / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, bench.root], check=True)
    shutil.rmtree(bench.root)
    bench.command = lambda *words: [str(site / "bin/npu-cuda-bench"), *words]
    record = bench.record("reduce_max_ar", PYTHONPATH=site)
    assert (record["npu"]["status"], record["cuda"]["status"]) == ("PASS", "PASS")
    assert (bench.folder / "home/.cache/npu-cuda-bench/ops/reduce_max_ar_cuda").exists()
