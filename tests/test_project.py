"""The wheel, and the direction of imports."""

import ast
import re
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

# A folder may import from itself and from those before it.
LAYERS = re.findall(
    r"\w+",
    "VERSION model system operators cases checking profiling backends store engine "
    "reports tui cli api __main__ __init__",
)


def modules():
    for path in (ROOT / "npubench").rglob("*.py"):
        yield path.relative_to(ROOT / "npubench").with_suffix("").parts, ast.parse(path.read_text(encoding="utf-8"))


def test_imports_run_one_way():
    for parts, tree in modules():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("npubench"):
                for used in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert LAYERS.index(used) <= LAYERS.index(parts[0]), f"{parts} imports {used}"
            elif isinstance(node, ast.Import):
                only_in = {"curses": "tui", "subprocess": "system"}
                assert all(only_in.get(alias.name, parts[0]) == parts[0] for alias in node.names), parts


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_runs_both_sides_outside_the_checkout(bench, cann):
    pytest.importorskip("setuptools", minversion="70.1")
    bench.use_own_checkout()
    for name in ("pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, bench.root)
    site = bench.folder / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, bench.root], check=True)
    for checkout, installed in (("npubench", "npubench"), ("ops", "npubench/ops")):
        assert files_in(bench.root / checkout) <= files_in(site / installed)
    shutil.rmtree(bench.root)
    bench.command = lambda *words: [str(site / "bin/npu-cuda-bench"), *words]
    record = bench.record("reduce_max_ar", PYTHONPATH=site)
    assert (record["npu"]["status"], record["cuda"]["status"]) == ("PASS", "PASS")
    assert (bench.folder / "home/.cache/npu-cuda-bench/ops/reduce_max_ar_cuda").exists()
