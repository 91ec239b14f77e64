"""The screen, timed from outside through a pseudo-terminal."""

import contextlib
import os
import select
import shutil
import statistics
import sys
import time
from pathlib import Path
from typing import Any, Iterator, List

from benchmarks.simulator import use_stand_in
from benchmarks.world import ROOT, Stopwatch, World, show, show_ratio
from npubench.operators.built_in import ENTRIES
from tests.terminal import Terminal

_VIEWS = ("Overview", "Values", "Pipes", "Scaling", "Log", "Panes")


@contextlib.contextmanager
def _screen(world: World, *words: object, **env: str) -> Iterator[Any]:
    terminal = Terminal(world.command(*words), world.folder, {**world.env, "TERM": "linux", **env}, 160, 50)
    with contextlib.closing(terminal):
        yield terminal


def _await_bytes(terminal: Any, wanted: bytes) -> None:
    """Reads raw, because the emulator is slower than the program."""
    seen = b""
    while wanted not in seen:
        if not select.select([terminal.master], [], [], 30)[0]:
            raise SystemExit(f"the screen never showed {wanted!r}")
        seen = seen[-100:] + os.read(terminal.master, 1 << 16)


def _key_times(terminal: Any, seconds: float) -> str:
    """Goes round the views. The tab line is the last thing that a repaint changes."""
    times_ms: List[float] = []
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for view in _VIEWS:
            with Stopwatch() as progress:
                terminal.press("\t")
                _await_bytes(terminal, f"[{view}]".encode())
            times_ms.append(progress.seconds * 1e3)
            time.sleep(0.03)
    return f"median {statistics.median(times_ms):.0f} ms, worst {max(times_ms):.0f} ms of {len(times_ms)}"


def _processor_s(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def _idle(terminal: Any) -> str:
    terminal.read(2)
    before, sent = _processor_s(terminal.process.pid), len(terminal.raw)
    terminal.read(10)
    return f"{(_processor_s(terminal.process.pid) - before) / 10:.2%} of a core, {len(terminal.raw) - sent} bytes sent"


def seconds_until(world: World, wanted: bytes, *words: object) -> float:
    with contextlib.ExitStack() as stack, Stopwatch() as progress:
        _await_bytes(stack.enter_context(_screen(world, *words)), wanted)
    return progress.seconds


def screen(world: World) -> None:
    world.cost("build", "--cuda", "cpu")
    built_in = ("--npu", "estimate", "--cuda", "cpu")
    times = [seconds_until(world, b"q quit", *built_in) for _ in range(15)]
    floor = world.cost_of([sys.executable, "-c", "import curses, wcwidth"], 21).wall_s
    show_ratio("first frame / importing curses and wcwidth", statistics.median(times), floor)

    with _screen(world, *built_in) as terminal:
        terminal.wait_for(f" 1 of {len(ENTRIES)} run")
        terminal.press("a")
        terminal.wait_for(f"{len(ENTRIES)} of {len(ENTRIES)} run", seconds=300)
        show("idle, after every operator has run", _idle(terminal))
        show("key to repaint, every view", _key_times(terminal, 2))
    with _screen(world, "erf", "pow", "--size", "16M", *built_in) as terminal:
        terminal.wait_for("Running")
        terminal.press("a")
        show("the same while 2^24 elements are made, run and checked", _key_times(terminal, 4))
    with _screen(world, "abs", *use_stand_in(world), STANDIN_FAULT="flood") as terminal:
        terminal.wait_for("simulate")
        show("the same while a log floods", _key_times(terminal, 4))


def edit_loop(world: World) -> None:
    kernel = shutil.copytree(ROOT / "examples/my_ops", world.folder / "edited", dirs_exist_ok=True) / "row_sum.cu"
    right = kernel.read_text()
    with _screen(world, "row_sum", "--ops-dir", "edited", "--cuda", "cpu", *use_stand_in(world)) as terminal:
        terminal.wait_for(" 1 of 1 run", seconds=300)
        show("idle, watching an entry, a .asc, a .cu and a header", _idle(terminal))
        judged = []
        for number in range(1, 8):  # wrong and right in turn, since a run may end between two repaints
            with Stopwatch() as progress:
                kernel.write_text(right.replace("float sum = 0;", f"float sum = {number % 2};  // {number}"))
                if number % 2:
                    terminal.wait_for("Status : FAIL")
                else:
                    terminal.wait_for(gone=["FAIL"])
            judged.append(progress.seconds)
            time.sleep(0.3 + number / 37)  # so that the saves fall between two looks at different times
        show("from saving a .cu to its verdict", f"{statistics.median(judged):.2f} s")
    with _screen(world, "abs", "--cuda", "off", *use_stand_in(world)) as terminal:
        terminal.wait_for(" 1 of 1 run", seconds=300)
        show("idle, watching a checkout's folders", _idle(terminal))
