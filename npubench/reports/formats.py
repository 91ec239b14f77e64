"""The formats of a report. Each turns records into one text."""

from typing import Callable, Dict, Iterable, List, Sequence

from npubench.model.errors import UsageError
from npubench.model.records import Record
from npubench.model.status import SIDES, Status
from npubench.reports import document, figures, model_words, one_case, pictures, summary, tables, variants
from npubench.reports.document import Section
from npubench.reports.elements import wrong_elements
from npubench.reports.spreadsheet import spreadsheet_table
from npubench.reports.wrapping import wrapped
from npubench.store.results import to_line
from npubench.system import text_width
from npubench.system.late import late

MOST_FAILS_SHOWN = 10
_MOST_MODELS_SHOWN = 10
_MOST_BRIEF_MESSAGES = 20
_DISPENSABLE_COLUMNS = ("Identical", "Latency", "Memory", "Tolerance", "Kernel", "ULP")  # the first goes first


def _failures(records: Sequence[Record]) -> List[Section]:
    failed = [record for record in records if record.status is Status.FAIL]
    return [
        Section(
            f"Worst elements of {record.case.name}",
            figures.call(record.call) if record.call else "",
            [(f"{side.upper()} pattern", text) for side in SIDES if (text := record.side(side).pattern)],
            pictures=list(pictures.of_failure(record)),
            table=table,
        )
        for record in failed[:MOST_FAILS_SHOWN]
        if (table := wrong_elements(record)) or record.npu.wrong_map or record.cuda.wrong_map
    ]


def _modelled(records: Sequence[Record]) -> List[Section]:
    """The kernels that have most to gain."""
    modelled = [(record, model) for record in records if (model := record.npu.model) and record.npu.status.is_timed]
    modelled.sort(key=lambda pair: -sum(hint.cycles for hint in pair[1].hints) / max(pair[1].cycles, 1))
    return [
        Section(
            f"Counts and model of {record.case.name}",
            pictures=[pictures.timeline(model)],
            items=model_words.sentences(record.npu),
        )
        for record, model in modelled[:_MOST_MODELS_SHOWN]
    ]


def full_table(records: Sequence[Record]) -> str:
    """What matters most comes last, next to the prompt."""
    ordered = summary.worst_first(records)
    sections = [Section(facts=summary.provenance(ordered)), *_modelled(records), *reversed(_failures(ordered))]
    sections += [Section(table=summary.summary_table(ordered)), Section(items=summary.messages(ordered))]
    return document.as_text([*sections, *variants.rankings(records), Section(text=summary.totals(records))])


def brief_table(records: Sequence[Record], width: int) -> str:
    """What `run` prints: the table, and each reason once. One case, with its variants, gets a few lines instead."""
    rankings, totals = variants.rankings(records), _totals(records, width)
    if len(variants.grouped(records)) == 1 and len({record.case.variant for record in records}) == len(records):
        return document.as_text([*(one_case.section(record, width) for record in records), *rankings, totals])
    ordered = summary.worst_first(records)
    table = summary.summary_table(ordered)
    for title in _DISPENSABLE_COLUMNS:
        if max(map(text_width.width, tables.as_lines(table))) > width:
            table = table.without_column(title)
    messages = summary.messages(ordered, is_brief=True)
    if len(messages) > _MOST_BRIEF_MESSAGES:
        messages[_MOST_BRIEF_MESSAGES:] = [f"and {len(messages) - _MOST_BRIEF_MESSAGES:,} more: `report` shows all"]
    reasons = Section(items=[line for message in messages for line in wrapped(message, width)])
    return document.as_text([Section(table=table), reasons, *rankings, totals])


def _totals(records: Sequence[Record], width: int) -> Section:
    """On one line if that fits, and else a line for each sentence."""
    whole = summary.totals(records)
    sentences = [whole] if len(whole) <= width else [f"{summary.statuses(records)}.", summary.checked(records)]
    return Section(items=[line for sentence in sentences for line in wrapped(sentence, width)])


def _sections(records: Sequence[Record], charts: Iterable[Section] = (), is_page: bool = False) -> List[Section]:
    ordered = summary.worst_first(records)
    table = summary.summary_table(ordered[: tables.MOST_ROWS] if is_page else ordered)
    left_out = tables.rows_left_out(len(ordered)) if is_page else []
    return [
        Section(text=summary.totals(records)),
        Section("Cases, worst first", table=table, items=[*left_out, *summary.messages(ordered)]),
        *variants.rankings(records),
        *_failures(ordered),
        *_modelled(records),
        *charts,
        Section("Run with", facts=summary.provenance(records)),
    ]


def _html(records: Sequence[Record]) -> str:
    try:
        from npubench.reports import charts
    except ImportError as error:
        raise UsageError(
            "the HTML report needs matplotlib: pip install matplotlib, or use --format markdown"
        ) from error
    return document.as_page("npu-cuda-bench report", _sections(records, charts.of_run(records), is_page=True))


FORMATS: Dict[str, Callable[[Sequence[Record]], str]] = {
    "table": full_table,
    "csv": lambda records: tables.as_csv(spreadsheet_table(summary.worst_first(records))),
    "markdown": lambda records: document.as_markdown(_sections(records)),
    "html": _html,
    "junit": late("reports.junit", "as_junit"),
    "jsonl": lambda records: "".join(to_line(record) + "\n" for record in records),
}
