"""What one register instruction costs on the Ascend CPU engine, with the checker and the model on.

Run it with `python -m benchmarks.registers`. The figure is CPU time, less that of a run with no instructions.
"""

import os
import resource
import subprocess

from npubench.backends.ascend.cpu.build import PROGRAM, Builder
from npubench.backends.cpu.compiler import find_cxx
from npubench.model.compile_options import CompileOptions
from npubench.model.settings import Settings
from npubench.system.progress import Progress

# In the order of registers.asc.
KINDS = (
    "Add",
    "Muls",
    "MulAddDst",
    "Exp",
    "Adds of int32",
    "Cast to half",
    "Cast to int32",
    "Compare",
    "Select",
    "Duplicate",
    "Reduce",
    "UpdateMask",
    "LoadAlign",
    "StoreAlign",
    "Gather",
)
TILES, INSTRUCTIONS_PER_TILE = 5000, 64


def cpu_time_s(program: str, kind: int, tiles: int) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([program, str(kind), str(tiles)], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    source = os.path.join(os.path.dirname(os.path.abspath(__file__)), "registers.asc")
    program = Builder(find_cxx(), Settings().soc).get(source, CompileOptions(), Progress()).file(PROGRAM)
    for kind, name in enumerate(KINDS):
        spent_s = cpu_time_s(program, kind, TILES) - cpu_time_s(program, kind, 0)
        print(f"{name:16}{spent_s / (TILES * INSTRUCTIONS_PER_TILE) * 1e9:6.0f} ns")


if __name__ == "__main__":
    main()
