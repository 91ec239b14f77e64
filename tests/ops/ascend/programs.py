"""Builds and runs a test's own Ascend C program, which has a main."""

from npubench.backends.ascend.cpu import running
from npubench.backends.ascend.cpu.build import PROGRAM, Builder
from npubench.backends.cpu.compiler import find_cxx
from npubench.model.compile_options import CompileOptions
from npubench.model.settings import Settings
from npubench.system.progress import Progress

SOC = Settings().soc


def build(source):
    return Builder(find_cxx(), SOC, probes=False).get(str(source), CompileOptions(), Progress()).file(PROGRAM)


def run(program, *arguments, soc=SOC):
    return running.run([program, *map(str, arguments)], soc, 60, Progress())


def line_of(source, mark):
    """FILE:LINE of the one line that ends with this comment."""
    lines = source.read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
    return f"{source.name}:{number}"
