"""The keys."""

from npubench.tui.keys import BINDINGS
from npubench.tui.lines import Drawing, Style, plain, scrolled
from npubench.tui.snapshot import Snapshot

_ADVICE = (
    "PASS means that every element was checked. ESTIMATE means that nothing ran.",
    "Ticks are not microseconds: compare each side with its own last run.",
)


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    body = [[(f" {binding.label:<9}", Style.BOLD), (binding.meaning, Style.PLAIN)] for binding in BINDINGS]
    body += [plain(""), *(plain(f" {sentence}", Style.DIM) for sentence in _ADVICE)]
    return scrolled([plain(" Help: keys", Style.BOLD)], body, snapshot.scroll, height)
