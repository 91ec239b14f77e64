"""The default command: the screen, or `run` where there can be none."""

import contextlib
import sys
from argparse import Namespace
from typing import List, Optional

from npubench.cli import console
from npubench.cli.selection import chosen_cases, open_registry
from npubench.model.shapes import parse_sizes
from npubench.operators.loader import Registry
from npubench.tui import frame, terminal
from npubench.tui.board import Board
from npubench.tui.choices import Choices, Item
from npubench.tui.session import Session


def main(arguments: Namespace) -> int:
    if arguments.format or arguments.resume or not terminal.is_capable():
        from npubench.cli import run

        return run.main(arguments)
    registry, board = open_registry(arguments.settings), Board(is_pinned=bool(arguments.baseline))
    shapes = tuple(parse_sizes(arguments.size)) if arguments.size else ()
    session = Session(_items(arguments, registry), Choices(shapes), board)
    if arguments.baseline:
        _load_history(board, arguments.baseline)
    sys.setswitchinterval(0.001)  # so that a key never waits long for a thread that is checking
    with contextlib.ExitStack() as running, terminal.opened(
        console.has_symbols(arguments.ascii), console.is_unicode()
    ) as screen:
        _repaint(screen, session)
        from npubench.engine.sweep import assembled  # after the first frame, because it brings NumPy

        if not arguments.baseline:
            _load_history(board, None)
        assembly = running.enter_context(assembled(arguments, registry))
        running.callback(session.close)
        session.attach(assembly.bench, assembly.scheduler)
        keys: List[str] = []
        while not session.is_over:
            has_changed = session.advance()
            screen.size()
            if has_changed or keys or screen.is_blank or session.shows_an_age:
                _repaint(screen, session)
            keys = screen.keys(session.wait_s())
            for key in keys:
                session.press(key)
    if board.records:
        console.notice(f"results: {assembly.results.path}")
    return 0


def _items(arguments: Namespace, registry: Registry) -> List[Item]:
    """A case table's rows, or else each operator with the first dtype and size."""
    cases = chosen_cases(arguments, registry)
    if arguments.cases:
        return [Item(case.name, registry[case.op], case, case.shape) for case in cases]
    shape = parse_sizes(arguments.size)[0] if arguments.size else None
    first = {case.op: case for case in reversed(cases)}
    return [Item(name, registry[name], first[name], shape) for name in dict.fromkeys(case.op for case in cases)]


def _load_history(board: Board, baseline: Optional[str]) -> None:
    from npubench.store.history import History

    board.history = History.load(baseline)


def _repaint(screen: terminal.Terminal, session: Session) -> None:
    drawing = frame.draw(session.snapshot(), *screen.size())
    session.scroll_limit = drawing.scroll_limit
    screen.draw(drawing.lines)
