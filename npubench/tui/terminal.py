"""The one file that calls curses."""

import contextlib
import curses
import os
import select
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from npubench.system import text_width
from npubench.tui import keyboard
from npubench.tui.lines import Line, Style

_ESCAPE_DELAY_S = 0.06
_COLOURS = {
    Style.GOOD: curses.COLOR_GREEN,
    Style.BAD: curses.COLOR_RED,
    Style.NOTICE: curses.COLOR_YELLOW,
    Style.NPU: curses.COLOR_MAGENTA,
    Style.CUDA: curses.COLOR_CYAN,
}


def is_capable() -> bool:
    """Whether there is a terminal that can place its cursor."""
    try:
        if os.isatty(0) and os.isatty(1) and os.environ.get("TERM"):
            curses.setupterm()
            return bool(curses.tigetstr("cup"))
    except curses.error:
        pass
    return False


class Terminal:
    def __init__(self, window: "curses.window", has_symbols: bool, is_unicode: bool) -> None:
        self._window = window
        self._convert = str if has_symbols else text_width.plain_symbols if is_unicode else text_width.to_ascii
        self._size = (0, 0)
        self._shown: Sequence[Line] = ()
        self._attributes: Dict[Style, int] = {
            **dict.fromkeys((Style.BOLD, Style.GOOD, Style.BAD, Style.NPU, Style.CUDA), curses.A_BOLD),
            Style.DIM: curses.A_DIM,
            Style.CHOSEN: curses.A_REVERSE,
        }
        with contextlib.suppress(curses.error):
            curses.curs_set(0)
        with contextlib.suppress(curses.error):
            if not os.environ.get("NO_COLOR"):
                curses.start_color()
                curses.use_default_colors()
                for pair, (style, colour) in enumerate(_COLOURS.items(), 1):
                    curses.init_pair(pair, colour, -1)
                    self._attributes[style] = self._attributes.get(style, 0) | curses.color_pair(pair)

    def size(self) -> Tuple[int, int]:
        """Columns and rows."""
        try:
            columns, rows = os.get_terminal_size(1)
        except OSError:
            raise KeyboardInterrupt from None  # the terminal has gone
        size = (columns or 80, rows or 24)
        if size != self._size:
            with contextlib.suppress(curses.error):
                curses.resize_term(size[1], size[0])
            self._window.clear()
            self._size, self._shown = size, ()
        return size

    @property
    def is_blank(self) -> bool:
        return not self._shown

    def draw(self, lines: Sequence[Line]) -> None:
        for row, line in enumerate(lines):
            if row < len(self._shown) and line == self._shown[row]:
                continue
            column = 0
            for text, style in line:
                # The bottom-right cell always raises, and so does any cell during a resize.
                with contextlib.suppress(curses.error, UnicodeError):
                    self._window.addstr(row, column, self._convert(text), self._attributes.get(style, 0))
                column += text_width.width(text)
        self._shown = lines
        with contextlib.suppress(curses.error):
            self._window.refresh()

    def keys(self, wait_s: float) -> List[str]:
        data = self._read(wait_s) or b""
        while keyboard.may_continue(data) and (more := self._read(_ESCAPE_DELAY_S)):
            data += more
        return keyboard.key_names(data)

    def _read(self, wait_s: float) -> Optional[bytes]:
        if not select.select([0], [], [], wait_s)[0]:
            return None
        with contextlib.suppress(OSError):
            if data := os.read(0, 4096):
                return data
        raise KeyboardInterrupt  # the terminal has gone


@contextlib.contextmanager
def opened(has_symbols: bool, is_unicode: bool) -> Iterator[Terminal]:
    for name in ("COLUMNS", "LINES"):  # after a resize, curses would go back to the size that these give
        os.environ.pop(name, None)
    try:
        window = curses.initscr()
        curses.noecho()
        curses.cbreak()
        yield Terminal(window, has_symbols, is_unicode)
    finally:
        with contextlib.suppress(curses.error):
            curses.endwin()
