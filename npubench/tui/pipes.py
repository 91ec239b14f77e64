"""The cycle model's picture of the busiest core: when each of its pipes works, and what that costs."""

from typing import List

from npubench.model.kernel_figures import Model
from npubench.reports import model_words
from npubench.reports.shades import shaded
from npubench.tui.lines import Drawing, Line, Style, dimmed, indented, plain, scrolled, wrapped
from npubench.tui.snapshot import Snapshot

_JOBS = {"MTE2": "copy in", "V": "vector", "MTE3": "copy out", "S": "scalar"}
_LABEL_CELLS = len("MTE3 copy out 100% ")


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    pane = snapshot.panes["npu"]
    result, cells = pane.result, width - 2
    if not (result and result.work):
        said = "The pipes are modelled when an Ascend C kernel has run with --npu cpu."
        return Drawing([plain(""), *indented(wrapped(said, cells, Style.DIM))])
    lines = [plain("")]
    if result.model:
        lines += [*timeline(result.model, cells), plain("")]
    for sentence in model_words.sentences(result):
        lines += wrapped(sentence[0].upper() + sentence[1:], cells)
    return scrolled([], indented(lines if pane.current else dimmed(lines)), snapshot.state.scroll, height)


def timeline(model: Model, width: int) -> List[Line]:
    cells = width - _LABEL_CELLS - 2
    lines = [[("── ", Style.DIM), ("NPU pipes of the busiest core (model)", Style.NPU)]]
    for pipe, percents in model.timeline.items():
        label = f"{pipe:<4} {_JOBS.get(pipe, ''):<8} {model.pipes.get(pipe, 0):>4.0%} "
        drawn = shaded([percent / 100 for percent in percents], cells)
        lines.append([(label, Style.PLAIN), ("│", Style.DIM), (drawn, Style.NPU), ("│", Style.DIM)])
    return [*lines, plain(" " * _LABEL_CELLS + "0" + f"{model.cycles:,} cycles".rjust(cells + 1), Style.DIM)]
