"""The report of a single case: a few lines, within 100 columns where the words allow."""

import re
import textwrap
from typing import Iterator, List

from npubench.backends.table import is_off
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Measure
from npubench.reports import figures
from npubench.reports.document import Section
from npubench.reports.elements import wrong_elements
from npubench.reports.tables import as_lines, text_of

_COLUMNS = 100
_INDENT = " " * 6
_KEPT_SPACE = "\0"  # printable text has none of its own
_MOST_ELEMENTS = 3


def section(record: Record) -> Section:
    call = figures.call(record.call) if record.call else ""
    lines = wrapped(": ".join(filter(None, (record.case.name, call))), "")
    for side, result in zip(SIDES, (record.npu, record.cuda)):
        if not is_off(result):
            first, *rest = _sentences(side, result)
            lines += wrapped(first, side.upper().ljust(len(_INDENT)))
            lines += [line for sentence in rest if sentence for line in wrapped(sentence, _INDENT)]
            lines += [f"{_INDENT}log: {result.log}"] if result.log and result.status.is_bad else []
    if record.agreement:
        lines += wrapped(figures.agreement(record.agreement), "Both".ljust(len(_INDENT)))
    table = wrong_elements(record, _MOST_ELEMENTS)
    return Section(items=[*lines, "Worst elements", *as_lines(table)] if table else lines)


def _sentences(side: str, result: SideResult) -> Iterator[str]:
    title = result.title or figures.backend_label(side, result)
    remarks = [remark for remark in figures.remarks(result) if remark not in title]
    kernel = [f"kernel {figures.kernel(result)}"] if result.kernel else []
    yield f"{result.status.value}  " + ", ".join([title, *kernel, *remarks])
    yield result.reason or ""
    yield "; ".join(filter(None, _measures(result)))
    yield f"differences: {figures.differences(result)}" if result.differences else ""
    yield from (f"printed: {line}" for line in result.prints)
    yield from result.notes


def _measures(result: SideResult) -> Iterator[str]:
    if result.max_ulp is not None:
        yield f"at most {figures.count(result.max_ulp)} ULP"
    if took := figures.side_time(result):
        yield f"CPU time {took}" if result.measure is Measure.HOST_TIME else took + figures.spread(result)
    if result.estimate:
        yield f"{result.estimate.bound}-bound; nothing ran"
    if result.latency_us and result.measure is not Measure.HOST_TIME:
        yield f"latency {figures.microseconds(result.latency_us)}"
    if result.vf_cycles:
        yield f"{result.vf_cycles:,} VF cycles"
    yield from (figures.modelled_time(result), figures.bandwidth(result), figures.pipes(result))


def wrapped(text: str, lead: str) -> List[str]:
    """Breaks between clauses where it can, and never inside a path or a `command`, which a user may copy."""
    text = re.sub("`[^`]*`", lambda command: command[0].replace(" ", _KEPT_SPACE), text_of(text))
    lines = [lead]
    for clause in re.split(r"(?<=[.:;] )", text):
        if lines[-1][len(_INDENT) :].strip() and len(lines[-1] + clause.rstrip()) > _COLUMNS:
            lines.append(_INDENT)
        lines[-1] += clause
    wrapper = textwrap.TextWrapper(_COLUMNS, subsequent_indent=_INDENT, break_long_words=False, break_on_hyphens=False)
    return [part.replace(_KEPT_SPACE, " ") for line in lines for part in wrapper.wrap(line)]
