from pathlib import Path

import pytest

from npubench.backends.ascend.cpu import running
from npubench.backends.ascend.cpu.build import PROGRAM, Builder
from npubench.backends.cpu.compiler import find_cxx
from npubench.model.compile_options import CompileOptions
from npubench.model.settings import Settings
from npubench.system.watch import Watch

SOC = Settings().soc


def build(name):
    source = str(Path(__file__).with_name(name))
    return Builder(find_cxx(), SOC, probes=False).get(source, CompileOptions(), Watch()).file(PROGRAM)


def run(program, *arguments, soc=SOC):
    return running.run([program, *map(str, arguments)], soc, 60, Watch())


@pytest.fixture(scope="session")
def cases_program():
    return build("cases.asc")


def line_of(name, mark):
    """FILE:LINE of the one line that ends with this comment."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
    return f"{name}:{number}"
