"""The formats of a report. Each turns records into one text."""

from typing import Callable, Dict, List, Sequence, Tuple

from npubench.model.records import Record, Status
from npubench.reports import figures, summary, tables
from npubench.reports.elements import elements_table
from npubench.store.results import to_line

_MOST_FAILS_SHOWN = 10


def _failures(records: Sequence[Record]) -> List[Tuple[str, tables.Table]]:
    def table(record: Record) -> tables.Table:
        wrong = [element for element in record.worst if any(o and not o.ok for o in (element.npu, element.cuda))]
        return elements_table(wrong, figures.backend_label(record.npu), figures.backend_label(record.cuda))

    failed = [record for record in records if record.status is Status.FAIL and record.worst]
    return [(f"Worst elements of {record.case.name}", table(record)) for record in failed[:_MOST_FAILS_SHOWN]]


def _table(records: Sequence[Record]) -> str:
    records = summary.worst_first(records)
    sections = [[f"{label}: {text}" for label, text in summary.provenance(records)]]
    sections += [[title, *tables.as_lines(table)] for title, table in reversed(_failures(records))]
    sections += [tables.as_lines(summary.summary_table(records)), summary.messages(records), [summary.totals(records)]]
    return "\n\n".join("\n".join(map(tables.text_of, lines)) for lines in sections if lines) + "\n"


def _markdown(records: Sequence[Record]) -> str:
    records, escape = summary.worst_first(records), tables.markdown_text
    sections = [tables.as_markdown(summary.summary_table(records)), [summary.totals(records)]]
    sections.append([f"- {escape(message)}" for message in summary.messages(records)])
    for title, table in _failures(records):
        sections += [[escape(title) + ":"], tables.as_markdown(table)]
    sections += [["Run with:"], [f"- {escape(label)}: {escape(text)}" for label, text in summary.provenance(records)]]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _html(records: Sequence[Record]) -> str:
    from npubench.reports.page import page

    records = summary.worst_first(records)
    return page(records, _failures(records))


FORMATS: Dict[str, Callable[[Sequence[Record]], str]] = {
    "table": _table,
    "csv": lambda records: tables.as_csv(summary.spreadsheet_table(summary.worst_first(records))),
    "markdown": _markdown,
    "html": _html,
    "jsonl": lambda records: "".join(to_line(record) + "\n" for record in records),
}
