"""From a saved file to the verdict: the example operator folder, beside a .asc."""

import shutil
import statistics
from pathlib import Path

from benchmarks.world import ROOT, World, show, show_ratio

_SAVES = 5


def operator_folder(world: World) -> None:
    folder = world.folder / "folder_ops"
    shutil.copytree(ROOT / "examples/my_ops/leaky_add", folder / "leaky_add")
    shutil.copy(ROOT / "examples/my_ops/leaky_add.py", folder)
    world.cost("new", "plain", "--ops-dir", folder)

    def run_s(name: str, *words: str) -> float:
        return world.cost("run", name, "--ops-dir", folder, "--npu", "cpu", "--cuda", "off", *words).wall_s

    def after_a_save_s(name: str, source: Path) -> float:
        times = []
        for number in range(_SAVES):
            source.write_text(f"{source.read_text()}// {number}\n")
            times.append(run_s(name))
        return statistics.median(times)

    run_s("plain")
    show("the first folder, once the engine is built", f"{run_s('leaky_add'):.2f} s")
    asc_s = after_a_save_s("plain", folder / "plain.asc")
    for part in ("op_kernel/leaky_add.cpp", "op_host/leaky_add_tiling.cpp", "op_kernel/leaky_add_tiling.h"):
        show_ratio(f"saving {part} / a .asc", after_a_save_s("leaky_add", folder / "leaky_add" / part), asc_s)
    show("another shape with the same key", f"{run_s('leaky_add', '--size', '9001'):.2f} s")
