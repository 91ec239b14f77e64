"""Times every command and view: `python3 -m benchmarks [SECTION ...]`. It needs the test extra."""

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    asc,
    ascend_on_cpu,
    case_files,
    check_cost,
    commands,
    cpu_back_end,
    entries,
    operator_folder,
    plain_way,
    screen,
    simulator,
    wrong_kernels,
)
from benchmarks.ascend_faults.running import wrong_ascend_kernels
from benchmarks.world import World

SECTIONS = (
    commands.start_up,
    screen.screen,
    screen.edit_loop,
    commands.sweeps,
    entries.users_entries,
    plain_way.verified_answers,
    check_cost.checking,
    wrong_kernels.wrong_kernels,
    wrong_ascend_kernels,
    cpu_back_end.cpu_back_end,
    ascend_on_cpu.ascend_on_cpu,
    plain_way.builds,
    simulator.simulator,
    asc.asc,
    operator_folder.operator_folder,
    case_files.case_files,
    commands.inspecting,
    commands.saved_records,
)

names = [section.__name__ for section in SECTIONS]
if not set(sys.argv[1:]) <= set(names):
    sys.exit(f"the sections are {', '.join(names)}")
with tempfile.TemporaryDirectory() as folder:
    world = World(Path(folder))
    for section in SECTIONS:
        if section.__name__ in (sys.argv[1:] or names):
            print(section.__name__, flush=True)
            section(world)
