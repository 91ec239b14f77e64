"""The key bindings, and the hints and the help view that show them."""

from dataclasses import dataclass
from typing import Collection, Tuple

from npubench.tui.lines import Drawing, Style, plain, scrolled
from npubench.tui.snapshot import Snapshot
from npubench.tui.state import TABS, View


@dataclass(frozen=True)
class Binding:
    keys: Tuple[str, ...]
    action: str  # a method of Session
    label: str
    meaning: str
    steps: Tuple[int, ...] = ()  # the action's argument for each key, if it takes one
    hint: str = ""  # a word for the foot line
    hinted_in: Collection[View] = ()


QUIT_KEYS = ("q", "escape")
_SCROLL_KEYS = {"up": -1, "down": 1, "k": -1, "j": 1, "page-up": -10, "page-down": 10, "home": -(10**6), "end": 10**6}
_OF_ONE_OPERATOR = [view for view in TABS if view is not View.OVERVIEW]
BINDINGS = (
    Binding(
        ("left", "right", "h", "l"),
        "move",
        "←/→ h/l",
        "previous or next operator; resting runs it",
        steps=(-1, 1, -1, 1),
        hint="op",
        hinted_in=_OF_ONE_OPERATOR,
    ),
    Binding(
        tuple(_SCROLL_KEYS),
        "scroll",
        "↑/↓ k/j",
        "scroll; also PgUp, PgDn, Home and End",
        steps=tuple(_SCROLL_KEYS.values()),
        hint="scroll",
        hinted_in=[View.OVERVIEW, View.VALUES, View.LOG, View.HELP],
    ),
    Binding(("/",), "ask_name", "/", "jump to an operator by name"),
    Binding(
        ("r",),
        "rerun",
        "r",
        "run both sides again; saving a file runs its side by itself",
        hint="rerun",
        hinted_in=[View.PANES, View.VALUES],
    ),
    Binding(
        ("enter",),
        "open",
        "Enter",
        "open the operator that is chosen in the overview",
        hint="open",
        hinted_in=[View.OVERVIEW],
    ),
    Binding(("a",), "run_all", "a", "run all operators in the background", hint="run all", hinted_in=[View.OVERVIEW]),
    Binding(
        ("x",),
        "cancel",
        "x",
        "cancel this case, or else all that is running and queued",
        hint="cancel",
        hinted_in=[View.OVERVIEW],
    ),
    Binding(
        ("s",),
        "run_sizes",
        "s",
        "run the given sizes, or else 1K to 1M, for the scaling view",
        hint="run sizes",
        hinted_in=[View.SCALING],
    ),
    Binding(("d",), "next_dtype", "d", "next dtype of this operator", hint="dtype", hinted_in=[View.PANES]),
    Binding(
        ("+", "=", "-", "_"),
        "resize",
        "+/-",
        "larger or smaller size",
        steps=(1, 1, -1, -1),
        hint="size",
        hinted_in=[View.PANES, View.SCALING],
    ),
    Binding(
        (":",),
        "ask_case",
        ":",
        "type a size and attributes, such as 78x250 epsilon=1e-5",
        hint="type",
        hinted_in=[View.SCALING],
    ),
    Binding(("i",), "next_inputs", "i", "next inputs: random, edge, all", hint="inputs", hinted_in=[View.VALUES]),
    Binding(("v",), "next_variant", "v", "next variant of the kernel", hint="variant", hinted_in=[View.PANES]),
    Binding(("V",), "run_variants", "V", "run all variants, and rank them"),
    Binding(("b",), "rebuild", "b", "rebuild and install the custom package, then rerun"),
    Binding(("e",), "export", "e", "export a report of this session to the current folder"),
    Binding(
        ("tab", "shift-tab"),
        "next_view",
        "Tab",
        f"next view: {', '.join(tab.value for tab in TABS)}",
        steps=(1, -1),
        hint="view",
        hinted_in=TABS,
    ),
    Binding(("?",), "toggle_help", "?", "show or hide this help", hint="help", hinted_in=list(View)),
    Binding(QUIT_KEYS, "quit", "q", "quit; so does Esc", hint="quit", hinted_in=list(View)),
)
_ADVICE = (
    "PASS means that every element was checked. ESTIMATE means that nothing ran.",
    "STALE means that the installed package differs from your sources: press b.",
    "Ticks are not microseconds: compare each side with its own last run.",
)


def hints(view: View) -> str:
    """For the foot line."""
    return "  ".join(f"{binding.label} {binding.hint}" for binding in BINDINGS if view in binding.hinted_in)


def draw_help(snapshot: Snapshot, width: int, height: int) -> Drawing:
    body = [[(f" {binding.label:<9}", Style.BOLD), (binding.meaning, Style.PLAIN)] for binding in BINDINGS]
    body += [plain(""), *(plain(f" {sentence}", Style.DIM) for sentence in _ADVICE)]
    return scrolled([plain(" Help: keys", Style.BOLD)], body, snapshot.state.scroll, height)
