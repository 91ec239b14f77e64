"""CUDA source on the CPU: the wait after an edit, and the speed of kernels with barriers."""

import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
from typing import Dict

from benchmarks.world import ROOT, World, show, show_ratio

ON_THE_CPU = ("--npu", "estimate", "--cuda", "cpu", "--ops-dir", "cpu_kernels")
# What a user does without the bench, on a machine with no GPU.
LOAD_INLINE = """
import torch
from torch.utils.cpp_extension import load_inline
source = '''torch::Tensor plain_add(torch::Tensor x, torch::Tensor y) {
  auto out = torch::empty_like(x);
  for (int64_t i = 0; i < x.numel(); ++i) out.data_ptr<float>()[i] = x.data_ptr<float>()[i] + y.data_ptr<float>()[i];
  return out;
}'''
module = load_inline("plain", source, functions="plain_add", build_directory=".")
x, y = torch.randn(2, 78, 250)
torch.testing.assert_close(module.plain_add(x, y), x + y)
"""
REPEATS = 5


def _latencies_us(world: World, *words: object) -> Dict[str, float]:
    """The best of several runs, for each variant."""
    best: Dict[str, float] = {}
    for _ in range(REPEATS):
        command = world.command("run", *words, *ON_THE_CPU, "--format", "jsonl")
        printed = subprocess.check_output(command, cwd=world.folder, env=world.env, stderr=subprocess.DEVNULL)
        for line in printed.splitlines():
            record = json.loads(line)
            variant, latency_us = record["case"]["variant"], record["cuda"]["latency_us"]
            best[variant] = min(best.get(variant, latency_us), latency_us)
    return best


def _show_kernels(what: str, ours_us: float, other_us: float, elements: int) -> None:
    ours_ns, other_ns = (1e3 * time_us / elements for time_us in (ours_us, other_us))
    show(what, f"{ours_ns:.2f} / {other_ns:.2f} ns an element = {ours_ns / other_ns:.2f}")


def _edits(world: World) -> None:
    world.env["PATH"] += os.pathsep + os.path.dirname(sys.executable)  # for ninja
    has_peer = importlib.util.find_spec("torch") and shutil.which("ninja", path=world.env["PATH"])
    peer_s = world.cost_of([sys.executable, "-c", LOAD_INLINE]).wall_s if has_peer else None
    for name in ("plain_add", "block_softmax"):
        source, waits_s = world.folder / f"cpu_kernels/{name}.cu", []
        words = ("run", f"{name}.", "--size", "78x250", *ON_THE_CPU)
        world.cost(*words)
        for edit in range(REPEATS):
            source.write_text(f"{source.read_text()}int edit_{edit};\n")
            waits_s.append(world.cost(*words).wall_s)
        what, wait_s = f"saving {name}.cu to its verdict", statistics.median(waits_s)
        if peer_s:
            show_ratio(f"{what} / load_inline (0.05)", wait_s, peer_s)
        else:
            show(what, f"{wait_s:.3f} s; load_inline needs torch and ninja")


def cpu_back_end(world: World) -> None:
    """Each row has its target in brackets."""
    shutil.copytree(ROOT / "benchmarks/cpu_kernels", world.folder / "cpu_kernels")
    _edits(world)
    softmax_us = _latencies_us(world, "block_softmax")
    for variant, kind in (("", "barriers"), ("shuffles", "shuffles")):
        what = f"block softmax with {kind} / a serial loop (8)"
        _show_kernels(what, softmax_us[variant], softmax_us["serial"], 256 * 1024)
