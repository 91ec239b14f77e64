"""The report of a single case, in a few lines."""

from typing import Iterator

from npubench.backends.table import is_off
from npubench.model.records import Record, SideResult
from npubench.model.status import SIDES, Measure
from npubench.reports import figures, model_words
from npubench.reports.document import Section
from npubench.reports.elements import wrong_elements
from npubench.reports.tables import as_lines
from npubench.reports.wrapping import INDENT, wrapped

_MOST_ELEMENTS = 3


def section(record: Record, width: int) -> Section:
    call = figures.call(record.call) if record.call else ""
    lines = wrapped(": ".join(filter(None, (record.case.name, call))), width)
    for side, result in zip(SIDES, (record.npu, record.cuda)):
        if not is_off(result):
            first, *rest = _sentences(side, result)
            lines += wrapped(first, width, side.upper().ljust(len(INDENT)))
            lines += [line for sentence in rest if sentence for line in wrapped(sentence, width, INDENT)]
            lines += [f"{INDENT}trace: {result.trace}"] if result.trace else []
            lines += [f"{INDENT}log: {result.log}"] if result.log and result.status.is_bad else []
    if record.agreement:
        lines += wrapped(figures.agreement(record.agreement), width, "Both".ljust(len(INDENT)))
    table = wrong_elements(record, _MOST_ELEMENTS)
    return Section(items=[*lines, "Worst elements", *as_lines(table)] if table else lines)


def _sentences(side: str, result: SideResult) -> Iterator[str]:
    title = result.title or figures.backend_label(side, result)
    remarks = [remark for remark in figures.remarks(result) if remark not in title]
    kernel = [f"kernel {figures.kernel(result)}"] if result.kernel else []
    yield f"{result.status.value}  " + ", ".join([title, *kernel, *remarks])
    yield result.reason or ""
    yield "; ".join(filter(None, _measures(result)))
    yield from model_words.sentences(result) if result.status.is_timed else ()
    yield f"differences: {figures.differences(result)}" if result.differences else ""
    yield from (f"printed: {line}" for line in result.prints)
    yield from result.notes


def _measures(result: SideResult) -> Iterator[str]:
    yield figures.error(result)
    if not result.model and (took := figures.side_time(result)):
        yield took + figures.spread(result)
    if result.estimate:
        yield f"{result.estimate.bound}-bound; nothing ran"
    if result.latency_us and result.measure is Measure.DEVICE_TIME:
        yield f"latency {figures.microseconds(result.latency_us)}"
    if result.vf_cycles:
        yield f"{result.vf_cycles:,} VF cycles"
    yield from (figures.modelled_time(result), figures.bandwidth(result), figures.pipes(result.pipes))
