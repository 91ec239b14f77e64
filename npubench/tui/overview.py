"""Every operator, with both statuses, its errors, and its times as bars."""

from npubench.model.records import SIDES
from npubench.tui.bars import bar_rows
from npubench.tui.lines import Drawing, Style, plain
from npubench.tui.snapshot import Snapshot


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    """The snapshot holds the rows around the chosen one."""
    chosen = snapshot.selected - snapshot.first_row
    head, body = bar_rows(snapshot, width, chosen, logarithmic=False)
    results = (snapshot.panes[side].result for side in SIDES)
    reasons = [plain(f" {result.reason}", Style.BAD) for result in results if result and result.reason]
    room = height - len(head) - len(reasons)
    first = max(min(chosen - room // 2, len(body) - room), 0)
    return Drawing([*head, *body[first : first + room], *reasons])
