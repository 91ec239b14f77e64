"""Times every command and view: `python3 -m benchmarks [SECTION ...]`. It needs the test extra."""

import sys
import tempfile
from pathlib import Path

from benchmarks import commands, plain_way, screen, simulator
from benchmarks.world import World

SECTIONS = (
    commands.start_up,
    screen.screen,
    commands.sweeps,
    plain_way.verified_answers,
    plain_way.checking,
    plain_way.builds,
    simulator.simulator,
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
