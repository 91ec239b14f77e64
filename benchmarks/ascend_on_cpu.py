"""Ascend C on the CPU, beside the same operator's .cu: the wait after an edit, a large size, and memory."""

import math
import shutil
import statistics
from typing import List

from benchmarks.world import ROOT, World, show, show_ratio
from npubench.backends import manifest
from npubench.backends.ascend.cpu.build import PROGRAM, Builder
from npubench.backends.cpu.compiler import find_cxx
from npubench.backends.job import Job
from npubench.model.call import Attributes, Call, Tensor
from npubench.model.compile_options import CompileOptions
from npubench.model.operator import OperatorSpec
from npubench.system.progress import Progress

ALONE = {".asc": ("--npu", "cpu", "--cuda", "off"), ".cu": ("--npu", "off", "--cuda", "cpu")}
FOLDER = "on_both"
# What `new` writes, a reduction in registers, and SIMT beside vector calls. Each size has 4M elements.
LARGE_SIZES = {"fresh": "4M", "row_sum": "16384x256", "gather_adds": "4M"}
REPEATS = 5
WITH_MODEL = "NPUBENCH_FIGURES=figures.json"


def _first_runs(world: World) -> None:
    for ending, sides in ALONE.items():
        world.forget_builds()
        show(f"the first run of a {ending}, which builds its engine", world.cost("run", "abs", *sides))
        show(f"then every built-in {ending}, with its build", world.cost("run", *sides))


def _wait_after_an_edit_s(world: World, name: str, ending: str) -> float:
    source, waits_s = world.folder / FOLDER / f"{name}{ending}", []
    words = ("run", f"{name}.", "--ops-dir", FOLDER, *ALONE[ending])
    world.cost(*words)
    for edit in range(REPEATS):
        source.write_text(f"{source.read_text()}int edit_{edit};\n")
        waits_s.append(world.cost(*words).wall_s)
    return statistics.median(waits_s)


def _engine_alone(world: World, name: str, call: Call) -> List[str]:
    """The variables and the program that run an operator's .asc on inputs of zeros, without Python around it."""
    built = Builder(find_cxx(), "ascend950").get(
        str(world.folder / FOLDER / f"{name}.asc"), CompileOptions(), Progress()
    )
    (world.folder / "x.bin").write_bytes(bytes(call.inputs[0].size_bytes))
    job = Job(OperatorSpec(name), "float32", call, {"x": "x.bin"}, {"out": "out.bin"})
    variables = [f"{name}={value}" for name, value in manifest.write_manifest(job, str(world.folder)).items()]
    return [*variables, built.file(PROGRAM)]


def _call_of(name: str, elements: int) -> Call:
    if name == "row_sum":
        rows = elements // 256
        return Call(inputs=(Tensor("x", "float32", (rows, 256)),), outputs=(Tensor("out", "float32", (rows,)),))
    x, out = (Tensor(name, "float32", (elements,)) for name in ("x", "out"))
    return Call(inputs=(x,), outputs=(out,), attributes=Attributes({"addend": 1.0}))


def _memory_beyond_the_tensors_mb(world: World, elements: int) -> float:
    """Of the engine's own process, on the kernel that `new` writes."""
    call = _call_of("fresh", elements)
    return world.cost_of(["env", WITH_MODEL, *_engine_alone(world, "fresh", call)]).peak_mb - call.traffic_bytes / 2**20


def _cost_of_the_model(world: World) -> None:
    for name in ("fresh", "row_sum"):
        for millions in (1, 16):
            command = _engine_alone(world, name, _call_of(name, millions << 20))
            with_it, without = (world.cost_of(["env", *more, *command], REPEATS) for more in ([WITH_MODEL], []))
            show_ratio(
                f"{name}.asc on {millions}M elements, with the model / without (1.5)", with_it.wall_s, without.wall_s
            )
            show("  memory that the model adds", f"{with_it.peak_mb - without.peak_mb:.1f} MB")


def ascend_on_cpu(world: World) -> None:
    """Each ratio has its target in brackets."""
    shutil.copytree(ROOT / "examples/my_ops", world.folder / FOLDER)
    world.cost("new", "fresh", "--ops-dir", FOLDER)
    _first_runs(world)
    for name in LARGE_SIZES:
        asc_s, cu_s = (_wait_after_an_edit_s(world, name, ending) for ending in ALONE)
        show_ratio(f"saving {name}.asc to its verdict / {name}.cu (2)", asc_s, cu_s)
    for name, size in LARGE_SIZES.items():
        words = ("run", f"{name}.", "--ops-dir", FOLDER, "--size", size)
        asc_s, cu_s = (world.cost(*words, *sides, repeats=REPEATS).wall_s for sides in ALONE.values())
        show_ratio(f"{name}.asc on 4M elements / {name}.cu (1)", asc_s, cu_s)
    for millions in (1, 4, 16, 64):
        extra_mb = _memory_beyond_the_tensors_mb(world, millions << 20)
        show(f"the engine's memory beyond the tensors, on {millions}M elements", f"{math.ceil(extra_mb)} MB")
    _cost_of_the_model(world)
