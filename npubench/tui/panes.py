"""The main view: the two sides next to each other, and the comparison below them."""

from itertools import zip_longest
from typing import List, Optional, Tuple

from npubench.backends.ascend import simulator_time
from npubench.model.records import SideResult
from npubench.model.status import SIDES, Flag, Measure, Status
from npubench.profiling.cost import cost_of
from npubench.reports import figures, model_words
from npubench.system import text_width
from npubench.tui import details
from npubench.tui.lines import SIDE_STYLES, Drawing, Line, Style, fit, indented, path_line, plain, status_style, wrapped
from npubench.tui.snapshot import Pane, Snapshot

Field = Tuple[str, str, Style]
_FEWEST_ROWS, _MOST_CALL_ROWS, _LABEL_CELLS = 8, 2, 12
_MOST_ROWS_A_FIGURE = 3
_QUALIFYING_FLAGS = (Flag.BUILT_IN, Flag.OLD_KERNEL)  # they say whose kernel the status is about


def draw(snapshot: Snapshot, width: int, height: int) -> Drawing:
    if snapshot.problem:
        return Drawing([plain(""), *indented(wrapped(snapshot.problem, width - 2, Style.NOTICE))])
    call = indented(wrapped(figures.call(snapshot.call), width - 2)[:_MOST_CALL_ROWS]) if snapshot.call else []
    widths = dict(zip(SIDES, ((width - 3) // 2, (width - 2) // 2)))
    comparison = _comparison(snapshot, width)
    columns = [_pane(snapshot.panes[side], snapshot.now, widths[side] - 2) for side in SIDES]
    rows = list(zip_longest(*columns, fillvalue=plain("")))
    room = max(height - len(call) - len(comparison) - 2, 1)
    limit = max(len(rows) - room, 0)
    rows += [(plain(""), plain(""))] * (_FEWEST_ROWS - len(rows))

    top: Line = []
    for side, corner in zip(SIDES, "┌┬"):
        title = _split_title(snapshot.panes[side].title, widths[side] - 2)[0]
        lead = "─ " if text_width.width(title) + 3 <= widths[side] else " "
        rest = " ".ljust(widths[side] - len(lead) - text_width.width(title), "─")
        top += [(corner + lead, Style.DIM), (title, SIDE_STYLES[side]), (rest, Style.DIM)]
    lines = [*call, [*top, ("┐", Style.DIM)]]
    for left, right in rows[min(snapshot.state.scroll, limit) :][:room]:
        edge = ("│ ", Style.DIM)
        lines.append([edge, *fit(left, widths["npu"] - 1), edge, *fit(right, widths["cuda"] - 1), ("│", Style.DIM)])
    more = "─ ↓ more " if snapshot.state.scroll < limit else ""
    lines += [plain(f"└{more.ljust(widths['npu'], '─')}┴{'─' * widths['cuda']}┘", Style.DIM), *comparison]
    return Drawing(lines + details.below_panes(snapshot, width, height - len(lines)), limit)


def _split_title(title: str, width: int) -> Tuple[str, str]:
    """A title that is too long for the frame goes on inside the pane, since it says what ran."""
    title = text_width.printable(title)
    head = next(iter(text_width.wrap(title, width)), "")
    if head != title:
        head = head[: max(head.rfind(", "), head.rfind(" (") if head.count("(") > head.count(")") else 0, 0) or None]
    return head.rstrip(","), title[len(head) :].lstrip(", ")


def _pane(pane: Pane, now: float, width: int) -> List[Line]:
    fields: List[Field] = []
    if pane.busy and pane.busy.stage:
        fields.append(("Status", f"⏳ Running... {now - pane.busy.started:.1f} s", Style.NOTICE))
        fields.append(("Stage", ", ".join(filter(None, (pane.busy.stage, pane.busy.detail))), Style.PLAIN))
    elif pane.busy:
        fields.append(("Status", f"Queued behind {pane.busy.detail}" if pane.busy.detail else "Queued", Style.NOTICE))
    elif pane.is_cancelled:
        fields.append(("Status", Status.CANCELLED.value, Style.NOTICE))
    elif pane.is_outdated:
        fields.append(("Status", "out of date: it runs next", Style.NOTICE))
    elif not pane.result:
        fields.append(("Status", "not run yet", Style.DIM))
    if pane.current:
        fields += _fields(pane.current, width)
    elif pane.result:
        before = f"{pane.result.status.value}, {simulator_time.duration(pane.age_s or 0)} ago"
        fields.append(("Before", before, Style.DIM))
        fields += [(label, text, Style.DIM) for label, text, _ in _fields(pane.result, width)[1:]]
    lines = wrapped(_split_title(pane.title, width)[1], width, Style.NOTICE)
    label_cells = max(len("Latency"), *(len(label) for label, _, _ in fields))
    for label, text, style in fields:
        for number, part in enumerate(text_width.wrap(text_width.printable(text), width - label_cells - 2)):
            head = f"{label:<{label_cells}}: " if label and not number else " " * (label_cells + 2)
            lines.append([(head, Style.DIM if style is Style.DIM else Style.PLAIN), (part, style)])
    return lines


def _fields(result: SideResult, width: int) -> List[Field]:
    def first_values(values: Tuple[float, ...]) -> str:
        return next(iter(text_width.wrap(figures.values(values), width - len("Expected: "))), "").rstrip(",")

    work, estimate, style = result.work, result.estimate, status_style(result.status)
    status = [result.status.value, *(flag.value for flag in result.flags if flag in _QUALIFYING_FLAGS)]
    if estimate or result.status is Status.STALE:
        status.append("nothing ran" if estimate else "press b to rebuild")
    ticks = f" (kernel {result.kernel_ticks:,})" if result.kernel_ticks else ""
    marks = [flag.value for flag in result.flags if flag not in (*_QUALIFYING_FLAGS, Flag.ON_CPU)]
    took = ", ".join([figures.microseconds(result.time_us or 0) + figures.spread(result), *marks])
    is_on_device = result.measure is Measure.DEVICE_TIME
    flushed = f", {result.flushed:,} flushed" if result.flushed else ""
    texts = {
        "Kernel": figures.kernel(result),
        "Model": model_words.cycles(result),
        "In": work and model_words.bytes_in(work),
        "Out": work and model_words.bytes_out(work),
        "Work": work and model_words.operations(work),
        "Cores": work and model_words.cores(work),
        "Time": figures.estimated_time(result) if estimate else is_on_device and result.spread is not None and took,
        "Range": estimate and estimate.high_us and not estimate.range_only and figures.estimate_range(estimate),
        "Moved": estimate and estimate.traffic_bytes and figures.size_bytes(estimate.traffic_bytes),
        "Bound": estimate and estimate.bound + ("" if estimate.high_us else ", or the compute, whose cost is unknown"),
        "Basis": estimate and estimate.range_only and "no card was measured below 4 MB",
        "Latency": is_on_device and result.latency_us and figures.microseconds(result.latency_us),
        "Wall": not estimate and result.wall_s is not None and f"{result.wall_s:.{1 + (result.wall_s < 1)}f} s",
        "Ticks": (result.ticks or ticks) and f"{figures.count(result.ticks) or 'no total'}{ticks}",
        "SimTime": result.sim_time_ms and f"{result.sim_time_ms:,.0f} ms (host time)",
        "VF": result.vf_cycles and f"{result.vf_cycles:,} cycles",
        "Pipes": figures.pipes(result.pipes),
        "Memory": figures.bandwidth(result),
        "Error": figures.error(result) and figures.error(result) + flushed,
        "Differs": figures.differences(result),
        "Output": first_values(result.outputs),
        "Expected": first_values(result.expected),
        "Trace": result.trace,
        "Host": figures.host_time(result) and f"{figures.host_time(result)} on the CPU",
    }
    fields = [("Status", ", ".join(status), style), ("Reason", result.reason or "", style)]
    fields += [(label, str(text), Style.PLAIN) for label, text in texts.items() if text]
    fields += [("" if number else "Prints", line, Style.PLAIN) for number, line in enumerate(result.prints)]
    fields += [("Note", note, Style.NOTICE) for note in result.notes]
    return fields + [("Hint", hint, Style.PLAIN) for hint in model_words.hints(result.model) if result.status.is_timed]


def _comparison(snapshot: Snapshot, width: int) -> List[Line]:
    npu, cuda = (snapshot.panes[side] for side in SIDES)
    texts = [
        (*_figure(side, pane.result, pane.change), pane.age_s is not None)
        for side, pane in snapshot.panes.items()
        if pane.result and (pane.result.estimate or cost_of(pane.result))
    ]
    is_previous = npu.age_s is not None or cuda.age_s is not None
    if snapshot.agreement:
        texts.append(("Agreement", figures.agreement(snapshot.agreement), is_previous))
    elif all(pane.current and pane.current.status.is_checked for pane in (npu, cuda)):
        texts.append(("Agreement", "press r to compare both outputs of one run", False))
    texts += [
        (f"{side.upper()} ranking", one.ranking.line, False) for side, one in snapshot.panes.items() if one.ranking
    ]
    cells = width - _LABEL_CELLS - 5
    lines = [plain(" ── Comparison ──", Style.BOLD)] if texts else []
    for label, text, is_previous in texts:
        said = f"{text} (previous run)" if text and is_previous else text or "-"
        for number, part in enumerate(text_width.wrap(text_width.printable(said), cells)[:_MOST_ROWS_A_FIGURE]):
            head = " " * (_LABEL_CELLS + 2) if number else f"{label:<{_LABEL_CELLS}} :"
            lines.append(plain(f" {head} {part}", Style.DIM if is_previous else Style.PLAIN))
    for side, pane in snapshot.panes.items():
        if pane.current and pane.current.log and pane.current.status.is_bad:
            lines.append(plain(f" {side.upper() + ' log':<{_LABEL_CELLS}} : {path_line(pane.current.log, cells)}"))
    return lines


def _figure(side: str, result: SideResult, change: str) -> Tuple[str, Optional[str]]:
    """With its label."""
    name = side.upper()
    if result.estimate:
        return f"{name} estimate", f"{figures.estimated_time(result)}; nothing ran, so there are no ticks"
    if result.measure is Measure.DEVICE_TIME:
        return f"{name} latency", _latency(result, change)
    return f"{name} {figures.side_unit(result)}", _count(result, change)


def _count(result: SideResult, change: str) -> Optional[str]:
    cost = cost_of(result)
    if not cost:
        return None
    whose = "of the installed kernel" if result.status is Status.STALE else ""
    modelled = figures.modelled_time(result)
    parts = figures.count(cost.value) + cost.figure.qualifier, whose, change
    return ", ".join(filter(None, parts)) + (f" ({modelled})" if modelled else "")


def _latency(result: SideResult, change: str) -> Optional[str]:
    if not result.latency_us:
        return None
    lead = "; kernel " if result.spread is not None else ", "
    return figures.microseconds(result.latency_us) + (lead + change if change else "")
