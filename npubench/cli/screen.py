"""The default command: the screen, or `run` where there can be none."""

import sys
from argparse import Namespace

from npubench.cli import console
from npubench.engine.registry import open_registry
from npubench.operators.default_names import default_names
from npubench.tui import frame, terminal
from npubench.tui.snapshot import Snapshot


def main(arguments: Namespace) -> int:
    request = arguments.request
    if arguments.format or request.resume or not terminal.is_capable():
        from npubench.cli import run

        return run.main(arguments)
    registry = open_registry(request.settings, request.operators)
    named = request.operators or tuple(filter(None, [request.cases]))
    labels = named or default_names(registry, request.settings.ops_dir)
    sys.setswitchinterval(0.001)  # so that a key never waits long for a thread that is checking
    with terminal.opened(console.has_symbols(arguments.ascii), console.is_unicode()) as screen:
        first = Snapshot(tuple(labels))
        screen.draw(frame.draw(first, *screen.size()).lines)
        from npubench.tui import main_loop  # after the first frame, because it brings NumPy

        results = main_loop.run(screen, first, request, registry)
    if results:
        console.notice(f"results: {results}")
    return 0
