"""The key bindings. The session and the help view both read this table."""

from dataclasses import dataclass
from typing import Tuple


@dataclass(frozen=True)
class Binding:
    keys: Tuple[str, ...]
    action: str  # a method of Session
    steps: Tuple[int, ...]  # its argument, one for each key; empty if it takes none
    label: str
    meaning: str


BINDINGS = (
    Binding(
        ("left", "right", "h", "l"),
        "move",
        (-1, 1, -1, 1),
        "←/→ h/l",
        "previous or next operator; resting on one runs it",
    ),
    Binding(("/",), "start_search", (), "/", "jump to an operator by name"),
    Binding(("r",), "rerun", (), "r", "run both sides again"),
    Binding(("x",), "cancel", (), "x", "cancel this case, or else all that is running and queued"),
    Binding(("d",), "next_dtype", (), "d", "next dtype"),
    Binding(("+", "=", "-", "_"), "resize", (1, 1, -1, -1), "+/-", "larger or smaller size"),
    Binding(("i",), "next_inputs", (), "i", "next inputs: random, edge, all"),
    Binding(("tab", "shift-tab"), "next_view", (1, -1), "Tab", "next view: Panes, Overview, Values, Scaling, Log"),
    Binding(
        ("up", "down", "k", "j", "page-up", "page-down", "home", "end"),
        "scroll",
        (-1, 1, -1, 1, -10, 10, -(10**6), 10**6),
        "↑/↓ k/j",
        "scroll; also PgUp, PgDn, Home and End",
    ),
    Binding(("a",), "run_all", (), "a", "run all operators in the background"),
    Binding(("enter",), "open", (), "Enter", "open the operator that is chosen in the overview"),
    Binding(("s",), "run_sizes", (), "s", "run this operator at sizes from 1K to 1M, for the scaling view"),
    Binding(("b",), "rebuild", (), "b", "rebuild and install the custom package, then rerun"),
    Binding(("e",), "export", (), "e", "export a report of this session to the current folder"),
    Binding(("?",), "toggle_help", (), "?", "this help"),
    Binding(("q", "escape"), "quit", (), "q Esc", "quit"),
)
