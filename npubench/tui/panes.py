"""The main view: the two sides next to each other, and the comparison below them."""

from itertools import zip_longest
from typing import List, Optional, Tuple

from npubench.backends.ascend import simulator_time
from npubench.model.records import SIDES, Flag, SideResult, Status
from npubench.reports import figures
from npubench.system import text_width
from npubench.tui.lines import SIDE_STYLES, Drawing, Line, Style, fit, plain, status_style, wrapped
from npubench.tui.snapshot import Pane, Snapshot

Field = Tuple[str, str, Style]
_FEWEST_ROWS = 8


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    if snapshot.problem:
        return Drawing([plain(""), *wrapped(snapshot.problem, width, Style.NOTICE)])
    widths = dict(zip(SIDES, ((width - 3) // 2, (width - 2) // 2)))
    comparison = _comparison(snapshot, width)
    columns = [_pane(snapshot.panes[side], snapshot.now, widths[side] - 2) for side in SIDES]
    rows = list(zip_longest(*columns, fillvalue=plain("")))
    room = height - len(comparison) - 2
    limit = max(len(rows) - room, 0)
    rows = (rows + [(plain(""), plain(""))] * _FEWEST_ROWS)[: max(len(rows), _FEWEST_ROWS)][
        min(snapshot.scroll, limit) :
    ][:room]

    top: Line = []
    for side, corner in zip(SIDES, "┌┬"):
        title = text_width.clip(_split_title(snapshot.panes[side].title, widths[side] - 2)[0], widths[side] - 2)
        lead = "─ " if text_width.width(title) + 3 <= widths[side] else " "
        rest = " ".ljust(widths[side] - len(lead) - text_width.width(title), "─")
        top += [(corner + lead, Style.DIM), (title, SIDE_STYLES[side]), (rest, Style.DIM)]
    lines = [[*top, ("┐", Style.DIM)]]
    for left, right in rows:
        edge = ("│ ", Style.DIM)
        lines.append([edge, *fit(left, widths["npu"] - 1), edge, *fit(right, widths["cuda"] - 1), ("│", Style.DIM)])
    more = "─ ↓ more " if snapshot.scroll < limit else ""
    lines.append(plain(f"└{more.ljust(widths['npu'], '─')}┴{'─' * widths['cuda']}┘", Style.DIM))
    return Drawing(lines + comparison, limit)


def _split_title(title: str, width: int) -> Tuple[str, str]:
    """A title that is too long for the frame goes on inside the pane, since it says what ran."""
    title = text_width.printable(title)
    cut = max(title.find("), ") + 1, 0) or title.find(" (")
    return (title, "") if text_width.width(title) <= width or cut < 0 else (title[:cut], title[cut:].lstrip(", "))


def _pane(pane: Pane, now: float, width: int) -> List[Line]:
    fields: List[Field] = []
    if pane.busy and pane.busy.stage:
        fields.append(("Status", f"⏳ Running... {now - pane.busy.started:.1f} s", Style.NOTICE))
        fields.append(("Stage", ", ".join(filter(None, (pane.busy.stage, pane.busy.detail))), Style.PLAIN))
    elif pane.busy:
        fields.append(("Status", f"Queued behind {pane.busy.detail}" if pane.busy.detail else "Queued", Style.NOTICE))
    elif pane.is_cancelled:
        fields.append(("Status", Status.CANCELLED.value, Style.NOTICE))
    elif not pane.result:
        fields.append(("Status", "not run yet", Style.DIM))
    if pane.result and pane.age_s is None:
        fields += _fields(pane.result)
    elif pane.result:
        fields.append(
            ("Before", f"{pane.result.status.value}, {simulator_time.duration(pane.age_s or 0)} ago", Style.DIM)
        )
        fields += [(label, text, Style.DIM) for label, text, _ in _fields(pane.result)[1:]]
    lines = wrapped(_split_title(pane.title, width)[1], width, Style.NOTICE)
    label_cells = max(len("Latency"), *(len(label) for label, _, _ in fields))
    for label, text, style in fields:
        parts = text_width.wrap(text_width.printable(text), width - label_cells - 2)
        if label in ("Output", "Expected") and len(parts) > 1:
            parts = [parts[0].rstrip(",")]
        for number, part in enumerate(parts):
            head = " " * (label_cells + 2) if number else f"{label:<{label_cells}}: "
            lines.append([(head, Style.DIM if style is Style.DIM else Style.PLAIN), (part, style)])
    return lines


def _fields(result: SideResult) -> List[Field]:
    estimate, is_old = result.estimate, Flag.OLD_KERNEL in result.flags
    status = result.status.value + (", nothing ran" if estimate else ", of the old kernel" if is_old else "")
    kernel = f" (kernel {result.kernel_ticks:,})" if result.kernel_ticks else ""
    texts = {
        "Time": estimate and figures.estimated_time(result),
        "Range": estimate and estimate.high_us and not estimate.range_only and figures.estimate_range(estimate),
        "Bound": estimate
        and estimate.bound + ("" if estimate.high_us else ", or the vector unit, whose cost is unknown"),
        "Basis": estimate and estimate.range_only and "no card was measured below 4 MB",
        "Wall": not estimate and result.wall_s is not None and f"{result.wall_s:.{1 + (result.wall_s < 1)}f} s",
        "Ticks": (result.ticks or kernel) and f"{figures.count(result.ticks) or 'no total'}{kernel}",
        "SimTime": result.sim_time_ms and f"{result.sim_time_ms:,.0f} ms (host time)",
        "Latency": result.latency_us
        and figures.microseconds(result.latency_us) + (" on the CPU" * (result.backend == "cpu")),
        "Kernel": result.spread is not None and _kernel_time(result),
        "Memory": result.gb_per_s and figures.bandwidth(result),
        "Error": result.max_ulp is not None and f"at most {figures.count(result.max_ulp)} ULP",
        "Differs": figures.differences(result),
        "Output": figures.values(result.outputs),
        "Expected": figures.values(result.expected),
    }
    fields = [("Status", status, status_style(result.status))]
    fields += [("Reason", result.reason, status_style(result.status))] if result.reason else []
    fields += [(label, str(text), Style.PLAIN) for label, text in texts.items() if text]
    fields += [("Note", note, Style.NOTICE) for note in result.notes]
    return fields + ([("Log", result.log, Style.PLAIN)] if result.log and result.status.is_bad else [])


def _kernel_time(result: SideResult) -> str:
    return ", ".join([f"{figures.microseconds(result.time_us or 0)} ±{result.spread:.0%}", *figures.flags(result)])


def _comparison(snapshot: Snapshot, width: int) -> List[Line]:
    npu, cuda = (snapshot.panes[side] for side in SIDES)
    is_stale = npu.age_s is not None or cuda.age_s is not None
    texts = (
        (
            "NPU estimate" if npu.result and npu.result.estimate else "NPU ticks",
            _npu_figure(npu),
            npu.age_s is not None,
        ),
        ("CUDA latency", _cuda_figure(cuda), cuda.age_s is not None),
        (
            "Agreement",
            figures.agreement(snapshot.agreement) if snapshot.agreement else _no_agreement(npu, cuda),
            is_stale,
        ),
    )
    lines = [plain(" ── Comparison ──", Style.BOLD)]
    for label, text, is_previous in texts:
        said = f"{text} (previous run)" if text and is_previous else text or "-"
        for number, part in enumerate(text_width.wrap(said, width - 17)):
            lines.append(
                plain(
                    f" {'' if number else label:<12} {' ' if number else ':'} {part}",
                    Style.DIM if is_previous else Style.PLAIN,
                )
            )
    return lines


def _npu_figure(pane: Pane) -> Optional[str]:
    result = pane.result
    if result and result.estimate:
        return f"{figures.estimated_time(result)}; nothing ran, so there are no ticks"
    if not result or not (result.kernel_ticks or result.ticks):
        return None
    ticks = f"{result.kernel_ticks:,}" if result.kernel_ticks else f"{result.ticks:,} in all"
    modelled = figures.modelled_time(result)
    return ", ".join(filter(None, (ticks, pane.change))) + (f" ({modelled})" if modelled else "")


def _cuda_figure(pane: Pane) -> Optional[str]:
    result = pane.result
    if not result or not result.latency_us:
        return None
    change = pane.change and ("; kernel " if result.spread is not None else ", ") + pane.change
    return figures.microseconds(result.latency_us) + " on the CPU" * (result.backend == "cpu") + change


def _no_agreement(npu: Pane, cuda: Pane) -> Optional[str]:
    if npu.result and npu.result.estimate:
        return "none, because the estimate computes no values"
    if npu.result and cuda.result and not (npu.result.status.is_checked and cuda.result.status.is_checked):
        return "none, because it takes two checked outputs"
    return None
