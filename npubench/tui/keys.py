"""The key bindings, and the help view that shows them."""

from dataclasses import dataclass
from typing import Tuple

from npubench.tui.lines import Drawing, Style, plain, scrolled
from npubench.tui.snapshot import Snapshot


@dataclass(frozen=True)
class Binding:
    keys: Tuple[str, ...]
    action: str  # a method of Session
    label: str
    meaning: str
    steps: Tuple[int, ...] = ()  # the action's argument for each key, if it takes one


QUIT_KEYS = ("q", "escape")
_SCROLL_KEYS = {"up": -1, "down": 1, "k": -1, "j": 1, "page-up": -10, "page-down": 10, "home": -(10**6), "end": 10**6}
BINDINGS = (
    Binding(("left", "right", "h", "l"), "move", "←/→ h/l", "previous or next operator; resting runs it", (-1, 1) * 2),
    Binding(("/",), "ask_name", "/", "jump to an operator by name"),
    Binding(("r",), "rerun", "r", "run both sides again; saving a file runs its side by itself"),
    Binding(("x",), "cancel", "x", "cancel this case, or else all that is running and queued"),
    Binding(("d",), "next_dtype", "d", "next dtype of this operator"),
    Binding(("+", "=", "-", "_"), "resize", "+/-", "larger or smaller size", (1, 1, -1, -1)),
    Binding((":",), "ask_case", ":", "type a size and attributes, such as 78x250 epsilon=1e-5"),
    Binding(("i",), "next_inputs", "i", "next inputs: random, edge, all"),
    Binding(("v",), "next_variant", "v", "next variant of the kernel"),
    Binding(("V",), "run_variants", "V", "run all variants, and rank them"),
    Binding(("tab", "shift-tab"), "next_view", "Tab", "next view: Panes, Overview, Values, Scaling, Log", (1, -1)),
    Binding((*_SCROLL_KEYS,), "scroll", "↑/↓ k/j", "scroll; also PgUp, PgDn, Home and End", (*_SCROLL_KEYS.values(),)),
    Binding(("a",), "run_all", "a", "run all operators in the background"),
    Binding(("enter",), "open", "Enter", "open the operator that is chosen in the overview"),
    Binding(("s",), "run_sizes", "s", "run the given sizes, or else 1K to 1M, for the scaling view"),
    Binding(("b",), "rebuild", "b", "rebuild and install the custom package, then rerun"),
    Binding(("e",), "export", "e", "export a report of this session to the current folder"),
    Binding(("?",), "toggle_help", "?", "this help"),
    Binding(QUIT_KEYS, "quit", "q Esc", "quit"),
)
_ADVICE = (
    "PASS means that every element was checked. ESTIMATE means that nothing ran.",
    "STALE means that the installed package differs from your sources: press b.",
    "Ticks are not microseconds: compare each side with its own last run.",
)


def draw_help(snapshot: Snapshot, width: int, height: int) -> Drawing:
    body = [[(f" {binding.label:<9}", Style.BOLD), (binding.meaning, Style.PLAIN)] for binding in BINDINGS]
    body += [plain(""), *(plain(f" {sentence}", Style.DIM) for sentence in _ADVICE)]
    return scrolled([plain(" Help: keys", Style.BOLD)], body, snapshot.scroll, height)
