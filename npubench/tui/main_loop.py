"""Reads keys and repaints, until the user quits."""

import contextlib
import time
from collections import deque
from dataclasses import replace
from typing import Deque, Optional

from npubench.engine.sweep import opened
from npubench.model.request import Request
from npubench.operators.loader import Registry
from npubench.tui import frame
from npubench.tui.background_task import Answers
from npubench.tui.keys import QUIT_KEYS
from npubench.tui.operator_list import OperatorList
from npubench.tui.session import Session
from npubench.tui.snapshot import Snapshot
from npubench.tui.state import ScreenState
from npubench.tui.terminal import Terminal

_REPAINT_S = 0.2
_BUSY_WAIT_S, _IDLE_WAIT_S = 0.05, 0.125  # between two looks for results and saved files


def run(screen: Terminal, first: Snapshot, request: Request, registry: Registry) -> Optional[str]:
    """Returns the results file, if anything ran."""
    keys: Deque[str] = deque()
    reading: Answers[OperatorList] = Answers()
    while not (operator_list := reading.get(OperatorList, lambda: OperatorList(request, registry), _BUSY_WAIT_S)):
        screen.draw(
            frame.draw(replace(first, state=ScreenState(message="reading the operators...")), *screen.size()).lines
        )
        keys += screen.keys(_BUSY_WAIT_S)
        if keys and keys[0] in QUIT_KEYS:
            return None
    with opened(request, registry) as sweep, contextlib.closing(Session(sweep, operator_list)) as session:
        painted_at, has_clock = 0.0, True
        while not session.state.is_over:
            has_news = session.advance() or bool(keys)
            while keys:
                session.press(keys.popleft())
            size = screen.size()
            if has_news or screen.is_blank or (has_clock and time.monotonic() - painted_at >= _REPAINT_S):
                painted_at, snapshot = time.monotonic(), session.snapshot()
                drawing = frame.draw(snapshot, *size)
                screen.draw(drawing.lines)
                session.state.scroll_limit = drawing.scroll_limit
                has_clock = session.is_busy or any(pane.age_s is not None for pane in snapshot.panes.values())
            if not session.state.is_over:
                keys += screen.keys(_BUSY_WAIT_S if session.is_busy else _IDLE_WAIT_S)
    return sweep.results.path if session.board.records else None
